package proc

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// ParentGone returns a channel that is closed when the process that started
// this one has died. Cancelling ctx ends the watch and leaves the channel open.
func ParentGone(ctx context.Context) <-chan struct{} {
	gone := make(chan struct{})
	go func() {
		if awaitParent(ctx) {
			close(gone)
		}
	}()
	return gone
}

// awaitParent reports whether the parent died. One that we may not watch counts as alive.
func awaitParent(ctx context.Context) bool {
	parent, err := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(os.Getppid()))
	if err != nil {
		return errors.Is(err, windows.ERROR_INVALID_PARAMETER) // no such process
	}
	defer windows.CloseHandle(parent) //nolint:errcheck // the handle is valid
	if self := created(windows.CurrentProcess()); self != 0 && created(parent) > self {
		return true // a younger process has taken its id
	}
	for ctx.Err() == nil {
		event, err := windows.WaitForSingleObject(parent, 200)
		if event != uint32(windows.WAIT_TIMEOUT) {
			return err == nil
		}
	}
	return false
}

// created returns when a process started, or zero if that is unknown.
func created(process windows.Handle) int64 {
	var creation, unused windows.Filetime
	if windows.GetProcessTimes(process, &creation, &unused, &unused, &unused) != nil {
		return 0
	}
	return creation.Nanoseconds()
}
