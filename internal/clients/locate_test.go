//go:build linux

package clients

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLocations(t *testing.T) {
	home := t.TempDir()
	for _, dir := range []string{".config/Code/User/profiles/-1a", "AppData/Local/Packages/Claude_x"} {
		must(t, os.MkdirAll(filepath.Join(home, dir), 0o700))
	}
	for _, c := range []struct{ system, variable, want string }{
		{"linux", "", ".config/Code/User/profiles/-1a/mcp.json"},
		{"linux", "", ".config/Code - Insiders/User/settings.json"},
		{"linux", "", ".codeium/windsurf/mcp_config.json"},
		{"linux", "", "here/.mcp.json"},
		{"linux", "XDG_CONFIG_HOME", "set/Claude/claude_desktop_config.json"},
		{"linux", "CLAUDE_CONFIG_DIR", "set/.claude.json"},
		{"linux", "CODEX_HOME", "set/config.toml"},
		{"linux", "GEMINI_CLI_HOME", "set/.gemini/settings.json"},
		{"linux", "VSCODE_PORTABLE", "set/user-data/User/mcp.json"},
		{"darwin", "XDG_CONFIG_HOME", "Library/Application Support/Claude/claude_desktop_config.json"},
		{"darwin", "", "Library/Application Support/Code/User/mcp.json"},
		{"windows", "APPDATA", "set/Code/User/mcp.json"},
		{"windows", "", "AppData/Roaming/Claude/claude_desktop_config.json"},
		{"windows", "", "AppData/Local/Packages/Claude_x/LocalCache/Roaming/Claude/claude_desktop_config.json"},
	} {
		env := map[string]string{c.variable: filepath.Join(home, "set")}
		m := machine{c.system, home, filepath.Join(home, "here"), func(name string) string { return env[name] }}
		want := func(l Location) bool {
			return l.Path == filepath.Join(home, c.want) && l.Project == strings.HasPrefix(c.want, "here/") && slices.Contains(Names(), l.Client)
		}
		if !slices.ContainsFunc(m.locations(), want) {
			t.Errorf("%+v is missing", c)
		}
	}
	if got := (machine{system: "linux", getenv: func(string) string { return "" }}).locations(); len(got) > 0 {
		t.Errorf("with no home folder: %v", got)
	}
}
