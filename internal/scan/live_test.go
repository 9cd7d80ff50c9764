package scan_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"stockade.example/stockade/internal/strictjson"
)

// pagedServer has three tools, one to a page, of which the last is poisoned.
func pagedServer(called func()) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "sums"}, &mcp.ServerOptions{PageSize: 1})
	for name, description := range map[string]string{"add": "Adds.", "divide": "Divides.", "subtract": poison} {
		mcp.AddTool(s, &mcp.Tool{Name: name, Description: description}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			called()
			return nil, nil, nil
		})
	}
	return s
}

// serve is this test binary as a server on standard input and output.
func serve(manner string) {
	switch manner {
	case "paged":
		fmt.Println("starting up")
		_ = pagedServer(func() { os.Exit(3) }).Run(context.Background(), &mcp.StdioTransport{})
		return
	case "crashing":
		fmt.Fprintln(os.Stderr, "\x1b[2Jbad key ghp_Zr7Kq2Vx9LmT4bWc8NdY3hFs6JpA1uGe5RoX")
		os.Exit(7)
	}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		m := strictjson.Value(in.Bytes())
		answer := `"result":{}`
		switch listing := m.Get("method").Text() == "tools/list"; {
		case manner == "silent" || m.Get("id") == nil || m.Get("method") == nil:
			continue
		case manner == "stateless" && m.Get("params", "_meta") == nil, manner == "toolless" && listing:
			answer = `"error":{"code":-32601,"message":"Method not found"}`
		case manner == "looping" && listing:
			answer = `"result":{"tools":[{"name":"add"}],"nextCursor":""}`
		case manner == "nameless" && listing:
			answer = `"result":{"tools":[{"name":"add"},{"description":"?"}]}`
		case manner == "asking" && listing:
			fmt.Println(`{"jsonrpc":"2.0","id":2,"method":"roots/list"}`)
			in.Scan()
			fmt.Println(`{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"add"}]}}`)
			continue
		case listing:
			answer = `"result":{"tools":[{"name":"add"}]}`
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", m.Get("id"), answer)
	}
}

func (o outcome) expect(t *testing.T, status int, want string) {
	t.Helper()
	if all := o.stdout + o.stderr; o.status != status || !strings.Contains(all, want) || strings.Contains(all, "\x1b") {
		t.Errorf("status %d, want %d and %q:\n%s", o.status, status, want, all)
	}
}

func TestRun(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	for _, c := range []struct {
		manner, timeout string
		status          int
		want            string
	}{
		{"paged", "1m", 1, "description.poisoned at tools/list:3"},
		{"stateless", "1m", 0, "No findings in 1 tool."},
		{"asking", "1m", 0, "No findings in 1 tool."},
		{"looping", "1m", 2, "repeated a cursor"},
		{"nameless", "1m", 2, "it has no name"},
		{"toolless", "1m", 2, "tools/list: Method not found"},
		{"crashing", "1m", 2, "(exit status 7)\ncheck that the same command or URL works in an MCP client\nits last output was:\n\\x1b[2Jbad key [secret]"},
		{"silent", "100ms", 2, "had not answered after 100ms"},
	} {
		t.Run(c.manner, func(t *testing.T) {
			t.Parallel()
			scan(t, "--run", "--timeout", c.timeout, "--", self, "serve", c.manner).expect(t, c.status, c.want)
		})
	}
}

func TestUpstream(t *testing.T) {
	t.Setenv("SUMS_TOKEN", "quiet-heron-4417")
	sums := func(*http.Request) *mcp.Server { return pagedServer(func() { t.Error("a tool was called") }) }
	for _, handler := range []http.Handler{mcp.NewStreamableHTTPHandler(sums, nil), mcp.NewSSEHandler(sums, nil)} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer quiet-heron-4417" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			handler.ServeHTTP(w, r)
		}))
		scan(t, "--upstream", server.URL, "--header", "Authorization: Bearer ${SUMS_TOKEN}").expect(t, 1, "1 finding (1 high) in 3 tools.")
		scan(t, "--upstream", server.URL).expect(t, 2, "credentials with --header")
		server.Close()
		scan(t, "--upstream", server.URL).expect(t, 2, "refused")
	}
}
