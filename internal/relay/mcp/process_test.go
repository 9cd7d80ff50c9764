//go:build unix

package mcp_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

// stubborn never reads, ignores SIGTERM and has a child that does the same.
const stubborn = `trap '' TERM; sleep 300 & echo ready >&3; wait`

// treeEnds waits for every process that holds the server's pipe to let go of it.
func (r *rig) treeEnds() {
	r.server.t.Helper()
	select {
	case line, ok := <-r.server.lines:
		if ok {
			r.server.t.Fatalf("unexpected %q", line)
		}
	case <-time.After(patience):
		r.server.t.Fatal("the server's processes are still running")
	}
}

func TestServerTreeEndsWhenTheClientLeaves(t *testing.T) {
	r := startWith(t, allowAll, stubborn)
	r.server.next()
	r.client.send(call("1", "ok", `{"fills the pipe":"`+strings.Repeat("a ", 200_000)+`"}`))
	must(t, r.client.w.Close())
	r.client.gets(`"id":1,"error"`, "stopped before it answered")
	r.treeEnds()
	must(t, r.cmd.Wait())
}

func TestServerTreeEndsOnASignal(t *testing.T) {
	r := startWith(t, allowAll, stubborn)
	r.server.next()
	must(t, r.cmd.Process.Signal(syscall.SIGTERM))
	r.treeEnds()
}

func TestServerTreeEndsWhenTheClientDiesAndItsPipeStaysOpen(t *testing.T) {
	t.Parallel()
	r := &rig{}
	var in, out *os.File
	r.server, in, out = newEnd(t)
	client := exec.Command("sh", "-c", `"$0" mcp -- sh -c "$1" <&4 & wait`, testkit.Binary(t), stubborn)
	client.ExtraFiles = []*os.File{out, in}
	must(t, client.Start())
	must(t, out.Close())
	r.server.next()
	must(t, client.Process.Kill())
	_ = client.Wait()
	r.treeEnds()
}

func TestLastCallIsAnsweredAfterTheClientClosesItsInput(t *testing.T) {
	r := startWith(t, allowAll, `cat >/dev/null; echo '`+result("1", "{}")+`'`)
	r.client.send(call("1", "ok", "{}"))
	must(t, r.client.w.Close())
	r.client.gets(result("1", "{}"))
	must(t, r.cmd.Wait())
}

func TestServerDeathFailsPendingCalls(t *testing.T) {
	r := startWith(t, allowAll, `sleep 300 & read a; read b; exit 3`)
	r.client.send(call("1", "ok", "{}"))
	r.client.send(call(`"b"`, "ok", "{}"))
	r.client.gets(`"id":1,"error"`, "exit status 3")
	r.client.gets(`"id":"b","error"`, "exit status 3")
	r.treeEnds()
	if _ = r.cmd.Wait(); r.cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("exit status %d, want 1", r.cmd.ProcessState.ExitCode())
	}
}
