package filelock

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// farByte is the range that we lock. Windows keeps readers out of a locked
// range, so it lies beyond any data.
func farByte() *windows.Overlapped {
	return &windows.Overlapped{OffsetHigh: math.MaxInt32}
}

func tryLock(f *os.File) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, farByte())
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrBusy
	}
	return err
}

func unlock(f *os.File) error {
	return windows.UnlockFileEx(windows.Handle(f.Fd()), 0, 1, 0, farByte())
}
