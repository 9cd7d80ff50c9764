//go:build unix

package proc

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var (
	// A terminal sends these to its whole foreground group, so the program has its own copy.
	keyboardSignals = []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTSTP, unix.SIGWINCH}
	otherSignals    = []os.Signal{unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2, unix.SIGCONT}
)

// An Exit is how a program ended.
type Exit struct{ status unix.WaitStatus }

// Status is the exit status, as a shell would report it.
func (e Exit) Status() int {
	if e.status.Signaled() {
		return 128 + int(e.status.Signal())
	}
	return e.status.ExitStatus()
}

// Repeat ends this process by the signal that ended the program, if one did and Go can die of it.
// A shell stops a script at an interrupt only if its command died that way.
func (e Exit) Repeat() {
	if s := e.status.Signal(); e.status.Signaled() && slices.Contains([]syscall.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGKILL}, s) {
		signal.Reset(s)
		_ = unix.Kill(os.Getpid(), s)
		time.Sleep(time.Second) // another thread may be the one to take it
	}
}

// Foreground runs a program in our place: on our standard streams, in our process group,
// and with the signals that are sent to us. Those signals no longer end this process.
func Foreground(cmd *exec.Cmd) (Exit, error) {
	signals := make(chan os.Signal, 16)
	for _, s := range slices.Concat(keyboardSignals, otherSignals) {
		if !signal.Ignored(s) { // under nohup, the program must inherit that
			signal.Notify(signals, s)
		}
	}
	// We stop only when the program does.
	signal.Notify(make(chan os.Signal, 1), unix.SIGTTIN, unix.SIGTTOU, unix.SIGPIPE)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return Exit{}, err
	}
	ended := make(chan struct{})
	defer close(ended)
	go func() {
		for {
			select {
			case <-ended:
				return
			case s := <-signals:
				if _, inFront := terminal(); !inFront || !slices.Contains(keyboardSignals, s) {
					_ = cmd.Process.Signal(s) // it may have just ended
				}
			}
		}
	}()
	for {
		var status unix.WaitStatus
		_, err := unix.Wait4(cmd.Process.Pid, &status, unix.WUNTRACED, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || !status.Stopped() {
			return Exit{status}, err
		}
		// The shell watches us, and takes the terminal back only if we stop too.
		if has, _ := terminal(); has {
			_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
		}
	}
}

// terminal reports whether we have a controlling terminal, and whether our group is in front on it.
func terminal() (has, inFront bool) {
	fd, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer unix.Close(fd) //nolint:errcheck // nothing was written
	front, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	return true, err == nil && front == syscall.Getpgrp()
}
