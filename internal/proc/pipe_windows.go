package proc

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// IsBrokenPipe reports whether a write failed because its reader has gone.
func IsBrokenPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}

// AwaitNoReader returns false: on Windows only a write tells that a reader has gone.
func AwaitNoReader(*os.File) bool { return false }
