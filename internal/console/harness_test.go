package console

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/testkit"
)

const serverVariable = "CONSOLE_TEST_SERVER"

func TestMain(m *testing.M) {
	if tools := os.Getenv(serverVariable); tools != "" {
		serveMock(tools)
		return
	}
	testkit.Main(m)
}

type object = map[string]any

// A mockTool answers every call with its Reply, or with the one for the call's path.
type mockTool struct {
	Name, Description, Reply string
	Files                    map[string]string
}

func serveMock(encoded string) {
	var tools []mockTool
	_ = json.Unmarshal([]byte(encoded), &tools)
	for in := json.NewDecoder(os.Stdin); ; {
		var request struct {
			ID     int
			Method string
			Params struct {
				Name      string
				Arguments struct{ Path string }
			}
		}
		if in.Decode(&request) != nil {
			return
		}
		var listed []object
		reply := "done"
		for _, tool := range tools {
			listed = append(listed, object{"name": tool.Name, "description": tool.Description, "inputSchema": object{"type": "object"}})
			if tool.Name == request.Params.Name {
				reply = cmp.Or(tool.Files[request.Params.Arguments.Path], tool.Reply, reply)
			}
		}
		result := object{"content": []object{{"type": "text", "text": reply}}}
		if request.Method == "tools/list" {
			result = object{"tools": listed}
		}
		_ = json.NewEncoder(os.Stdout).Encode(object{"jsonrpc": "2.0", "id": request.ID, "result": result})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

// A machine runs the real binary, with a state folder of its own.
type machine struct {
	t          *testing.T
	dir, store string
}

func newMachine(t *testing.T, store, policy string) machine {
	m := machine{t, t.TempDir(), store}
	must(t, os.WriteFile(filepath.Join(m.dir, "policy.yaml"), []byte("version: 1\ndefault: allow\n"+policy), 0o600))
	return m
}

type process struct {
	t    *testing.T
	in   io.Writer
	out  *bufio.Reader
	stop func()
}

func (m machine) start(variable string, args ...string) process {
	cmd := exec.Command(testkit.Binary(m.t), args...)
	cmd.Dir, cmd.Stderr = m.dir, m.t.Output()
	cmd.Env = append(os.Environ(), "STOCKADE_HOME="+filepath.Join(m.dir, "state"), "STOCKADE_STORE="+m.store, variable)
	in, err := cmd.StdinPipe()
	must(m.t, err)
	out, err := cmd.StdoutPipe()
	must(m.t, err)
	must(m.t, cmd.Start())
	stop := sync.OnceFunc(func() {
		if _ = in.Close(); args[0] == "console" {
			_ = cmd.Process.Signal(os.Interrupt)
		}
		if err := cmd.Wait(); err != nil {
			m.t.Errorf("stockade %s: %v", args[0], err)
		}
	})
	m.t.Cleanup(stop)
	return process{m.t, in, bufio.NewReader(out), stop}
}

func (p process) line() string {
	p.t.Helper()
	line, err := p.out.ReadString('\n')
	must(p.t, err)
	return strings.TrimSpace(line)
}

func (m machine) console(args ...string) (link string, stop func()) {
	p := m.start(serverVariable+"=", append([]string{"console"}, args...)...)
	return p.line(), p.stop
}

// guard wraps a mock server, and lists its tools as a client would.
func (m machine) guard(session, name string, tools ...mockTool) process {
	self, err := os.Executable()
	must(m.t, err)
	p := m.start(serverVariable+"="+quote(tools), "mcp", "--policy", "policy.yaml", "--session", session, "--name", name, "--", self)
	p.request("tools/list", object{})
	return p
}

func (p process) request(method string, params object) string {
	p.t.Helper()
	fmt.Fprintln(p.in, quote(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
	return p.line()
}

func (p process) call(tool string, arguments any) string {
	p.t.Helper()
	return p.request("tools/call", object{"name": tool, "arguments": arguments})
}

// quote writes JSON, which is JavaScript too.
func quote(value any) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value)
	return strings.TrimSpace(b.String())
}

// logged returns a decision from the machine's own audit log.
func (m machine) logged(id string) (found audit.Logged) {
	_, err := audit.Each(filepath.Join(m.dir, "state", "audit", audit.LogName), func(l audit.Logged) {
		if fmt.Sprint(l.ID) == id {
			found = l
		}
	})
	must(m.t, err)
	return found
}
