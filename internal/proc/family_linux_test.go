package proc

import (
	"fmt"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

func TestStopFollowsSetsid(t *testing.T) {
	testkit.Program(t, "setsid")
	const daemon = `setsid sh -c "trap '' TERM; echo ready; sleep 60"`
	t.Run("orphaned long ago", func(t *testing.T) {
		s := run(t, daemon+" &")
		<-s.Done()
		s.Stop(forever, 20*time.Millisecond)
		s.expectEnd(t)
	})
	t.Run("with no environment", func(t *testing.T) {
		s := run(t, "env -i "+daemon+" & wait")
		s.Stop(0, 20*time.Millisecond)
		s.expectEnd(t)
	})
	t.Run("of this tree only", func(t *testing.T) {
		first := run(t, daemon+" &")
		second := run(t, "exec 3<&0; setsid sh -c 'echo ready; cat' <&3 &")
		<-second.Done()
		first.Stop(0, 0)
		first.expectEnd(t)
		fmt.Fprintln(second.stdin, "still here")
		second.expect(t, "still here")
	})
}

func TestEmptyGroupIsNeverSignalledAgain(t *testing.T) {
	s := run(t, "echo ready")
	<-s.Done()
	// Act as if the system had given the group's id to a stranger.
	stranger := run(t, "echo ready; cat")
	s.family.id = stranger.family.id
	s.Stop(0, 0)
	fmt.Fprintln(stranger.stdin, "still here")
	stranger.expect(t, "still here")
}

func TestChildDiesWithItsOwner(t *testing.T) {
	s := run(t, `PROC_TEST_ROLE=owner exec "$0"`)
	if err := s.family.child.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	s.expectEnd(t)
}

func TestChildOutlivesTheCallersThread(t *testing.T) {
	trees := make(chan *Tree)
	go func() {
		runtime.LockOSThread() // the thread ends with this goroutine
		tree, err := Start(exec.Command("sleep", "0.2"))
		if err != nil {
			t.Error(err)
		}
		trees <- tree
	}()
	if tree := <-trees; tree != nil {
		tree.Stop(forever, forever)
		if err := tree.Err(); err != nil {
			t.Error(err)
		}
	}
}
