//go:build unix

package pin_test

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
	"testing"

	"stockade.example/stockade/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// A machine is one state folder, with the policy and session of the next relay to start.
type machine struct {
	testing.TB
	dir, policy, session string
}

func newMachine(t *testing.T) *machine {
	t.Parallel()
	return &machine{TB: t, dir: t.TempDir()}
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) holds(text string, parts ...string) {
	m.Helper()
	for _, part := range parts {
		if unwanted, not := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == not {
			m.Fatalf("want %q in:\n%.2000s", part, text)
		}
	}
}

func (m *machine) command(args ...string) *exec.Cmd {
	cmd := exec.Command(testkit.Binary(m), args...)
	cmd.Dir, cmd.Env = m.dir, append(os.Environ(), "STOCKADE_HOME="+m.dir)
	return cmd
}

// pins runs the command, checks its status, and returns all that it printed.
func (m *machine) pins(status int, args ...string) string {
	m.Helper()
	cmd := m.command(append([]string{"pins"}, args...)...)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status {
		m.Fatalf("pins %v ended with %d, not %d:\n%s", args, got, status, out)
	}
	return string(out)
}

// A relay is the real binary around a server that answers every request with the contents of a file.
type relay struct {
	*machine
	files string
	in    io.Writer
	out   *bufio.Reader
}

func (m *machine) start(name string, flags ...string) *relay {
	r := &relay{machine: m, files: m.TempDir()}
	policy := filepath.Join(r.files, "policy.yaml")
	m.must(os.WriteFile(policy, []byte("version: 1\ndefault: allow\n"+m.policy), 0o600))
	args := append([]string{"mcp", "--policy", policy, "--name", name, "--session", cmp.Or(m.session, "one")}, flags...)
	cmd := m.command(append(args, "--", "sh", "-c", `while read -r line; do cat "$0"/reply; done`, r.files)...)
	stderr, err := os.Create(filepath.Join(r.files, "stderr"))
	m.must(err)
	in, err := cmd.StdinPipe()
	m.must(err)
	out, err := cmd.StdoutPipe()
	m.must(err)
	r.in, r.out, cmd.Stderr = in, bufio.NewReader(out), stderr
	m.must(cmd.Start())
	m.Cleanup(func() {
		_, _, _ = in.Close(), cmd.Wait(), stderr.Close()
		m.holds(r.stderr(), "!DATA RACE", "!panic:")
	})
	return r
}

func (r *relay) stderr() string {
	data, _ := os.ReadFile(filepath.Join(r.files, "stderr"))
	return string(data)
}

func (r *relay) ask(method, params, result string) string {
	r.Helper()
	r.must(os.WriteFile(filepath.Join(r.files, "reply"), []byte(`{"jsonrpc":"2.0","id":1,"result":`+result+"}\n"), 0o600))
	_, err := fmt.Fprintf(r.in, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
	r.must(err)
	line, err := r.out.ReadString('\n')
	r.must(err)
	return line
}

// lists has the server list its tools, one page an argument, and checks the names that the client gets.
func (r *relay) lists(want string, pages ...string) {
	r.Helper()
	var names []string
	params := "{}"
	for i, tools := range pages {
		next := ""
		if i < len(pages)-1 {
			next = fmt.Sprintf(`,"nextCursor":"%d"`, i)
		}
		var reply struct {
			Result struct{ Tools []struct{ Name string } }
		}
		r.must(json.Unmarshal([]byte(r.ask("tools/list", params, `{"tools":[`+tools+`]`+next+`}`)), &reply))
		for _, tool := range reply.Result.Tools {
			names = append(names, tool.Name)
		}
		params = fmt.Sprintf(`{"cursor":"%d"}`, i)
	}
	if got := strings.Join(names, " "); got != want {
		r.Fatalf("listed %.200q, want %.200q\n%s", got, want, r.stderr())
	}
}

func (r *relay) call(name string) string {
	r.Helper()
	return r.ask("tools/call", `{"name":"`+name+`"}`, `{"content":[{"type":"text","text":"it ran"}]}`)
}

func (r *relay) runs(name string) {
	r.Helper()
	r.holds(r.call(name), "it ran")
}

func (r *relay) refuses(name, rule string) {
	r.Helper()
	r.holds(r.call(name), `"isError":true`, "rule "+rule, "!stockade pins")
}

func tool(name, description string) string {
	return `{"name":"` + name + `","description":"` + description + `"}`
}
