package interop

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"stockade.example/stockade/internal/testkit"
)

const remotePolicy = `version: 1
default: deny
tools:
  - {match: [count, ask], action: allow}
  - {match: read_text_file, action: review, paths: {path: [public]}}
`

// A remote is the Go SDK's server behind one of its HTTP transports.
type remote struct {
	url    string
	mu     sync.Mutex
	bodies []byte
}

func serveRemote(t *testing.T, transport string, server *mcp.Server) *remote {
	get := func(*http.Request) *mcp.Server { return server }
	var handler http.Handler = mcp.NewSSEHandler(get, nil)
	if transport != "sse" {
		handler = mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: transport == "stateless", JSONResponse: transport == "json"})
	}
	r := new(remote)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		// A call must not overtake the stream on which a JSON server sends all else.
		if transport == "json" && req.Method == http.MethodGet {
			time.Sleep(50 * time.Millisecond)
		}
		body, _ := io.ReadAll(req.Body)
		r.mu.Lock()
		r.bodies = append(r.bodies, body...)
		r.mu.Unlock()
		req.Body = io.NopCloser(bytes.NewReader(body))
		handler.ServeHTTP(w, req)
	}))
	t.Cleanup(listener.Close)
	r.url = listener.URL + "/mcp"
	return r
}

// got counts how often some text has reached the server.
func (r *remote) got(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return bytes.Count(r.bodies, []byte(text))
}

// guardFor returns the command line of a guard for a remote server, under the workspace's policy.
func guardFor(t *testing.T, w workspace, url string, flags ...string) []string {
	return append([]string{testkit.Binary(t), "mcp", "--name", "peer", "--policy", w.path("policy.yaml"), "--upstream", url}, flags...)
}

// listening starts a guard as a listener, and returns its URL.
func listening(t *testing.T, w workspace, argv []string) string {
	cmd, stderr := exec.Command(argv[0], append(argv[1:], "--listen", "127.0.0.1:0")...), diagnostics(t)
	cmd.Env, cmd.Stderr = w.environment(), stderr
	must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	announced := regexp.MustCompile(`listening on (\S+)\n`)
	for start := time.Now(); time.Since(start) < stepLimit; time.Sleep(20 * time.Millisecond) {
		text, _ := os.ReadFile(stderr.Name())
		if m := announced.FindSubmatch(text); m != nil {
			return "http://" + string(m[1]) + "/mcp"
		}
	}
	t.Fatal("the guard did not listen")
	return ""
}

// throughBothFaces has a client use a remote server through the guard, over stdio and over HTTP.
func throughBothFaces(t *testing.T, connect connector, transport string, asked bool) {
	for _, face := range []string{"stdio", "listen"} {
		t.Run(transport+"/"+face, func(t *testing.T) {
			t.Parallel()
			w, server := newWorkspace(t), serveRemote(t, transport, newGoServer())
			w.write(t, "policy.yaml", remotePolicy)
			argv := guardFor(t, w, server.url)
			if face == "listen" {
				argv = []string{listening(t, w, argv)}
			}
			s := &session{t: t, client: connect(t, w, argv)}
			s.expect(call("erase", nil), toolError, "policy.")
			if listed := s.expect(step{Method: "tools/list"}, succeeded, "count"); strings.Contains(listed.Text, "erase") {
				t.Errorf("the client sees %s", listed.Text)
			}
			s.expect(call("count", nil), succeeded, "counted")
			s.expect(call("ask", nil), succeeded, "a sampled reply", "Ada", "the workspace")
			s.expect(step{"prompts/get", "greet", arguments{"name": "Ada"}}, succeeded, "Greet Ada")
			if read := readFile(w.path("public/note.txt")); asked {
				s.expect(read, succeeded, publicText)
			} else {
				s.expect(read, toolError, "waits for the user")
			}
			s.client.close()
			if server.got(`"erase"`)+server.got("stockade-") > 0 {
				t.Error("a refused call, or a message of ours, reached the server")
			}
		})
	}
}

func TestGoSDKOverHTTP(t *testing.T) {
	t.Parallel()
	for revision, transports := range map[string][]string{
		"2024-11-05": {"sse"}, "2025-03-26": {"stream"}, "2025-06-18": {"json"}, "2025-11-25": {"stream", "sse"}, "2026-07-28": {"stateless"},
	} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			for _, transport := range transports {
				throughBothFaces(t, goConnector(revision), transport, revision >= "2025-06-18")
			}
		})
	}
}

func TestScriptClientsOverHTTP(t *testing.T) {
	withScriptClients(t, func(t *testing.T, connect connector) {
		throughBothFaces(t, connect, "stream", true)
		if strings.HasSuffix(t.Name(), "python") { // the other has no stateless revision
			throughBothFaces(t, connect, "stateless", true)
		}
	})
}
