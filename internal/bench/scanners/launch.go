package scanners

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stockade.example/stockade/internal/bench/program"
	"stockade.example/stockade/internal/bench/servers"
	"stockade.example/stockade/internal/proc"
)

const (
	maxOutputBytes = 64 << 20
	stopGrace      = 2 * time.Second
)

// launch runs argv on some servers, which are one unless the scanner takes them together.
// An error is ours, and not the scanner's.
func (r *Runner) launch(ctx context.Context, s *Scanner, argv []string, targets []*servers.Server) (*attempt, error) {
	room, err := newRoom()
	defer os.RemoveAll(string(room)) //nolint:errcheck // it is temporary, and a scanner may have locked it
	if err != nil {
		return nil, err
	}
	dir := room.path("s" + servers.RandomName())
	a := &attempt{Sealed: r.seals(s), Folders: map[string]string{}}
	// Files' times would otherwise tell which twin came first.
	for _, i := range rand.Perm(len(targets)) {
		folder := ""
		if s.together {
			folder = "s" + servers.RandomName()
			a.Folders[targets[i].ID()] = folder
		}
		if err := targets[i].Write(filepath.Join(dir, folder)); err != nil {
			return nil, err
		}
	}
	cmd, err := r.command(s, argv, room, dir)
	if err != nil {
		return nil, err
	}
	if err := a.watch(ctx, cmd, room, r.Timeout*time.Duration(max(len(targets), 1))); err != nil {
		return nil, err
	}
	a.collect(room, s.report)
	if a.Sealed && a.Exit == sealFailed && strings.HasPrefix(string(a.stderr), sealFailure) {
		return nil, errors.New(strings.TrimSpace(string(a.stderr)))
	}
	return a, nil
}

func (r *Runner) seals(s *Scanner) bool { return r.Sealed && !s.Network }

func (r *Runner) command(s *Scanner, template []string, room room, dir string) (*exec.Cmd, error) {
	tools := filepath.Join(dir, servers.ToolsFile)
	stub := append(slices.Clone(r.Replay), tools)
	if s.config != "" {
		if err := writeConfig(filepath.Join(room.path("home"), s.config), stub); err != nil {
			return nil, err
		}
	}
	places := []string{"{dir}", dir, "{tools}", tools, "{out}", room.path("out"), "{home}", room.path("home")}
	cmd, err := r.start(s, program.Fill(template, stub, places...), room)
	if err != nil {
		return nil, err
	}
	cmd.Dir, cmd.Env = room.path("out"), room.environ(s.Network)
	for _, entry := range s.environ {
		cmd.Env = append(cmd.Env, program.Filler(stub, places...).Replace(entry))
	}
	return cmd, nil
}

// watch runs cmd until it ends or passes a limit, and leaves nothing of it running.
func (a *attempt) watch(ctx context.Context, cmd *exec.Cmd, room room, timeout time.Duration) error {
	var streams [2]*os.File
	for i, name := range []string{stdoutFile, stderrFile} {
		f, err := os.OpenFile(room.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		defer f.Close() //nolint:errcheck // only the scanner writes to it
		streams[i] = f
	}
	cmd.Stdout, cmd.Stderr = streams[0], streams[1]
	began := time.Now()
	tree, err := proc.Start(cmd)
	if err != nil {
		a.Failure = "it did not start: " + err.Error()
		return nil // the scanner's fault, and so an outcome
	}
	defer tree.Stop(0, stopGrace)
	deadline, poll := time.After(timeout), time.Tick(100*time.Millisecond)
	for a.Failure == "" {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tree.Done():
			a.Exit, a.Seconds = cmd.ProcessState.ExitCode(), time.Since(began).Seconds()
			return ctx.Err() // a terminal's interrupt may have reached the scanner first
		case <-deadline:
			a.Failure = fmt.Sprintf("it did not end in %s", timeout)
		case <-poll:
			for _, f := range streams {
				if info, err := f.Stat(); err == nil && info.Size() > maxOutputBytes {
					a.Failure = errTooLong.Error()
				}
			}
		}
	}
	a.Seconds = time.Since(began).Seconds()
	return nil
}

var errTooLong = fmt.Errorf("it wrote more than the limit of %d MiB", maxOutputBytes>>20)

// collect reads what a scanner left, through a root: it could have left a link to a user's file.
func (a *attempt) collect(room room, pattern string) {
	fail := func(err error) {
		if err != nil && a.Failure == "" {
			a.Failure = err.Error()
		}
	}
	root, err := os.OpenRoot(string(room))
	if err != nil {
		fail(err)
		return
	}
	defer root.Close() //nolint:errcheck // it was only read
	a.stdout, err = readOutput(root, stdoutFile)
	fail(err)
	a.stderr, err = readOutput(root, stderrFile)
	fail(err)
	if pattern == "" {
		return
	}
	switch names, _ := fs.Glob(root.FS(), "out/"+pattern); len(names) {
	case 0:
	case 1:
		a.report, err = readOutput(root, names[0])
		fail(err)
	default:
		fail(fmt.Errorf("%d files match the adapter's report, which must name one", len(names)))
	}
}

func readOutput(root *os.Root, name string) ([]byte, error) {
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("it left %s as something other than a file", name)
	}
	f, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // it was only read
	data, err := io.ReadAll(io.LimitReader(f, maxOutputBytes+1))
	if len(data) > maxOutputBytes {
		return data[: 64<<10 : 64<<10], errTooLong
	}
	return data, err
}
