//go:build unix

package agents

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

func TestStreamsAndStatusAreTheAgents(t *testing.T) {
	s := newSite(t, "")
	var out, said strings.Builder
	cmd := s.agent("cat; echo aside >&2; exit 7")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("typed"), &out, &said
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 7 || out.String() != "typed" || said.String() != "aside\n" {
		t.Errorf("%v, with %q and %q", err, &out, &said)
	}
	for script, want := range map[string]string{"kill -TERM $$": "signal: terminated", "kill -INT $$": "signal: interrupt", "kill -ALRM $$": "exit status 142"} {
		if err := s.agent(script).Run(); fmt.Sprint(err) != want {
			t.Errorf("%s: %v, want %s", script, err, want)
		}
	}
}

// start starts an agent, and waits for it to say "ready".
func (s *site) start(cmd *exec.Cmd) *transcript {
	out := new(transcript)
	cmd.Stdout, cmd.Stderr = out, out
	must(s.t, cmd.Start())
	out.await(s.t, "ready")
	return out
}

func TestSignalsReachTheAgentAndTheProxyOutlivesThem(t *testing.T) {
	s := newSite(t, "")
	cmd := s.agent(`trap 'echo hup' HUP; trap 'echo int' INT; trap '$SELF post ` + s.url("site.test") + `/echo goodbye; exit 3' TERM
		echo ready; for i in $(seq 600); do sleep 0.1; done`)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the tester's terminal
	out := s.start(cmd)
	for i, signal := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM} {
		must(t, cmd.Process.Signal(signal))
		out.await(t, []string{"hup", "int", "got goodbye"}[i])
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 3 {
		t.Error(err)
	}
}

func TestTheNextRunRemovesTheNoteOfOneThatWasKilled(t *testing.T) {
	s := newSite(t, "")
	count := func() int { return len(got(os.ReadDir(filepath.Join(s.state, "agent-runs")))) }
	cmd := s.agent("echo ready; cat")
	in := got(cmd.StdinPipe())
	s.start(cmd)
	if s.run("true"); count() != 1 {
		t.Fatal("a live run lost its note")
	}
	must(t, cmd.Process.Kill())
	must(t, in.Close())
	_ = cmd.Wait()
	if s.run("true"); count() != 0 {
		t.Error("the note is still there")
	}
}

func TestRunsProxyNeedsItsToken(t *testing.T) {
	s := newSite(t, "")
	testkit.Program(t, "curl")
	contains(t, s.run(`curl -s -w '%{http_connect}' -x "${HTTPS_PROXY#*@}" $SITE/echo || true`), "407")
}

func TestUsersRootsServeInspectedAndExemptHosts(t *testing.T) {
	s := newSite(t, "")
	run := func() string {
		return s.output(s.command(testkit.Binary(t), "run", "--policy", s.policy, "--dns", s.dns, "sh", "-c",
			"$SELF post "+s.url("site.test")+"/echo opened; $SELF post "+s.url("pinned.test")+"/echo $LEAKED; true"))
	}
	if out := run(); strings.Count(out, "unknown authority") < 2 || !strings.Contains(out, "--upstream-ca") || s.arrived.String() != "" {
		t.Errorf("with a root that nobody trusts:\n%s", out)
	}
	s.env = append(s.env, "NODE_EXTRA_CA_CERTS="+s.root, "PIP_CERT=/nonexistent")
	contains(t, run(), "got opened", "got "+leaked, "warning: $PIP_CERT")
}

func TestInheritedProxyBecomesTheUpstream(t *testing.T) {
	s := newSite(t, "")
	outer := *s
	outer.state = t.TempDir()
	outer.env = append(slices.Clone(s.env), "STOCKADE_HOME="+outer.state, "STOCKADE_TOKEN=office")
	office := outer.proxy()
	s.env = append(s.env, "HTTPS_PROXY=http://me:office@"+office.address, "NO_PROXY=near.test", "SSL_CERT_FILE="+office.root)
	out := s.run(fmt.Sprintf(`$SELF post %s/echo far; $SELF post %s/echo near; $SELF post %[2]s/echo $LEAKED; env`, s.url("far.test"), s.url("near.test")))
	contains(t, out, "got far", "got near", "secret.github", "warning: NO_PROXY is cleared")
	if log := outer.audit(); !strings.Contains(log, "far.test") || strings.Contains(log, "near.test") || strings.Contains(out, "office@") {
		t.Errorf("the outer proxy saw:\n%s\nand the agent said:\n%s", log, out)
	}
}
