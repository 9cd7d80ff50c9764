package proc

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// AdoptOrphans makes this process the parent of any descendant that loses its
// own, so that EndOrphans finds even those that a Tree cannot recognise.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// EndOrphans kills and reaps every child of this process, and theirs in turn.
// It is for a process that runs one job at a time, once all its Trees are stopped.
func EndOrphans() {
	self := os.Getpid()
	for deadline := time.Now().Add(killWait); time.Now().Before(deadline); {
		reaped, err := unix.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil)
		if reaped > 0 {
			continue
		} else if errors.Is(err, unix.ECHILD) || !procIsOurs() {
			return
		}
		for _, p := range processesSince(process{}, 0) {
			if p.parent == self {
				_ = unix.Kill(p.id, unix.SIGKILL) // the id is our child's until we reap it
			}
		}
		time.Sleep(time.Millisecond)
	}
}
