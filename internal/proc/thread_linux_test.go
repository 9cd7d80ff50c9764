package proc

import (
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestStartAfterPreparesOnlyTheForkingThread(t *testing.T) {
	// A thread's timer slack is its own, and its children inherit it.
	const slack = 123457
	for range 20 {
		var out strings.Builder
		cmd := exec.Command("cat", "/proc/self/timerslack_ns")
		cmd.Stdout = &out
		tree, err := StartAfter(func() error {
			if syscall.Gettid() == syscall.Getpid() {
				return errors.New("this is the main thread")
			}
			if now, _ := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0); now == slack {
				return errors.New("this thread was prepared before")
			}
			return unix.Prctl(unix.PR_SET_TIMERSLACK, slack, 0, 0, 0)
		}, cmd)
		if err != nil {
			t.Fatal(err)
		}
		tree.Stop(forever, forever)
		if out.String() != "123457\n" {
			t.Fatalf("the child's slack is %q", &out)
		}
	}
}

func TestStartAfterStartsNothingUnprepared(t *testing.T) {
	cause := errors.New("cause")
	cmd := exec.Command("true")
	if _, err := StartAfter(func() error { return cause }, cmd); !errors.Is(err, cause) || cmd.Process != nil {
		t.Errorf("got %v and process %v", err, cmd.Process)
	}
}
