package proc

import (
	"fmt"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// killWait bounds the wait for processes that a kill does not end, such as
// one stuck in the kernel or one that became another user's.
const killWait = 5 * time.Second

// A Tree is a running program and its descendants. Its methods may be called
// concurrently.
type Tree struct {
	family *family
	done   chan struct{}
	err    error // set before done is closed
	stop   sync.Once
}

// Start starts cmd and waits for it in the background, so the caller must not
// call cmd.Wait or use cmd.StdoutPipe and its kin: pass files from os.Pipe.
// The caller must call Stop, even if the program exits by itself.
//
// If this process is killed first, Windows ends the whole tree and Linux ends
// the direct child. On Linux, Start adds one STOCKADE_TREE_ variable to the
// environment, by which Stop knows descendants that were orphaned.
func Start(cmd *exec.Cmd) (*Tree, error) {
	return start(cmd, func() error { return nil }, onBorrowedThread)
}

// StartAfter is Start, but first runs prepare on the thread that will fork, so
// that the child inherits what prepare did to it. That thread is never the
// main one, runs no other goroutine afterwards, and ends when the child does.
func StartAfter(prepare func() error, cmd *exec.Cmd) (*Tree, error) {
	return start(cmd, prepare, onSpareThread)
}

func start(cmd *exec.Cmd, prepare func() error, onThread func(func())) (*Tree, error) {
	t := &Tree{done: make(chan struct{})}
	started := make(chan error)
	// Linux sends the parent-death signal when the thread that forked
	// ends, so no other goroutine may get this thread and end it.
	go onThread(func() {
		err := prepare()
		if err == nil {
			t.family, err = startFamily(cmd)
		}
		started <- err
		if err != nil {
			return
		}
		t.err = cmd.Wait()
		t.family.reaped()
		close(t.done)
	})
	if err := <-started; err != nil {
		return nil, fmt.Errorf("cannot start %q: %w", cmd.Path, err)
	}
	return t, nil
}

func onBorrowedThread(f func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	f()
}

// onSpareThread runs f on a thread that it leaves locked, which Go then ends.
func onSpareThread(f func()) {
	runtime.LockOSThread()
	if !onMainThread() {
		f()
		return
	}
	// The main thread cannot end, and stands for the whole process in /proc
	// and for signals. While we hold it, another goroutine cannot get it.
	defer runtime.UnlockOSThread()
	moved := make(chan struct{})
	go onSpareThread(func() {
		close(moved)
		f()
	})
	<-moved
}

// Done is closed once the direct child has exited and is reaped.
func (t *Tree) Done() <-chan struct{} { return t.done }

// Err returns what cmd.Wait returned, or nil while the child runs.
func (t *Tree) Err() error {
	if !t.exited() {
		return nil
	}
	return t.err
}

// Stop waits up to patience for the child to exit by itself, asks what is left
// of the tree to terminate, waits up to grace, and kills the rest. It returns
// as soon as nothing is left. Later calls only wait for the first to finish.
//
// Windows has no request to terminate, so the tree is killed at that step.
// Only Linux and Windows follow descendants out of the process group.
func (t *Tree) Stop(patience, grace time.Duration) {
	t.stop.Do(func() {
		defer t.family.release()
		if patience > 0 && !t.exited() {
			t.family.remember()
			select {
			case <-t.done:
			case <-time.After(patience):
			}
		}
		if t.gone() {
			return
		}
		t.family.terminate()
		if t.poll(grace, t.gone) {
			return
		}
		// Kill in every round: a process may fork while it is being killed.
		t.poll(killWait, func() bool {
			t.family.kill()
			return t.gone()
		})
	})
}

func (t *Tree) exited() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

func (t *Tree) gone() bool { return t.exited() && !t.family.alive() }

// poll reports whether finished became true within limit.
func (t *Tree) poll(limit time.Duration, finished func() bool) bool {
	deadline := time.After(limit)
	exit := t.done
	for pause := time.Millisecond; !finished(); pause = min(2*pause, 50*time.Millisecond) {
		select {
		case <-exit:
			exit = nil
		case <-time.After(pause):
		case <-deadline:
			return false
		}
	}
	return true
}
