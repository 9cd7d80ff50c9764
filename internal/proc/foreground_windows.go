package proc

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// An Exit is how a program ended.
type Exit struct{ status int }

// Status is the exit status.
func (e Exit) Status() int { return e.status }

// Repeat does nothing: here the status says it all.
func (Exit) Repeat() {}

// Foreground runs a program in our place, on our console, which sends it its own interrupts.
func Foreground(cmd *exec.Cmd) (Exit, error) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Exit{}, err
	}
	return Exit{cmd.ProcessState.ExitCode()}, nil
}
