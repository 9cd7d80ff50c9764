package interop

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tailscale/hujson"

	"stockade.example/stockade/internal/testkit"
	"stockade.example/stockade/internal/testkit/browser"
)

const (
	codePath = ".config/Code/User/mcp.json"
	codeText = `// My servers.
{
	"inputs": [],
	"servers": {
		/* It may use the whole home folder. */
		"files": {
			"type": "stdio",
			"command": %s, // node
			"args": %s,
		},
	},
}
`
	desktopPath = ".config/Claude/claude_desktop_config.json"
	desktopText = `{
  "globalShortcut": "Alt+Space",
  "mcpServers": {
    "outward": {"command": %s, "args": %s}
  }
}`
)

// A new user's first week, with servers started only as their configs say.
func TestFromInstallToUninstall(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the configs are written where Linux clients keep them")
	}
	t.Parallel()
	u := user{t, newWorkspace(t)}
	u.home.write(t, "project/README.md", publicText)
	u.home.write(t, "project/src/menu.txt", publicValue)
	u.home.write(t, "project/deals/march.txt", privateValue)
	configs := map[string]string{
		codePath:    fill(t, codeText, npmServer(t, "server-filesystem", string(u.home))),
		desktopPath: fill(t, desktopText, npmServer(t, "server-everything", "stdio")),
	}
	for name, text := range configs {
		u.home.write(t, name, text)
	}

	u.run("install", "--yes", "--policy", "observe")
	for _, kept := range []string{"// My servers.", "/* It may use the whole home folder. */", "// node", `"inputs": [],`} {
		if text := u.read(codePath); !strings.Contains(text, kept) {
			t.Errorf("install lost %q:\n%s", kept, text)
		}
	}
	files, outward := u.start(codePath, "files"), u.start(desktopPath, "outward")
	files.expect(readFile(u.home.path("project/README.md")), succeeded, publicText)
	files.expect(readFile(u.home.path("project/src/menu.txt")), succeeded, publicValue)
	outward.expect(send(publicValue), succeeded)
	files.client.close()
	outward.client.close()

	// The user adds the one thing that traffic cannot show: what is private.
	u.home.write(t, "stockade.yaml", u.run("policy", "learn")+"flows:\n  private: [{under: [project/deals]}]\n")
	u.run("install", "--yes", "--policy", "stockade.yaml")
	files, outward = u.start(codePath, "files"), u.start(desktopPath, "outward")
	files.expect(readFile(u.home.path("project/src/menu.txt")), succeeded, publicValue)
	outward.expect(send(publicValue), succeeded)
	files.expect(readFile(u.home.path("private/note.txt")), toolError, "policy.path")
	files.expect(writeFile(u.home.path("project/new.txt")), toolError, "policy.")

	files.expect(readFile(u.home.path("project/deals/march.txt")), succeeded, privateValue)
	held := outward.expect(send(privateValue), toolError, "flow.private")
	id := regexp.MustCompile(`as request (\w+)`).FindStringSubmatch(held.Text)
	if id == nil {
		t.Fatalf("the call was not held: %s", held.Text)
	}
	u.approveInBrowser(id[1], privateValue)
	outward.expect(send(privateValue), succeeded)
	files.client.close()
	outward.client.close()

	u.run("audit", "verify")
	log := u.run("audit", "tail")
	for _, rule := range []string{"policy.path", "flow.private", "review.approved"} {
		if !strings.Contains(log, `"rule":"`+rule+`"`) {
			t.Errorf("the log has no decision by %s", rule)
		}
	}

	u.run("uninstall", "--yes")
	for name, text := range configs {
		if got := u.read(name); got != text {
			t.Errorf("uninstall left %s as:\n%s", name, got)
		}
	}
}

// fill puts a command line into a config.
func fill(t *testing.T, config string, argv []string) string {
	command, err := json.Marshal(argv[0])
	must(t, err)
	args, err := json.Marshal(argv[1:])
	must(t, err)
	return fmt.Sprintf(config, command, args)
}

// A user has a home folder, and has set none of Stockade's variables.
type user struct {
	t    *testing.T
	home workspace
}

func (u user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = string(u.home), diagnostics(u.t)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + string(u.home)}
	return cmd
}

func (u user) run(args ...string) string {
	u.t.Helper()
	out, err := u.command(testkit.Binary(u.t), args...).Output()
	if err != nil {
		u.t.Fatalf("stockade %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func (u user) read(name string) string {
	data, err := os.ReadFile(u.home.path(name))
	must(u.t, err)
	return string(data)
}

// start launches a config's server as a client does, from a folder of the client's own. This one cannot ask a person.
func (u user) start(config, name string) *session {
	t := u.t
	type entry struct {
		Command string
		Args    []string
		Env     map[string]string
	}
	var file struct{ Servers, MCPServers map[string]entry }
	data, err := hujson.Standardize([]byte(u.read(config)))
	must(t, err)
	must(t, json.Unmarshal(data, &file))
	server, ok := file.Servers[name]
	if !ok {
		server = file.MCPServers[name]
	}
	cmd := u.command(server.Command, server.Args...)
	cmd.Dir = t.TempDir()
	for key, value := range server.Env {
		cmd.Env = append(cmd.Env, key+"="+value)
	}
	agent := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1"}, nil)
	connected, err := agent.Connect(t.Context(), &mcp.CommandTransport{Command: cmd, TerminateDuration: stepLimit}, nil)
	must(t, err)
	t.Cleanup(func() { _ = connected.Close() })
	s := &session{t: t, client: &goClient{t, connected}}
	s.expect(step{Method: "tools/list"}, succeeded)
	return s
}

// approveInBrowser opens the console's link, reads the request's arguments, and clicks.
func (u user) approveInBrowser(id, argument string) {
	t := u.t
	console := u.command(testkit.Binary(t), "console")
	out, err := console.StdoutPipe()
	must(t, err)
	must(t, console.Start())
	defer func() {
		must(t, console.Process.Signal(os.Interrupt))
		must(t, console.Wait())
	}()
	link, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)

	tab, card := browser.Open(t), fmt.Sprintf(".card[data-id=%q]", id)
	shows := func(text string) string {
		return fmt.Sprintf("document.querySelector(%q)?.innerText.includes(%q)", card, text)
	}
	browser.Do(tab, t, chromedp.Navigate(strings.TrimSpace(link)))
	browser.Await(tab, t, `document.title === "(1) Stockade"`)
	browser.Click(tab, t, "#tab-approvals")
	browser.Await(tab, t, shows(argument))
	browser.Click(tab, t, card+` [value="once"]:enabled`)
	browser.Await(tab, t, shows("Approved once"))
}
