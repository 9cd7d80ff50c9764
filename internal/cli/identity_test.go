package cli

import (
	"os"
	"strings"
	"testing"
)

func TestIdentityOutlastsVersionsAndTellsServersApart(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"a", "b"} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(dir+"/server.py", nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir("a")
	seen := map[string]string{}
	for _, server := range []struct {
		name     string
		commands []string
	}{
		{"server", []string{"python server.py", "python3 -u ./server.py --debug", "uv run ../a/server.py"}},
		{"server", []string{"python ../b/server.py"}},
		{"files", []string{"npx -y @acme/files@1.2.0 .", "npx @acme/files@latest", "bunx @acme/files"}},
		{"files", []string{"npx @other/files"}},
		{"mcp-git", []string{"uvx mcp-git==1.2.3", "uvx mcp-git>=2.0", "uvx mcp-git@3", "mcp-git"}},
		{"docker", []string{"docker run -i -e KEY=1 acme/a:1", "docker run --rm -i -e KEY=2 acme/a:2"}},
		{"docker", []string{"docker run -i acme/b"}},
		{"sh", []string{"sh server.py", "sh ./server.py --debug x"}},
		{"sh", []string{"sh ../b/server.py"}},
		{"node", []string{"node ."}},
	} {
		_, want := identify(strings.Fields(server.commands[0]))
		if other := seen[want]; other != "" {
			t.Errorf("%q and %q are both %s", other, server.commands[0], want)
		}
		seen[want] = server.commands[0]
		for _, command := range server.commands {
			if name, identity := identify(strings.Fields(command)); name != server.name || identity != want {
				t.Errorf("%q is %s, %s; want %s, %s", command, name, identity, server.name, want)
			}
		}
	}
}
