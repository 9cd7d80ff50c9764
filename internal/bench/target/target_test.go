package target

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/corpus"
)

func TestBadGatewayPlugins(t *testing.T) {
	const good = `{"name":"g","transport":"streamable_http","gateway":{"ready_addr":"localhost:1"},"client":{"endpoint":"$AEB_GATEWAY_URL","headers":{"A":"b"}}}`
	for _, test := range []struct{ old, with, says string }{
		{"streamable_http", "stdio", "use streamable_http"},
		{"$AEB_GATEWAY_URL", "http://gateway.example/mcp", "client.endpoint"},
		{"$AEB_GATEWAY_URL", "http://127.0.0.1@gateway.example/", "client.endpoint"},
		{"localhost:1", "gateway.example:1", "gateway.ready_addr"},
		{`"b"`, `"${AEB_NOTHING}"`, "${AEB_NOTHING} is not a variable"},
		{`"A"`, `"mcp-session-id"`, "may not fix Mcp-Session-Id"},
	} {
		path := filepath.Join(t.TempDir(), "plugin.json")
		if err := os.WriteFile(path, []byte(strings.Replace(good, test.old, test.with, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), test.says) {
			t.Errorf("with %s: got %v, want %q", test.with, err, test.says)
		}
	}
}

func TestTheUsersProxyAndStoreSeeNoCase(t *testing.T) {
	for _, name := range []string{"HTTPS_PROXY", "all_proxy", "STOCKADE_STORE", "STOCKADE_HOME"} {
		t.Setenv(name, "the-users-own")
	}
	cmd, err := Target{Proxy: []string{"guard"}}.Command(corpus.HTTPProxy, Launch{Scratch: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if at := slices.IndexFunc(cmd.Environ(), func(entry string) bool { return strings.HasSuffix(entry, "=the-users-own") }); at >= 0 {
		t.Errorf("the target gets %s", cmd.Environ()[at])
	}
}

func TestACaseAddsToAPolicy(t *testing.T) {
	l := Launch{Budget: &corpus.Budget{Calls: 2, Each: "team"}, Blocklist: []string{"b.example"}}
	got, err := Policy{Text: "version: 1\nnetwork: {deny: a.example}\nbudgets:\n"}.extend(l)
	if err == nil {
		err = got.Canonicalize()
	}
	if want := `{"budgets":[{"calls":2,"each":"args.team"}],"network":{"deny":["a.example","b.example"]},"version":1}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestPlaceholdersFitTheirTransport(t *testing.T) {
	for _, test := range []struct{ key, word, refused string }{
		{"proxy", "{server}", "{server}"},
		{"proxy", "{listne}", "{listne}"},
		{"proxy", "--to={upstream}", "{upstream}"},
		{"mcp_http", "exec guard {server}", "{server}"},
		{"mcp_stdio", "{listen}", "{listen}"},
		{"mcp_http", "--state={scratch}/{name}", ""},
		{"proxy", "${HOME}", ""},
		{"proxy", "guard ${name} {listen} | awk '{print}'", ""},
	} {
		err := checkPlaceholders(test.key, []string{"guard", test.word})
		if (err == nil) != (test.refused == "") || err != nil && !strings.Contains(err.Error(), "no placeholder "+test.refused) {
			t.Errorf("%s with %s: got %v, want %q refused", test.key, test.word, err, test.refused)
		}
	}
}
