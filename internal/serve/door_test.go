package serve

import (
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func basic(pair string) string {
	return "Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(pair))
}

func TestWhoIsAdmitted(t *testing.T) {
	const page, tunnel = "GET http://site.example/healthz", "CONNECT site.example:443"
	tokens, one, two := []string{"one", "two"}, TokenSession("one"), TokenSession("two")
	proxy := start(t, Options{Proxy: true, Tokens: tokens}, echo)
	mcp := start(t, Options{Tokens: tokens}, echo)
	open := start(t, Options{Proxy: true, Session: "named"}, echo)
	openMCP := start(t, Options{Session: "named"}, echo)
	private := start(t, Options{Proxy: true, Tokens: tokens, Session: "run", OneSession: true}, echo)
	for _, c := range []struct {
		name          string
		to            running
		line, headers string
		status        int
		body          string
	}{
		{"password", proxy, page, basic("x:one"), 200, one},
		{"user name alone", proxy, page, basic("two:"), 200, two},
		{"proxy bearer", proxy, page, "Proxy-Authorization: bearer two", 200, two},
		{"own header", proxy, "GET /fetch", tokenHeader + ": one", 200, one},
		{"a site's credential stays", proxy, page, basic("x:one") + "|Authorization: Bearer site", 200, one + "Bearer site"},
		{"no token", proxy, tunnel, "", 407, ""},
		{"a token's prefix", proxy, page, basic("x:on"), 407, ""},
		{"not base64", proxy, page, "Proxy-Authorization: Basic ?", 407, ""},
		{"a site's header is no token", proxy, page, "Authorization: Bearer one", 407, ""},
		{"fetch with no token", proxy, "GET /fetch", "", 401, ""},
		{"health is open", proxy, "GET /health", "Host: 10.1.2.3", 200, "ok\n"},
		{"metrics are not", proxy, "GET /metrics", "", 401, ""},
		{"a scraper's bearer", proxy, "GET /metrics", "Authorization: Bearer one", 200, ""},
		{"MCP bearer", mcp, "POST /mcp", "Host: guard.example|Authorization: Bearer one", 200, one},
		{"MCP wrong bearer", mcp, "POST /mcp", "Authorization: Bearer three", 401, ""},
		{"MCP foreign origin", mcp, "POST /mcp", "Authorization: Bearer one|Origin: https://site.example", 403, ""},
		{"open", open, page, "", 200, "named"},
		{"open, any token", open, page, basic("x:two"), 200, two},
		{"a browser's proxied request", open, page, "Origin: https://other.example|Sec-Fetch-Site: cross-site", 200, "named"},
		{"rebound name", open, "GET /fetch", "Host: site.example", 403, ""},
		{"name that starts like loopback", open, "GET /fetch", "Host: 127.0.0.1.site.example", 403, ""},
		{"IPv6 loopback", open, "GET /fetch", "Host: [::1]:8888", 200, "named"},
		{"own origin", open, "GET /fetch", "Origin: http://localhost", 200, "named"},
		{"another local port", open, "GET /fetch", "Origin: http://localhost:3000", 403, ""},
		{"null origin", open, "GET /fetch", "Origin: null", 403, ""},
		{"an image on a page", open, "GET /fetch", "Sec-Fetch-Site: cross-site", 403, ""},
		{"MCP is no proxy", openMCP, page, "", 403, ""},
		{"one session", private, page, basic("x:two"), 200, "run"},
	} {
		got := c.to.ask(c.line, strings.FieldsFunc(c.headers, func(r rune) bool { return r == '|' })...)
		if got.status != c.status || c.body != "" && got.body != c.body {
			t.Errorf("%s: got %d %q, want %d %q", c.name, got.status, got.body, c.status, c.body)
		}
		if got.status == http.StatusProxyAuthRequired && !strings.HasPrefix(got.header.Get("Proxy-Authenticate"), "Basic ") {
			t.Errorf("%s: no challenge", c.name)
		}
	}
}

func TestListenersMakeUpTheirOwnSessions(t *testing.T) {
	a, b := start(t, Options{}, echo), start(t, Options{}, echo)
	if first := a.ask("GET /").body; first == "" || first != a.ask("GET /").body || first == b.ask("GET /").body {
		t.Errorf("session %q is not one listener's own", first)
	}
}

// Each of these is refused before anything is bound.
func TestBadAddresses(t *testing.T) {
	for want, o := range map[string]Options{
		"needs a token": {Address: "0.0.0.0:0"},
		"--token-file":  {Address: "[::]:0"},
		"16 characters": {Address: "0.0.0.0:0", Tokens: []string{"short"}},
		"HOST:PORT":     {Address: "8888"},
		"invalid port":  {Address: "127.0.0.1:99999"},
		"--listen":      {Address: start(t, Options{}, echo).Addr()},
	} {
		if _, err := Listen(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", o.Address, err, want)
		}
	}
}

func TestLoadTokens(t *testing.T) {
	t.Setenv(TokenVariable, "inherited\n")
	load := func(text string) ([]string, error) {
		path := filepath.Join(t.TempDir(), "tokens")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		return LoadTokens(path)
	}
	if got, err := LoadTokens(""); err != nil || !slices.Equal(got, []string{"inherited"}) {
		t.Errorf("from the variable: %q, %v", got, err)
	}
	// The last is UTF-16, which Windows PowerShell's > writes.
	for _, text := range []string{"\ufeff# agents\r\nA\r\n\r\n B", "# agents\rA\rB\r", "\xff\xfeA\x00\r\x00\n\x00B\x00"} {
		if got, err := load(text); err != nil || !slices.Equal(got, []string{"A", "B"}) {
			t.Errorf("from %q: %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"# none\n": "holds no token", "one\nhush hush": "tokens:2:", strings.Repeat("a", 2<<20): "larger than the limit"} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzOnlyTheTokenAdmits(f *testing.F) {
	f.Add("Basic eDpvbmU=", "Bearer one", "")
	f.Add("Basic Og==", "Bearer", " ")
	d := newDoor(Options{Tokens: []string{"one"}})
	f.Fuzz(func(t *testing.T, proxy, site, own string) {
		h := http.Header{"Proxy-Authorization": {proxy}, "Authorization": {site}, tokenHeader: {own}}
		if session, ok := d.admit(h, true); ok && session != TokenSession("one") || len(h) > 1 {
			t.Errorf("admitted as %q, leaving %v", session, h)
		}
	})
}
