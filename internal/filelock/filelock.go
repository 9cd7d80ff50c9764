// Package filelock lets processes take turns at a file.
//
// A lock is advisory and exclusive. It belongs to the open file, so it does
// not order goroutines that share one, and it ends when its process does.
package filelock

import (
	"errors"
	"os"
	"time"
)

// ErrBusy means that the lock was held elsewhere for the whole wait.
var ErrBusy = errors.New("another process holds the lock, and may be suspended")

// Lock locks f, waiting at most for patience. It polls, because the system's
// own wait cannot be given up, and a suspended holder would hang everyone.
func Lock(f *os.File, patience time.Duration) error {
	err := tryLock(f)
	if errors.Is(err, ErrBusy) {
		deadline := time.Now().Add(patience)
		for pause := 20 * time.Microsecond; errors.Is(err, ErrBusy) && time.Now().Before(deadline); {
			time.Sleep(pause)
			pause = min(2*pause, time.Millisecond)
			err = tryLock(f)
		}
	}
	return pathError("lock", f, err)
}

// Unlock releases the lock on f. Closing f does so too.
func Unlock(f *os.File) error {
	return pathError("unlock", f, unlock(f))
}

func pathError(op string, f *os.File, err error) error {
	if err == nil {
		return nil
	}
	return &os.PathError{Op: op, Path: f.Name(), Err: err}
}
