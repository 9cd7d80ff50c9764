//go:build linux

package clients

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"stockade.example/stockade/internal/testkit"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "serve" {
		_ = greeter(os.Getenv("GREETING")).Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	testkit.Main(m)
}

func greeter(greeting string) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "greeter"}, nil)
	for _, name := range []string{"greet", "wave"} {
		mcp.AddTool(s, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: greeting}}}, nil, nil
		})
	}
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	cursor = ".cursor/mcp.json"
	plain  = `{"mcpServers": {"a": {"command": "x", "args": ["y"]}}}`
)

// A user has a home folder, a state folder in it, and a copy of the program.
type user struct {
	*testing.T
	home, state, program string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	home := t.TempDir()
	return &user{t, home, filepath.Join(home, "state"), testkit.Binary(t)}
}

func (u *user) path(name string) string { return filepath.Join(u.home, name) }

func (u *user) write(name, text string) {
	must(u.T, os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
	must(u.T, os.WriteFile(u.path(name), []byte(text), 0o640))
}

func (u *user) read(name string) string {
	data, err := os.ReadFile(u.path(name))
	must(u.T, err)
	return string(data)
}

func (u *user) expect(name, want string) {
	u.Helper()
	if got := u.read(name); got != want {
		u.Errorf("%s is\n%q, want\n%q", name, got, want)
	}
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(u.program, args...)
	cmd.Dir, cmd.Env = u.home, []string{"HOME=" + u.home, "STOCKADE_HOME=" + u.state, "GORACE=" + os.Getenv("GORACE")}
	return cmd
}

func (u *user) run(status int, says string, args ...string) {
	u.Helper()
	cmd := u.command(args...)
	if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), says) {
		u.Fatalf("%v: %v; want status %d and %q in:\n%s", args, err, status, says, out)
	}
}

func TestEveryClientComesBackByteForByte(t *testing.T) {
	files := map[string]string{
		".config/Claude/claude_desktop_config.json": "\ufeff" + plain + "\r\n",
		".claude.json":                          `{"n":1.0e2,"projects":{"/p":{"mcpServers":{"a":{"command":"x","args":[],"env":{}}}}}}`,
		cursor:                                  plain,
		".config/Code/User/settings.json":       "// Mine\r\n{\r\n\t\"mcp\": {\"servers\": {\"a\": {\r\n\t\t\"command\": \"x\", /* why */\r\n\t},},},\r\n}",
		".config/Code/User/profiles/p/mcp.json": `{"servers": {"a": {"command": "x"}}, "inputs": []}`,
		".codeium/windsurf/mcp_config.json":     plain,
		".codex/config.toml":                    "\ufeff# Mine\r\n[mcp_servers.a]\r\ncommand = 'x' # why\r\n\r\n[mcp_servers.a.env]\r\nK = 'v'",
		".gemini/settings.json":                 plain,
		".mcp.json":                             plain,
	}
	for _, lost := range []bool{false, true} {
		t.Run(fmt.Sprint("state lost: ", lost), func(t *testing.T) {
			u := newUser(t)
			for name, text := range files {
				u.write(name, text)
			}
			u.run(0, "Guarded: 9 of 9", "install", "--yes")
			u.run(0, "Changed 9 files", "install", "--yes", "--policy", "strict")
			for name, text := range files {
				got := u.read(name)
				if strings.Count(got, `"--name"`) != 1 || strings.Count(got, "\ufeff") != strings.Count(text, "\ufeff") ||
					strings.Count(got, "why") != strings.Count(text, "why") || strings.Count(got, "\n") != strings.Count(got, "\r\n") {
					t.Errorf("%s is %q", name, got)
				}
			}
			if lost {
				must(t, os.RemoveAll(u.path("state")))
			}
			u.run(0, "Changed 9 files", "uninstall", "--yes")
			must(t, fs.WalkDir(os.DirFS(u.home), ".", func(name string, e fs.DirEntry, err error) error {
				if err == nil && !e.IsDir() {
					u.expect(name, files[name])
				}
				return err
			}))
		})
	}
}

func TestLaterEditsStay(t *testing.T) {
	u := newUser(t)
	u.write(cursor, plain)
	u.run(0, "", "install", "--yes")
	edit := strings.NewReplacer(`"y"`, `"y", "z"`, `{"a"`, `{/* new */ "b": {"command": "w"}, "a"`)
	u.write(cursor, edit.Replace(u.read(cursor)))
	u.run(0, "wrap   b", "install", "--yes")
	u.write(cursor, u.read(cursor)+" // last")
	u.run(0, "", "uninstall", "--yes")
	u.expect(cursor, edit.Replace(plain)+" // last")
}

func TestLinksModesAndBackups(t *testing.T) {
	u := newUser(t)
	u.write("dotfiles/servers", plain)
	for _, link := range []string{".claude.json", ".mcp.json"} {
		must(t, os.Symlink("dotfiles/servers", u.path(link)))
	}
	must(t, os.Chmod(u.path("dotfiles/servers"), 0o664))
	mode := func(name string, want fs.FileMode) {
		t.Helper()
		if info, err := os.Lstat(u.path(name)); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v; want %v", name, info, err, want)
		}
	}
	u.run(0, "Changed 1 file;", "install", "--yes")
	u.run(0, "Changed 1 file;", "install", "--yes", "--policy", "observe")
	mode(".claude.json", fs.ModeSymlink|0o777)
	mode("dotfiles/servers", 0o664)
	copies, _ := fs.Glob(os.DirFS(u.home), "state/client-backups/*/original")
	if len(copies) != 1 {
		t.Fatalf("backups: %v", copies)
	}
	mode(copies[0], 0o600)
	mode(filepath.Dir(copies[0]), fs.ModeDir|0o700)

	// The backup outlives damage to its file.
	wrapped := u.read(".claude.json")
	for _, damaged := range []string{wrapped[:20], ""} {
		u.write(".claude.json", damaged)
		_ = u.command("uninstall", "--yes").Run()
		u.expect(copies[0], plain)
	}
	u.write(".claude.json", wrapped)
	u.write(filepath.Join(filepath.Dir(copies[0]), noteName), `{"version": 2}`)
	u.run(1, "upgrade Stockade", "uninstall", "--yes")
}

func TestOneNameForTwoServers(t *testing.T) {
	u := newUser(t)
	u.write(cursor, `{"mcpServers": {"files": {"command": "npx", "args": ["files", "/a"]}, "git": {"command": "git-server"}}}`)
	u.write(".mcp.json", `{"mcpServers": {"files": {"command": "npx", "args": ["files", "/b"]}, "git": {"command": "uvx", "args": ["other"]}}}`)
	if out, _ := u.command("install").Output(); !strings.Contains(string(out), "are called git.") || strings.Contains(string(out), "are called files") {
		t.Errorf("got:\n%s", out)
	}
}

func TestNoChangeWithoutABackup(t *testing.T) {
	u := newUser(t)
	u.write(cursor, plain)
	u.write("state", "a file")
	u.run(1, "no backup could be kept", "install", "--yes")
	u.expect(cursor, plain)
}

func TestFilesThatAreNotConfigs(t *testing.T) {
	u := newUser(t)
	u.write(cursor, plain)
	u.write(".mcp.json", "// nothing yet")
	u.write(".codex", "a file, where a folder would be")
	u.run(0, "Guarded: 1 of 1", "install", "--yes")
	u.write(".mcp.json", "\xff\xfe{\x00}\x00")
	u.run(1, "save the file as UTF-8", "install", "--yes")
	u.write(".claude.json/inside", "")
	u.run(1, "not an ordinary file", "uninstall", "--yes")
	u.expect(cursor, plain)
}

func TestTheProgramsPlace(t *testing.T) {
	u := newUser(t)
	u.write(cursor, plain)
	binary, err := os.ReadFile(u.program)
	must(t, err)
	u.program = u.path("copy")
	// No other test may fork while the copy is open, or it could not be run.
	syscall.ForkLock.RLock()
	err = os.WriteFile(u.program, binary, 0o700)
	syscall.ForkLock.RUnlock()
	must(t, err)
	move := func(name string) {
		must(t, os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
		must(t, os.Rename(u.program, u.path(name)))
		u.program = u.path(name)
	}
	u.run(2, `must start with "stockade"`, "install", "--yes")
	u.run(2, `must start with "stockade"`, "uninstall", "--yes")
	for _, name := range []string{"go-build12/b001/exe/stockade", "cache/ab/" + strings.Repeat("ab", 32) + "-d/stockade"} {
		move(name)
		u.run(2, "go install", "install", "--yes")
	}
	u.expect(cursor, plain)

	move("old place/stockade")
	u.run(0, "", "install", "--yes", "--policy", "strict")
	first := u.read(cursor)
	move("v2/stockade")
	u.run(0, "there is no program", "doctor")
	must(t, os.Symlink(u.program, u.path("stockade")))
	u.program = u.path("stockade")
	u.run(0, "update a: program", "install", "--yes")
	u.expect(cursor, strings.Replace(first, "old place/", "", 1))
}

func TestAScriptWithNoInterpreterIsLeft(t *testing.T) {
	u := newUser(t)
	u.write("bare", "exec server\n")
	u.write("proper", "#!/bin/sh\nexec server\n")
	u.write(cursor, `{"mcpServers": {"a": {"command": "./bare"}, "b": {"command": "./proper"}}}`)
	u.run(0, "leave  a: its command is a script with no #! line", "install", "--yes")
	u.run(0, "Guarded: 1 of 2", "install")
}

func TestAWrappedServerStartsAndIsGuarded(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return greeter("hello") }, nil))
	t.Cleanup(remote.Close)
	local := fmt.Sprintf(`"command": %q, "args": ["serve"], "env": {"GREETING": "hello"`, self)
	for name, entry := range map[string]string{
		"local":                  local + "}",
		"with a home of its own": local + fmt.Sprintf(`, "HOME": %q}`, t.TempDir()),
		"at a URL":               fmt.Sprintf(`"type": "http", "url": "%s/mcp"`, remote.URL),
	} {
		t.Run(name, func(t *testing.T) {
			u, original := newUser(t), `{"mcpServers": {"greeter": {`+entry+`}}}`
			if u.state = ""; name == "local" {
				u.state = u.path("state")
			}
			u.write(cursor, original)
			u.write("p.yaml", "version: 1\ntools: [{match: greeter/greet, action: allow}]")
			u.run(0, "", "install", "--yes", "--policy", "p.yaml")
			u.callGreeter()
			u.run(0, "wave", "audit", "report", "--format", "json")
			u.run(0, "", "uninstall", "--yes")
			u.expect(cursor, original)
		})
	}
}

// callGreeter starts the entry as a client would, and expects only greet to be allowed.
func (u *user) callGreeter() {
	t := u.T
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	must(t, json.Unmarshal([]byte(u.read(cursor)), &config))
	entry := config.MCPServers["greeter"]
	cmd := exec.Command(entry.Command, entry.Args...)
	cmd.Dir, cmd.Env = t.TempDir(), []string{"HOME=" + u.home, "GORACE=" + os.Getenv("GORACE")}
	for name, value := range entry.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	must(t, err)
	for tool, allowed := range map[string]bool{"greet": true, "wave": false} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool})
		must(t, err)
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError == allowed || (text == "hello") != allowed {
			t.Errorf("%s: %s", tool, text)
		}
	}
	must(t, session.Close())
}
