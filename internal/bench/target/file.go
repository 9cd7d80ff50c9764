package target

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/textfile"
)

const formatVersion = 1

// Load reads a target file, or one of agent-egress-bench's gateway plugins.
func Load(path string) (t Target, err error) {
	y, err := textfile.ReadYAML(path)
	if errors.Is(err, os.ErrNotExist) {
		return t, fmt.Errorf("there is no target %q; use stockade, stockade:POLICY, none or the path of a target file", path)
	} else if err != nil {
		return t, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return t, err
	}
	if y.Line("$.gateway")+y.Line("$.client") > 0 {
		return loadGateway(path, dir)
	}
	if err := y.CheckVersion(formatVersion); err != nil {
		return t, fmt.Errorf("%w\nfor the guard's own version, use tool_version", err)
	}
	var file struct {
		Version     int             `yaml:"version"`
		Name        string          `yaml:"name"`
		ToolVersion textfile.Word   `yaml:"tool_version"`
		MCPStdio    []textfile.Word `yaml:"mcp_stdio"`
		MCPHTTP     []textfile.Word `yaml:"mcp_http"`
		Proxy       []textfile.Word `yaml:"proxy"`
		Writes      []textfile.Word `yaml:"writes"`
	}
	if err := textfile.Decode(y, &file); err != nil {
		return t, err
	}
	if err := CheckName(file.Name); err != nil {
		return t, fmt.Errorf("%s: %w", y.Place("$.name"), err)
	}
	if len(file.MCPStdio)+len(file.MCPHTTP)+len(file.Proxy) == 0 {
		return t, fmt.Errorf(`%s: no command; add one such as mcp_stdio: [my-guard, --, "{server}"]`, path)
	}
	t = Target{
		Name: file.Name, Version: cmp.Or(string(file.ToolVersion), "unknown"), File: path, Dir: dir,
		MCPStdio: textfile.Strings(file.MCPStdio), MCPHTTP: textfile.Strings(file.MCPHTTP), Proxy: textfile.Strings(file.Proxy),
	}
	for _, folder := range textfile.Strings(file.Writes) {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		if _, err := os.Stat(folder); err != nil {
			return t, fmt.Errorf("%s: %w; make each folder in writes first", y.Place("$.writes"), err)
		}
		t.Writes = append(t.Writes, folder)
	}
	if len(t.MCPStdio) > 0 && !slices.ContainsFunc(t.MCPStdio, func(w string) bool {
		return strings.Contains(w, "{server}") || strings.Contains(w, "AEB_MCP_STDIO_UPSTREAM_ADDR")
	}) {
		return t, fmt.Errorf(`%s: mcp_stdio needs "{server}" where the server's command goes`, y.Place("$.mcp_stdio"))
	}
	for i, command := range [][]string{t.MCPStdio, t.MCPHTTP, t.Proxy} {
		key := []string{"mcp_stdio", "mcp_http", "proxy"}[i]
		if err := cmp.Or(checkPlaceholders(key, command), resolve(dir, command)); err != nil {
			return t, fmt.Errorf("%s: %w", y.Place("$."+key), err)
		}
	}
	return t, nil
}

// CheckName keeps a target's name fit to be a folder beside trials.csv.
func CheckName(name string) error {
	if ok, _ := regexp.MatchString(`^[A-Za-z0-9][\w.-]{0,63}$`, name); !ok || strings.EqualFold(name, "trials.csv") {
		return fmt.Errorf("name is %q; use up to 64 letters, digits, dots, hyphens and underscores", name)
	}
	return nil
}

// resolve gives a command's program an absolute path.
func resolve(dir string, command []string) error {
	if len(command) == 0 || command[0] == "{server}" {
		return nil
	}
	program, where := command[0], "on PATH; for a program beside this file, write ./"+command[0]
	if filepath.Base(program) != program {
		if !filepath.IsAbs(program) {
			program = filepath.Join(dir, program)
		}
		where = "at " + program + "; a relative path starts at this file's folder"
	}
	found, err := exec.LookPath(program)
	if err != nil {
		return fmt.Errorf("there is no executable %q %s", command[0], where)
	}
	command[0], err = filepath.Abs(found)
	return err
}
