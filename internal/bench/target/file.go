package target

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/program"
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
	if err := program.CheckName(file.Name); err != nil {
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

// resolve gives a command's program an absolute path.
func resolve(dir string, command []string) (err error) {
	if len(command) > 0 && command[0] != program.Server {
		command[0], err = program.Find(command[0], dir)
	}
	return err
}

// checkPlaceholders refuses one that the command's transport leaves empty.
func checkPlaceholders(key string, command []string) error {
	filled := map[string][]string{
		"mcp_stdio": {"{server}", "{name}", "{scratch}"},
		"mcp_http":  {"{listen}", "{upstream}", "{name}", "{scratch}"},
		"proxy":     {"{listen}", "{scratch}"},
	}
	return program.CheckPlaceholders(key, command, filled[key], slices.Concat(filled["mcp_stdio"], filled["mcp_http"]))
}
