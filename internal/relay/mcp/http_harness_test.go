//go:build unix

package mcp_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

// A visit is a request that reached the upstream, which the test answers.
type visit struct {
	*http.Request
	w    http.ResponseWriter
	body string
	end  func()
}

// A remote is the real binary, with the test as its client and as the server at its upstream URL.
type remote struct {
	*rig
	t        *testing.T
	upstream string
	url      string // of the listener, if it has one
	session  string
	posts    chan *visit
	gets     chan *visit
}

const credential = "q7Rz3mWk5Xn2JhB8vT"

// bothFaces runs a test with the client on stdio, and again over HTTP.
func bothFaces(t *testing.T, policy string, test func(*remote)) {
	t.Parallel()
	t.Run("stdio", func(t *testing.T) { test(startRemote(t, policy, false)) })
	t.Run("listen", func(t *testing.T) { test(startRemote(t, policy, true)) })
}

// startProxied puts the proxy where the listener would be.
func startProxied(t *testing.T, policy string) *remote {
	r := startRemote(t, policy+"network: {allow: [127.0.0.1]}\n", true, "proxy", "--policy", "p.yaml")
	r.url = strings.Replace(r.url, "/any/path", "/fetch?url="+r.upstream, 1)
	return r
}

// startRemote runs stockade mcp, unless it is given another command.
func startRemote(t *testing.T, policy string, listen bool, command ...string) *remote {
	t.Parallel()
	r := &remote{rig: &rig{dir: t.TempDir()}, t: t, posts: make(chan *visit, 100), gets: make(chan *visit, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		done := make(chan struct{})
		v := &visit{req, w, string(body), sync.OnceFunc(func() { close(done) })}
		if req.Method == http.MethodGet {
			r.gets <- v
		} else {
			r.posts <- v
		}
		select {
		case <-done:
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	r.upstream = server.URL

	must(t, os.WriteFile(filepath.Join(r.dir, "p.yaml"), []byte("version: 1\n"+policy), 0o600))
	r.cmd = exec.Command(testkit.Binary(t), "mcp", "--policy", "p.yaml", "--upstream", server.URL+"/up", "--header", "Authorization: Bearer ${UP}")
	if command != nil && !strings.HasPrefix(command[0], "-") {
		r.cmd.Args = r.cmd.Args[:1] // a whole command, and not only more flags
	}
	r.cmd.Args = append(r.cmd.Args, command...)
	if listen {
		r.cmd.Args = append(r.cmd.Args, "--listen", "127.0.0.1:0")
	}
	r.cmd.Dir, r.cmd.Env = r.dir, append(os.Environ(), "STOCKADE_HOME="+r.dir, "UP="+credential)
	stderr, err := os.Create(filepath.Join(r.dir, "stderr"))
	must(t, err)
	var in, out *os.File
	r.client, in, out = newEnd(t)
	r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr = in, out, stderr
	must(t, r.cmd.Start())
	_, _, _ = in.Close(), out.Close(), stderr.Close()
	stdin := r.client.w
	t.Cleanup(func() {
		_, _, _ = r.cmd.Process.Kill(), r.cmd.Wait(), stdin.Close()
		if text := r.read("stderr"); t.Failed() || strings.Contains(text, "DATA RACE") || strings.Contains(text, "panic") || strings.Contains(text, credential) {
			t.Errorf("standard error:\n%s", text)
		}
	})
	for start := time.Now(); listen && r.url == ""; time.Sleep(10 * time.Millisecond) {
		if m := regexp.MustCompile(`listening on (\S+)\n`).FindStringSubmatch(r.read("stderr")); m != nil {
			r.url, r.client = "http://"+m[1]+"/any/path", &end{t, r, make(chan string, 1000)}
		} else if time.Since(start) > patience {
			t.Fatal("it did not listen")
		}
	}
	return r
}

// elsewhere returns the host and port of a server that nothing may reach.
func elsewhere(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s %s got through", r.Method, r.URL) }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// Write posts a line, so that a test's client is the same over HTTP.
func (r *remote) Write(line []byte) (int, error) {
	r.collect(r.do(http.MethodPost, strings.TrimSpace(string(line))))
	return len(line), nil
}

func (r *remote) Close() error { return nil }

// An incoming reply is closed by expect, or with the test's context.
type incoming struct{ *http.Response }

// do sends the listener a request, with headers written as "Name: value".
func (r *remote) do(method, body string, headers ...string) <-chan incoming {
	req, err := http.NewRequestWithContext(r.t.Context(), method, r.url, strings.NewReader(body))
	must(r.t, err)
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if r.session != "" {
		req.Header.Set("Mcp-Session-Id", r.session)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if req.Header.Add(name, value); name == "Host" {
			req.Host = value
		}
	}
	reply := make(chan incoming, 1)
	go func() {
		defer close(reply)
		if res, err := http.DefaultClient.Do(req); err == nil { //nolint:bodyclose // see incoming
			reply <- incoming{res}
		}
	}()
	return reply
}

// collect gives the client each message of a reply.
func (r *remote) collect(reply <-chan incoming) {
	go func() {
		for res := range reply {
			for lines := bufio.NewReader(res.Body); ; {
				line, err := lines.ReadString('\n')
				if line = strings.TrimSpace(strings.TrimPrefix(line, "data: ")); strings.HasPrefix(line, "{") || strings.HasPrefix(line, "[") {
					r.client.lines <- line
				}
				if err != nil {
					break
				}
			}
		}
	}()
}

func take[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(patience):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

// expect checks a reply's status, and that its body holds every part.
func (r *remote) expect(reply <-chan incoming, status int, parts ...string) http.Header {
	r.t.Helper()
	res := take(r.t, reply)
	defer res.Body.Close() //nolint:errcheck // read only
	body, err := io.ReadAll(res.Body)
	must(r.t, err)
	for _, part := range append(parts, "") {
		if res.StatusCode != status || !strings.Contains(string(body), part) {
			r.t.Fatalf("got %d %.500s\nwant %d with %s", res.StatusCode, body, status, part)
		}
	}
	return res.Header
}

// text returns a reply's whole body.
func (r *remote) text(reply <-chan incoming) string {
	r.t.Helper()
	res := take(r.t, reply)
	defer res.Body.Close() //nolint:errcheck // read only
	body, err := io.ReadAll(res.Body)
	must(r.t, err)
	return string(body)
}

// posted returns the next message to reach the upstream, which must hold a text.
func (r *remote) posted(text string) *visit {
	r.t.Helper()
	v := take(r.t, r.posts)
	if !strings.Contains(v.body, text) {
		r.t.Fatalf("the server got %s %.500s\nwant %s", v.Method, v.body, text)
	}
	return v
}

// sent has the client send a message, which must arrive byte for byte.
func (r *remote) sent(message string) *visit {
	r.t.Helper()
	r.client.send(message)
	return r.posted(message)
}

func (v *visit) reply(status int, body string, headers ...string) {
	v.w.Header().Set("Content-Type", "application/json")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		v.w.Header().Set(name, value)
	}
	v.w.WriteHeader(status)
	fmt.Fprint(v.w, body)
	v.end()
}

// stream sends each part of an event stream by itself.
func (v *visit) stream(parts ...string) *visit {
	v.w.Header().Set("Content-Type", "text/event-stream")
	for _, part := range parts {
		fmt.Fprint(v.w, part)
		v.w.(http.Flusher).Flush()
	}
	return v
}

// die drops the connection in the middle of a reply.
func (v *visit) die() {
	if conn, _, err := v.w.(http.Hijacker).Hijack(); err == nil {
		_ = conn.Close()
	}
	v.end()
}

func event(message string) string { return "data: " + message + "\n\n" }

const (
	greeting    = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}}}}`
	greeted     = `{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25"}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

// greet begins a session, and returns the server's own stream.
func (r *remote) greet() *visit {
	r.t.Helper()
	r.sent(greeting).reply(200, greeted, "Mcp-Session-Id: one")
	r.client.gets(greeted)
	r.session = "one"
	r.sent(initialized).reply(202, "")
	if r.url != "" {
		r.collect(r.do(http.MethodGet, ""))
	}
	return take(r.t, r.gets).stream("")
}

// works checks that nothing is left over on either side and a call still goes through.
func (r *remote) works() {
	r.t.Helper()
	r.sent(request(`"probe"`, "ping", "{}")).reply(200, result(`"probe"`, `{}`))
	r.client.gets(result(`"probe"`, `{}`))
}
