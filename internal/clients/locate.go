// Package clients finds the config files of the MCP clients on this machine, and puts the guard
// in front of their servers or takes it away again.
package clients

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Names lists the clients.
func Names() []string {
	return []string{"Claude Desktop", "Claude Code", "Cursor", "VS Code", "Windsurf", "Codex CLI", "Gemini CLI"}
}

// A Location is where a client may keep servers.
type Location struct {
	Client string `json:"client"`
	Path   string `json:"path"`
	// Project says that the file belongs to a project, whose team may share it.
	Project bool `json:"project"`
}

// A machine is what decides where clients keep their files.
type machine struct {
	system        string // as in runtime.GOOS
	home, current string // folders, either of which may be unknown
	getenv        func(string) string
}

func thisMachine() machine {
	home, _ := os.UserHomeDir()
	current, _ := os.Getwd()
	return machine{runtime.GOOS, home, current, os.Getenv}
}

// under joins a path, or gives none if its base is unknown.
func under(base string, parts ...string) string {
	if base == "" {
		return ""
	}
	return filepath.Join(append([]string{base}, parts...)...)
}

// settings returns the folder in which desktop programs keep theirs.
func (m machine) settings() string {
	switch m.system {
	case "windows":
		return cmp.Or(m.getenv("APPDATA"), under(m.home, "AppData", "Roaming"))
	case "darwin":
		return under(m.home, "Library", "Application Support")
	}
	return cmp.Or(m.getenv("XDG_CONFIG_HOME"), under(m.home, ".config"))
}

// locations puts users' files first, since in the home folder some are projects' files too.
func (m machine) locations() (all []Location) {
	project := false
	add := func(client, base string, names ...string) {
		for _, name := range names {
			if base == "" {
				return
			}
			if !filepath.IsAbs(base) {
				base = filepath.Join(m.current, base)
			}
			all = append(all, Location{client, filepath.Join(base, filepath.FromSlash(name)), project})
		}
	}
	add("Claude Desktop", m.settings(), "Claude/claude_desktop_config.json")
	if m.system == "windows" {
		// The packaged app has a private copy of the roaming folder.
		for _, dir := range subfolders(under(cmp.Or(m.getenv("LOCALAPPDATA"), under(m.home, "AppData", "Local")), "Packages"), "Claude_") {
			add("Claude Desktop", dir, "LocalCache/Roaming/Claude/claude_desktop_config.json")
		}
	}
	add("Claude Code", cmp.Or(m.getenv("CLAUDE_CONFIG_DIR"), m.home), ".claude.json")
	add("Cursor", m.home, ".cursor/mcp.json")
	for _, user := range m.codeFolders() {
		for _, profile := range append([]string{user}, subfolders(under(user, "profiles"), "")...) {
			add("VS Code", profile, "mcp.json", "settings.json")
		}
	}
	add("VS Code", cmp.Or(m.getenv("COPILOT_HOME"), under(m.home, ".copilot")), "mcp-config.json")
	add("Windsurf", m.home, ".codeium/windsurf/mcp_config.json", ".config/devin/mcp_config.json")
	add("Codex CLI", cmp.Or(m.getenv("CODEX_HOME"), under(m.home, ".codex")), "config.toml")
	add("Gemini CLI", cmp.Or(m.getenv("GEMINI_CLI_HOME"), m.home), ".gemini/settings.json")

	project = true
	add("Claude Code", m.current, ".mcp.json")
	add("Cursor", m.current, ".cursor/mcp.json")
	add("VS Code", m.current, ".vscode/mcp.json", ".vscode/settings.json")
	add("Codex CLI", m.current, ".codex/config.toml")
	add("Gemini CLI", m.current, ".gemini/settings.json")
	return all
}

// codeFolders returns the folder of the default profile for each edition of VS Code.
func (m machine) codeFolders() []string {
	folders := []string{under(m.getenv("VSCODE_PORTABLE"), "user-data", "User"), under(m.home, ".vscode-server", "data", "User")}
	for _, edition := range []string{"Code", "Code - Insiders", "VSCodium"} {
		folders = append(folders, under(cmp.Or(m.getenv("VSCODE_APPDATA"), m.settings()), edition, "User"))
	}
	return folders
}

func subfolders(dir, prefix string) (paths []string) {
	entries, _ := os.ReadDir(dir) // most machines have none
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}
