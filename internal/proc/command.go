// Package proc starts programs and ends them with everything they started.
package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
)

// Command finds the program argv[0] and prepares to run it. No shell
// interprets the arguments, even when the program is a Windows batch file.
func Command(argv []string) (*exec.Cmd, error) {
	if len(argv) == 0 || argv[0] == "" {
		return nil, errors.New("no command to run")
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return nil, lookupError(argv[0], err)
	}
	return command(path, argv)
}

func lookupError(name string, err error) error {
	if wrapped, ok := errors.AsType[*exec.Error](err); ok {
		err = wrapped.Err
	}
	missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)
	if errors.Is(err, fs.ErrNotExist) {
		err = fs.ErrNotExist
	}
	hint := "check that it is an executable file"
	switch {
	case errors.Is(err, exec.ErrDot):
		hint = "give its full path"
	case missing && strings.Contains(name, " "):
		hint = "check the path, and give the program and each argument as separate words"
	case missing:
		hint = "install it, or give its full path"
	}
	return fmt.Errorf("cannot run %q: %w; %s", name, err, hint)
}
