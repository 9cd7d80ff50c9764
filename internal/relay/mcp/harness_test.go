//go:build unix

package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// patience only bounds a test that has already failed.
const patience = 60 * time.Second

// An end is the test playing the client or the server.
type end struct {
	t     *testing.T
	w     io.WriteCloser
	lines chan string
}

// A rig is the real binary with the test on both sides of it.
type rig struct {
	client, server *end
	cmd            *exec.Cmd
	dir            string
}

// bridge is a server that hands both of its pipes to the test.
const bridge = `cat <&4 & exec cat >&3`

func start(t *testing.T, policy string) *rig { return startWith(t, policy, bridge) }

func startWith(t *testing.T, policy, script string) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{dir: t.TempDir()}
	must(t, os.WriteFile(filepath.Join(r.dir, "p.yaml"), []byte("version: 1\n"+policy), 0o600))
	r.cmd = exec.Command(testkit.Binary(t), "mcp", "--policy", "p.yaml", "--name", "s", "--", "sh", "-c", script)
	r.cmd.Dir, r.cmd.Env = r.dir, append(os.Environ(), "STOCKADE_HOME="+r.dir)
	stderr, err := os.Create(filepath.Join(r.dir, "stderr"))
	must(t, err)
	var clientIn, clientOut, serverIn, serverOut *os.File
	r.client, clientIn, clientOut = newEnd(t)
	r.server, serverIn, serverOut = newEnd(t)
	r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr, r.cmd.ExtraFiles = clientIn, clientOut, stderr, []*os.File{serverOut, serverIn}
	must(t, r.cmd.Start())
	for _, f := range []*os.File{clientIn, clientOut, serverIn, serverOut, stderr} {
		must(t, f.Close())
	}
	t.Cleanup(func() {
		_, _ = r.client.w.Close(), r.server.w.Close()
		_ = r.cmd.Wait()
		if text := r.read("stderr"); strings.Contains(text, "DATA RACE") || strings.Contains(text, "panic:") {
			t.Error(text)
		}
	})
	return r
}

func newEnd(t *testing.T) (e *end, itsIn, itsOut *os.File) {
	itsIn, w, err := os.Pipe()
	must(t, err)
	r, itsOut, err := os.Pipe()
	must(t, err)
	e = &end{t, w, make(chan string, 1000)}
	go func() {
		defer close(e.lines)
		defer r.Close() //nolint:errcheck // read only
		for in := bufio.NewReader(r); ; {
			line, err := in.ReadString('\n')
			if err != nil {
				return
			}
			e.lines <- strings.TrimSuffix(line, "\n")
		}
	}()
	return e, itsIn, itsOut
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.dir, name))
	return string(data)
}

func (e *end) send(line string) {
	e.t.Helper()
	_, err := io.WriteString(e.w, line+"\n")
	must(e.t, err)
}

func (e *end) next() string {
	e.t.Helper()
	select {
	case line, ok := <-e.lines:
		if !ok {
			e.t.Fatal("the connection ended")
		}
		return line
	case <-time.After(patience):
		e.t.Fatal("nothing arrived")
		return ""
	}
}

// gets checks that the next line is valid JSON and holds every part.
func (e *end) gets(parts ...string) string {
	e.t.Helper()
	line := e.next()
	for _, part := range parts {
		if !strings.Contains(line, part) || !json.Valid([]byte(line)) {
			e.t.Fatalf("got %.500s\nwant JSON with %s", line, part)
		}
	}
	return line
}

// passes checks that a line arrives byte for byte, and that nothing came before it.
func (e *end) passes(line string, to *end) {
	e.t.Helper()
	e.send(line)
	if got := to.next(); got != line {
		e.t.Fatalf("got  %.500q\nwant %.500q", got, line)
	}
}

// works checks that nothing is left over on either side and a call still goes through.
func (r *rig) works() {
	r.client.t.Helper()
	r.client.passes(`{"jsonrpc":"2.0","id":"probe","method":"ping"}`, r.server)
	r.server.passes(result(`"probe"`, `{}`), r.client)
}

func call(id, tool, arguments string) string {
	return request(id, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

func request(id, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, method, params)
}

func result(id, value string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, id, value)
}

const (
	allowAll = "default: allow\n"
	onlyOK   = "tools: [{match: ok, action: allow}]\n"
)
