package agents

import (
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// onTerminal starts a command on a terminal of its own.
func onTerminal(t *testing.T, cmd *exec.Cmd) (keyboard io.Writer, screen *transcript) {
	master := testkit.OnTerminal(t, cmd)
	screen = new(transcript)
	go io.Copy(screen, master) //nolint:errcheck // it ends with the terminal
	return master, screen
}

func TestTheTerminalIsTheAgents(t *testing.T) {
	s := newSite(t, "")
	cmd := s.agent(`test -t 0; test -t 1; test -t 2; $SELF post ` + s.url("site.test") + `/echo $LEAKED >/dev/null; exec $SELF interrupts`)
	keyboard, screen := onTerminal(t, cmd)
	screen.await(t, "ready")
	fmt.Fprint(keyboard, "\x03")
	must(t, cmd.Wait())
	screen.await(t, "stockade: deny: secret.github")
	// Many agents quit at a second interrupt.
	if before, _, _ := strings.Cut(screen.String(), "stockade:"); !strings.Contains(before, "interrupts: 1") {
		t.Errorf("the screen shows:\n%s", screen)
	}
}

func TestSuspendAndResumeInAShell(t *testing.T) {
	s := newSite(t, "")
	s.write("agent.sh", "echo ready; read line; kill -STOP $$; $SELF post "+s.url("site.test")+"/echo $line; exit 5")
	shell := s.command(testkit.Program(t, "bash"), "--norc", "-i")
	keyboard, screen := onTerminal(t, shell)
	stopped := func(times int) {
		eventually(t, "the job stopped", func() bool { return strings.Count(screen.String(), "Stopped") == times })
	}
	fmt.Fprintln(keyboard, strings.Join(s.stockade("run", "sh", "agent.sh").Args, " "))
	screen.await(t, "ready")
	fmt.Fprint(keyboard, "\x1a")
	stopped(1)
	fmt.Fprint(keyboard, "fg\nresumed\n")
	stopped(2) // this time by the agent's own doing
	fmt.Fprintln(keyboard, "fg; exit $?")
	screen.await(t, "got resumed")
	if err := shell.Wait(); shell.ProcessState.ExitCode() != 5 {
		t.Errorf("%v\n%s", err, screen)
	}
}
