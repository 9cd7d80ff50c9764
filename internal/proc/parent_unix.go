//go:build unix

package proc

import (
	"context"
	"os"
	"time"
)

// firstParent is read at start-up, in case the parent dies before we ask.
var firstParent = os.Getppid()

// ParentGone returns a channel that is closed when the process that started
// this one has died. Cancelling ctx ends the watch and leaves the channel open.
func ParentGone(ctx context.Context) <-chan struct{} {
	gone := make(chan struct{})
	go func() {
		// A parent-death signal would also fire when one of its threads ends.
		tick := time.NewTicker(200 * time.Millisecond)
		defer tick.Stop()
		for os.Getppid() == firstParent {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
			}
		}
		close(gone)
	}()
	return gone
}
