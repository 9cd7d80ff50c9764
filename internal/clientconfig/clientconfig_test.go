package clientconfig

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"stockade.example/stockade/internal/jsonc"
)

func read(text string) ([]Server, error) {
	if root, err := jsonc.Parse([]byte(text)); err == nil {
		return FromJSON(root)
	}
	return FromTOML([]byte(text))
}

func TestClients(t *testing.T) {
	for _, c := range []struct{ client, text, want string }{
		{"Claude Desktop", `{"mcpServers": {"a": {"command": "x", "args": ["-p", 80], "env": {"K": "v"}}}}`, "mcpServers/a:1 x [{ -p 1} { 80 1}] [{K v 1}]"},
		{"Claude Code", `{"projects": {"/p": {"mcpServers": {"a": {"url": "u", "headers": {"H": "v"}}}}}}`, "projects//p/mcpServers/a:1 u [{H v 1}]"},
		{"VS Code", "// c\n{\"inputs\": [], \"servers\": {\n\"a\": {\"command\": \"x\",},},}", "servers/a:3 x"},
		{"VS Code's settings", `{"mcp": {"servers": {"a": {"command": "x"}}}}`, "mcp/servers/a:1 x"},
		{"Windsurf", `{"mcpServers": {"a": {"serverUrl": "u", "disabled": true}}}`, "mcpServers/a:1 u disabled"},
		{"Gemini CLI", `{"mcpServers": {"a": {"httpUrl": "u", "env": null}}}`, "mcpServers/a:1 u"},
		{"Codex", "[mcp_servers.\"a.b\"]\ncommand = 'x'\nargs = [\n  \"y\", # c\n]\n[mcp_servers.\"a.b\".env]\nK = \"v\"", "mcp_servers/a.b:1 x [{ y 4}] [{K v 7}]"},
		{"Codex, inline", "[[other]]\nurl = 'no'\n[mcp_servers]\na = {url = 'u', enabled = false, http_headers = {H = 'v'}}", "mcp_servers/a:4 u [{H v 4}] disabled"},
		{"odd entries", `{"mcpServers": {"a": 1, "b": {"command": "x", "args": "y"}}}`, "mcpServers/a:1 it has neither a command nor a URL mcpServers/b:1 x args is not a list"},
	} {
		servers, err := read(c.text)
		var got string
		for _, s := range servers {
			got += fmt.Sprintf(" %s:%d %s%s %v %v %v %s", strings.Join(s.Keys, "/"), s.Line, s.Command.Text, s.URL.Text, s.Args, s.Env, s.Headers, s.Fault)
			if s.Disabled {
				got += " disabled"
			}
		}
		if got = strings.Join(strings.Fields(strings.ReplaceAll(got, "[]", "")), " "); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.client, got, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	if _, err := read(`{"servers": [{"url": "an API's description"}]}`); !errors.Is(err, ErrNotConfig) {
		t.Errorf("got %v", err)
	}
	if _, err := FromTOML([]byte("a =\u00a01")); err == nil || !strings.Contains(err.Error(), "no-break space") {
		t.Errorf("got %v", err)
	}
	for _, text := range []string{"a = 1\nb = ", "a = 1\na = 2", "\na = " + strings.Repeat("[", 16<<20)} {
		if _, err := FromTOML([]byte(text)); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%.20q: got %v", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("[mcp_servers.a]\ncommand = 'x'\nargs = ['y', [1], {z = 2}]\nenv.K = 1979-05-27")
	f.Add(`{"mcpServers": {"a": {"command": "x", "args": ["y"]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		servers, _ := read(text)
		for _, s := range servers {
			if s.Line < 1 || s.Line > 1+strings.Count(text, "\n") {
				t.Errorf("%q is on line %d", s.Name, s.Line)
			}
		}
	})
}
