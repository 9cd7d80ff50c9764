package durability

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A guard is a running "stockade mcp", whose client is the test.
type guard struct {
	t      *testing.T
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *json.Decoder
	lastID int
}

func (s site) guard(flags ...string) *guard {
	args := append(append([]string{"mcp", "--policy", s.policy, "--name", "tools"}, flags...), "--", os.Args[0], "serve")
	return s.start(s.command(args...))
}

func (s site) start(cmd *exec.Cmd) *guard {
	in, err := cmd.StdinPipe()
	must(s.t, err)
	out, err := cmd.StdoutPipe()
	must(s.t, err)
	var said strings.Builder
	cmd.Stderr = &said
	must(s.t, cmd.Start())
	g := &guard{t: s.t, cmd: cmd, in: in, out: json.NewDecoder(out)}
	s.t.Cleanup(func() {
		if g.end(); cmd.ProcessState.ExitCode() > 0 && s.t.Failed() || strings.Contains(said.String(), "DATA RACE") {
			s.t.Errorf("a guard ended with %v:\n%s", cmd.ProcessState, &said)
		}
	})
	return g
}

func (g *guard) end() {
	_ = g.in.Close()
	_ = g.cmd.Wait()
}

type answer struct {
	text    string
	refused bool
}

// try fails only if the guard has gone, or does not answer as a tool does.
func (g *guard) try(c call) (answer, error) {
	g.lastID++
	params, _ := json.Marshal(c)
	if _, err := fmt.Fprintf(g.in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`+"\n", g.lastID, params); err != nil {
		return answer{}, err
	}
	var reply struct {
		Result struct {
			Content []struct{ Text string }
			IsError bool
		}
		Error json.RawMessage
	}
	if err := g.out.Decode(&reply); err != nil {
		return answer{}, err
	}
	if len(reply.Result.Content) == 0 {
		return answer{}, fmt.Errorf("no result: %s", reply.Error)
	}
	return answer{reply.Result.Content[0].Text, reply.Result.IsError}, nil
}

// passes and isRefused may be called from any goroutine.
func (g *guard) passes(c call) string {
	g.t.Helper()
	a, err := g.try(c)
	if err != nil || a.refused {
		g.t.Errorf("%v did not pass: %v %s", c, err, a.text)
	}
	return a.text
}

func (g *guard) isRefused(c call, saying ...string) string {
	g.t.Helper()
	a, err := g.try(c)
	for _, want := range saying {
		if err != nil || !a.refused || !strings.Contains(a.text, want) {
			g.t.Errorf("%v was not refused with %q: %v %s", c, want, err, a.text)
		}
	}
	return a.text
}
