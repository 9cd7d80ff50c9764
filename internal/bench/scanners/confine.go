package scanners

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"stockade.example/stockade/internal/bench/seal"
	"stockade.example/stockade/internal/proc"
)

// How Confine says that the seal failed, and not the scanner.
const (
	sealFailed  = 125
	sealFailure = "cannot seal the scanner: "
)

func (r *Runner) start(s *Scanner, argv []string, room room) (*exec.Cmd, error) {
	if !r.seals(s) {
		return proc.Command(argv)
	}
	cmd, err := proc.Command(slices.Concat(r.Confine, []string{string(room)}, argv))
	if err != nil {
		return nil, err
	}
	return cmd, seal.Command(cmd)
}

// Confine is the body of Runner.Confine. It runs argv in a seal, where it can
// write only under dir, and returns the status to exit with.
func Confine(ctx context.Context, dir string, argv []string) int {
	if err := seal.Enter(seal.Config{Dir: room(dir).path("tmp")}); err != nil {
		fmt.Fprintln(os.Stderr, sealFailure+err.Error())
		return sealFailed
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	var confinement error
	tree, err := proc.StartAfter(func() error {
		confinement = seal.Confine([]string{dir})
		return confinement
	}, cmd)
	if confinement != nil {
		fmt.Fprintln(os.Stderr, sealFailure+confinement.Error())
		return sealFailed
	} else if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 126 // as a shell would
	}
	select {
	case <-ctx.Done():
	case <-tree.Done():
	}
	tree.Stop(0, stopGrace/2)
	<-tree.Done()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}
