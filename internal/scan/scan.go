// Package scan looks for flaws in an MCP server: in its code, its list of tools, or the way that a client starts it.
// It runs none of the code that it reads.
package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"stockade.example/stockade/internal/clientconfig"
	"stockade.example/stockade/internal/jsonc"
	"stockade.example/stockade/internal/scan/checks"
	"stockade.example/stockade/internal/scan/configcheck"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/folder"
	"stockade.example/stockade/internal/scan/syntax"
	"stockade.example/stockade/internal/scan/toollist"
	"stockade.example/stockade/internal/textfile"
)

// MaxListBytes bounds a tool list or a config file.
const MaxListBytes = 16 << 20

// Options say how much of a server's code to read and to report.
type Options struct {
	// All has a folder's tests, examples, build output and minified code analysed too.
	All bool
	// Uncondensed gives a finding for each tool, argument and sink. Whatever accepts or acts on
	// single findings needs it, since otherwise one finding stands for others.
	Uncondensed bool
}

// Path scans a folder, a source file, a saved tool list or a client's config file.
func Path(ctx context.Context, path string, o Options) (*Result, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && strings.Contains(path, "://"):
		return nil, errors.New("PATH is a URL, and a live server is scanned only on request; pass it as --upstream URL")
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file or folder %s; check the path, or to start a server write --run -- COMMAND", path)
	case err != nil:
		return nil, err
	}
	dir, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	var r *Result
	var p *folder.Project
	switch _, isCode := syntax.LanguageOf(path); {
	case info.IsDir():
		p, err = folder.Read(ctx, path, o.All)
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is a pipe or device; save its content to a file, and scan that", path)
	case isCode:
		p, err = folder.ReadFile(ctx, path)
	default:
		r, err = document(ctx, path, o)
	}
	if p != nil && err == nil {
		r, err = project(ctx, p, o)
	}
	if err != nil {
		return nil, err
	}
	r.Dir = dir
	return r, nil
}

// document scans a file that is not named as code, telling its kind by its content.
func document(ctx context.Context, path string, o Options) (*Result, error) {
	text, err := textfile.Read(path, MaxListBytes)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, inputs)
	}
	name := filepath.Base(path)
	var servers []clientconfig.Server
	switch root, notJSON := jsonc.Parse(text); {
	case bytes.HasPrefix(text, []byte("#!")):
		p, err := folder.ReadFile(ctx, path)
		if err != nil {
			return nil, err
		}
		return project(ctx, p, o)
	case notJSON == nil:
		if servers, err = clientconfig.FromJSON(root); err != nil {
			r, err := list(name, root)
			if errors.Is(err, toollist.ErrNotList) {
				return nil, fmt.Errorf("%s has neither tools nor servers\n%s", path, inputs)
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w; save the list again, or scan the server with --run or --upstream", path, err)
			}
			return r, nil
		}
	case strings.Contains(strings.ToLower(name), ".toml"):
		if servers, err = clientconfig.FromTOML(text); err != nil {
			err = fmt.Errorf("%w\n%s", err, inputs)
		}
	case strings.Contains(strings.ToLower(name), ".json") || bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		err = fmt.Errorf("%w; mend the file there", notJSON)
	default:
		err = errors.New("not a kind of file that can be analysed\n" + inputs)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return config(name, text, servers), nil
}

const inputs = "scan takes a folder, a Python, JavaScript, TypeScript or Go file, a saved tool list, or a client's config file"

func list(name string, root jsonc.Value) (*Result, error) {
	tools, skipped, err := toollist.Read(name, root)
	if err != nil {
		return nil, err
	}
	return definitions(List, tools, skipped), nil
}

// Live scans the tools that a running server has listed, as one JSON array with a tool on each line.
// faults say what was wrong with its answers.
func Live(tools []byte, faults []string) (*Result, error) {
	const name = "tools/list"
	root, err := jsonc.Parse(tools)
	if err != nil {
		return nil, fmt.Errorf("the server's tools: %w", err)
	}
	listed, skipped, err := toollist.Read(name, root)
	if err != nil {
		return nil, fmt.Errorf("the server's tools: %w", err)
	}
	for _, fault := range faults {
		skipped = append(skipped, finding.Skip{File: name, Reason: fault})
	}
	r := definitions(Server, listed, skipped)
	if len(faults) > 0 {
		r.Incomplete = "some of what the server sent could not be read, so it may have other tools; see what was skipped, and scan its source"
	}
	return r, nil
}

func definitions(kind Kind, tools []finding.Tool, skipped []finding.Skip) *Result {
	r := &Result{Kind: kind, Tools: tools, Skipped: skipped}
	if len(tools) == 0 {
		r.Incomplete = "nothing could be analysed: no tools are listed; if the server needs a setting or a login to list them, give it that"
	} else {
		r.Notices = []string{"only the tools' definitions were checked; scan the server's folder for flaws in its code"}
	}
	return r.finish(checks.Tools(tools), nil)
}

func config(name string, text []byte, servers []clientconfig.Server) *Result {
	r := &Result{Kind: Config}
	for _, s := range servers {
		if s.Fault == "" {
			r.Servers++
		} else {
			r.Skipped = append(r.Skipped, finding.Skip{File: name, Reason: fmt.Sprintf("the server %q on line %d: %s", s.Name, s.Line, s.Fault)})
		}
	}
	if r.Servers == 0 {
		r.Incomplete = "nothing could be analysed: the file has no usable server; mend any entry that was skipped, or name another config file"
	} else {
		r.Notices = []string{"no server was started or contacted; check one's tools with --run -- COMMAND or --upstream URL"}
	}
	return r.finish(configcheck.Run(name, text, servers), nil)
}
