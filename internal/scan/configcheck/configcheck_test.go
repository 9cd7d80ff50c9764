package configcheck

import (
	"encoding/json"
	"strings"
	"testing"

	"stockade.example/stockade/internal/clientconfig"
	"stockade.example/stockade/internal/jsonc"
	"stockade.example/stockade/internal/scan/finding"
)

func run(t *testing.T, entry string) []finding.Finding {
	t.Helper()
	text := []byte(`{"mcpServers": {"s": {` + entry + "\n}}}")
	root, err := jsonc.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	servers, err := clientconfig.FromJSON(root)
	if err != nil {
		t.Fatal(err)
	}
	return Run("mcp.json", text, servers)
}

func TestUnpinnedPackages(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y srv /tmp":                         "srv",
		"npx -y @acme/srv@latest":                 "@acme/srv@latest",
		"npx srv@^1.2.3":                          "srv@^1.2.3",
		"npx srv@1":                               "srv@1",
		"npx -y @acme/srv@1.2.3-rc.1 other":       "",
		"npx --registry https://r.example srv":    "srv",
		"npx --package=srv@1.0.0 its-binary":      "",
		"npx ./local":                             "",
		"npx github:acme/srv":                     "github:acme/srv",
		"npx github:acme/srv#3f9a2c1":             "",
		`cmd /c C:\node\NPX.CMD -y srv`:           "srv",
		"stockade mcp --name s -- pnpm dlx srv":   "srv",
		"uvx --python 3.12 srv":                   "srv",
		"uvx srv==2025.1":                         "",
		"uvx srv[cli]@0.6.2":                      "",
		"uvx srv==1.*":                            "srv==1.*",
		"uvx srv>=1.0":                            "srv>=1.0",
		"uvx --from git+https://g.example/s run":  "git+https://g.example/s",
		"uv --directory /p run server.py":         "",
		"uv run --with mcp mcp run server.py":     "mcp",
		"pipx run --spec srv==1.0 run":            "",
		"docker run -i --rm -e KEY -v a:b acme/s": "acme/s",
		"docker run -it --network host s:latest":  "s:latest",
		"docker run r.example:5000/s":             "r.example:5000/s",
		"docker run --rm s:v1.4.2":                "",
		"docker run s@sha256:0a1b":                "",
		"go run acme.example/s@latest":            "acme.example/s@latest",
		"go run ./cmd/s":                          "",
		"deno run -A npm:srv":                     "npm:srv",
		"node server.js":                          "",
	} {
		words := strings.Fields(line)
		args, _ := json.Marshal(words[1:])
		command, _ := json.Marshal(words[0])
		whole, _ := json.Marshal(line)
		for _, entry := range []string{`"command": ` + string(command) + `, "args": ` + string(args), `"command": ` + string(whole), `"command": "sh", "args": ["-c", ` + string(whole) + `]`} {
			found := run(t, entry)
			if want == "" && len(found) > 0 || want != "" && (len(found) != 1 || !strings.Contains(found[0].Message, " of "+want+" is ")) {
				t.Errorf("%s: got %v, want %q", entry, found, want)
			}
		}
	}
}

func TestSecretsAndAddresses(t *testing.T) {
	const key = "q8Zr7Kq2Vx9LmT4bWc8NdY3hFs6JpA1uGe5R"
	for entry, want := range map[string]string{
		`"command": "s", "env": {"ACME_API_KEY": "KEY!"}`:                                        "config.secret high",
		`"command": "s", "env": {"ACME_API_KEY": "${ACME_API_KEY:-KEY!}"}`:                       "config.secret high",
		`"command": "s", "env": {"ACME_API_KEY": "${env:ACME_API_KEY}", "TOKEN": "$ACME_TOKEN"}`: "",
		`"command": "s", "env": {"ACME_API_KEY": "<your-api-key-here>", "LEVEL": "debug"}`:       "",
		`"command": "s", "args": ["--api-key", "KEY!"]`:                                          "config.secret high",
		`"command": "s", "args": ["--token=KEY!"]`:                                               "config.secret high",
		`"command": "s", "args": ["postgres://app:KEY!@db.acme.example/app"]`:                    "config.secret high",
		`"command": "s", "args": ["postgres://app:${PASSWORD}@db.acme.example/app"]`:             "",
		`"command": "s" // "env": {"T": "ghp_KEY!"}`:                                             "config.secret high",
		`"url": "https://acme.example", "headers": {"Authorization": "Bearer KEY!"}`:             "config.secret high",
		`"url": "https://acme.example", "headers": {"Authorization": "Bearer ${TOKEN}"}`:         "",
		`"url": "https://acme.example/mcp?api_key=KEY!"`:                                         "config.secret high",
		`"url": "HTTP://mcp.acme.example:${PORT}/mcp"`:                                           "config.plain-http high",
		`"url": "http://192.168.1.4/mcp"`:                                                        "config.plain-http medium",
		`"url": "http://nas/mcp"`:                                                                "config.plain-http medium",
		`"url": "http://192.168.1.4/mcp", "headers": {"X-Api-Key": "${KEY}"}`:                    "config.plain-http high",
		`"url": "http://localhost:3000/mcp"`:                                                     "",
		`"url": "http://[::1]:3000/mcp"`:                                                         "",
		`"url": "http://${HOST}/mcp"`:                                                            "",
		`"url": "http://mcp.acme.example", "disabled": true`:                                     "",
		`"command": "npx", "args": ["mcp-remote@0.1.30", "http://mcp.acme.example/sse"]`:         "config.plain-http high",
	} {
		var got []string
		for _, f := range run(t, strings.ReplaceAll(entry, "KEY!", key)) {
			if got = append(got, f.Rule, string(f.Severity)); strings.Contains(f.Message, key) {
				t.Errorf("%s: the message has the secret", entry)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %q", entry, got, want)
		}
	}
}
