//go:build !linux

package seal

import (
	"io"
	"os/exec"
	"runtime"
)

func unsupported() error {
	fix := "run the bench in a Linux virtual machine"
	if runtime.GOOS == "windows" {
		fix = "run the bench under WSL 2 or in a Linux virtual machine"
	}
	return &Error{Platform, "a seal needs Linux's namespaces, and this is " + runtime.GOOS, fix}
}

// Command needs Linux.
func Command(*exec.Cmd) error { return unsupported() }

// Enter needs Linux.
func Enter(Config) error { return unsupported() }

// Check needs Linux.
func Check() error { return unsupported() }

// Confine needs Linux.
func Confine([]string) error { return unsupported() }

// Available says that a seal needs Linux.
func Available([]string) error { return unsupported() }

// Trial needs Linux.
func Trial(io.Writer, []string) error { return unsupported() }

// LandlockABI needs Linux.
func LandlockABI() (int, error) { return 0, unsupported() }

// HasSeccomp needs Linux.
func HasSeccomp() error { return unsupported() }

// EmptyMemory has no folder to return.
func EmptyMemory() string { return "" }
