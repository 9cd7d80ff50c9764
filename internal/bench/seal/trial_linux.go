package seal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/safetext"
)

const trialLimit = 30 * time.Second

// Available finds out whether this machine can make a seal, by running in one
// a command that calls Trial. If the machine is at fault, the error is an *Error.
func Available(trial []string) error {
	if len(trial) == 0 {
		return errors.New("no command to try the seal with")
	}
	if _, err := exec.LookPath(trial[0]); err != nil {
		return fmt.Errorf("cannot try the seal: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), trialLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := trialCommand(ctx, trial, namespaces)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return missingNamespace(ctx, trial, err)
	}
	err := cmd.Wait()
	var result trialResult
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("the trial of the seal did not end in %s", trialLimit)
	case err != nil:
		return fmt.Errorf("the trial of the seal failed (%w): %s", err, safetext.Clip(strings.TrimSpace(stderr.String()), 500))
	case json.Unmarshal(stdout.Bytes(), &result) != nil || !result.Sealed && result.Missing == nil:
		return fmt.Errorf("%s did not report on the seal", trial[0])
	case result.Missing != nil:
		return result.Missing
	}
	return nil
}

type trialResult struct {
	Sealed  bool
	Missing *Error
}

func trialCommand(ctx context.Context, trial []string, flags uintptr) *exec.Cmd {
	cmd := exec.CommandContext(ctx, trial[0], trial[1:]...)
	cmd.WaitDelay = time.Second
	_ = Command(cmd) // it cannot fail on Linux
	cmd.SysProcAttr.Cloneflags = flags
	return cmd
}

// missingNamespace asks for fewer namespaces, to learn which one was refused.
// A trial that does start finds itself unsealed, and does nothing.
func missingNamespace(ctx context.Context, trial []string, all error) error {
	start := func(flags uintptr) error {
		cmd := trialCommand(ctx, trial, flags)
		err := cmd.Start()
		if err == nil {
			_ = cmd.Wait()
		}
		return err
	}
	if err := start(unix.CLONE_NEWUSER); err != nil {
		if os.Geteuid() == 0 && errors.Is(err, unix.EACCES) {
			return &Error{UserNamespaces, "cannot run " + trial[0] + " in a seal, where root has no right to other users' files", "run it as its owner"}
		}
		return failure(UserNamespaces, "cannot make a user namespace", bare(err))
	}
	if err := start(unix.CLONE_NEWUSER | unix.CLONE_NEWNET); err != nil {
		return failure(NetworkNamespace, "cannot make a network namespace", bare(err))
	}
	return failure(Mounts, "cannot make mount and IPC namespaces", bare(all))
}

// bare drops "fork/exec PATH", which would blame the program.
func bare(err error) error {
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	return err
}

// Trial is the body of the command that Available runs. It enters a seal, runs
// child confined, and tells Available through stdout what the machine lacks.
func Trial(stdout io.Writer, child []string) error {
	err := try(child)
	missing, ok := errors.AsType[*Error](err)
	if err != nil && !ok {
		return err
	}
	return json.NewEncoder(stdout).Encode(trialResult{err == nil, missing})
}

func try(child []string) error {
	dir, err := os.MkdirTemp("", "stockade-seal-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is empty
	if err := Enter(Config{Dir: dir, Roots: []byte{}}); err != nil {
		return err
	}
	cmd, err := proc.Command(child)
	if err != nil {
		return err
	}
	tree, err := proc.StartAfter(func() error { return Confine([]string{dir}) }, cmd)
	if err != nil {
		return err
	}
	tree.Stop(trialLimit, 0)
	if err := tree.Err(); err != nil {
		return fmt.Errorf("a confined program failed: %w", err)
	}
	return nil
}
