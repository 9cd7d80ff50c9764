//go:build unix

package proc

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// IsBrokenPipe reports whether a write failed because its reader has gone.
func IsBrokenPipe(err error) bool { return errors.Is(err, unix.EPIPE) }

// AwaitNoReader returns true once the reader of f has gone, without writing
// to it. If the system cannot tell, it returns false or never returns.
func AwaitNoReader(f *os.File) bool {
	// Errors and hang-ups are reported without being asked for.
	watched := []unix.PollFd{{Fd: int32(f.Fd())}}
	for {
		if _, err := unix.Poll(watched, -1); !errors.Is(err, unix.EINTR) {
			return err == nil && watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
		}
	}
}
