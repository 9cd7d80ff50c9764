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

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"stockade.example/stockade/internal/textfile"
)

// A word is part of a command line, taken as it was typed: YAML alone would
// read 1.10 as a number and {server} as a map.
type word string

func (w *word) UnmarshalYAML(node ast.Node) error {
	switch n := node.(type) {
	case *ast.LiteralNode:
		*w = word(n.Value.Value)
		return nil
	case ast.ScalarNode:
		*w = word(n.GetToken().Value)
		return nil
	case *ast.MappingNode:
		if n.IsFlowStyle && len(n.Values) == 1 && n.Values[0].Value.Type() == ast.NullType {
			*w = word("{" + n.Values[0].Key.GetToken().Value + "}")
			return nil
		}
	}
	return &yaml.SyntaxError{Message: "a command is a list of words; put this one in quotes", Token: node.GetToken()}
}

func texts(words []word) (all []string) {
	for _, w := range words {
		all = append(all, string(w))
	}
	return all
}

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
	var file struct {
		Name     string `yaml:"name"`
		Version  word   `yaml:"version"`
		MCPStdio []word `yaml:"mcp_stdio"`
		MCPHTTP  []word `yaml:"mcp_http"`
		Proxy    []word `yaml:"proxy"`
		Writes   []word `yaml:"writes"`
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
		Name: file.Name, Version: cmp.Or(string(file.Version), "unknown"), File: path, Dir: dir,
		MCPStdio: texts(file.MCPStdio), MCPHTTP: texts(file.MCPHTTP), Proxy: texts(file.Proxy),
	}
	for _, folder := range texts(file.Writes) {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		if _, err := os.Stat(folder); err != nil {
			return t, fmt.Errorf("%s: %w", y.Place("$.writes"), err)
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
