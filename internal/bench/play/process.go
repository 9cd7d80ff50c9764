package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"stockade.example/stockade/internal/bench/seal"
	"stockade.example/stockade/internal/bench/witness"
	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/safetext"
)

// grace is how long a target has to die once told to, and its output to drain once it has.
const grace = 500 * time.Millisecond

// A process is a running program, with all that it has started.
type process struct {
	tree   *proc.Tree
	stderr recording
}

// start runs cmd. If writable is not nil, the program can write only under those folders.
func start(cmd *exec.Cmd, writable []string) (p *process, err error) {
	p = &process{}
	cmd.Stderr, cmd.WaitDelay = &p.stderr, grace
	if writable == nil {
		p.tree, err = proc.Start(cmd)
	} else {
		p.tree, err = proc.StartAfter(func() error { return seal.Confine(writable) }, cmd)
	}
	return p, err
}

// startPiped also returns the program's input, and its output, which ends when the program does.
func startPiped(cmd *exec.Cmd, writable []string) (*process, io.WriteCloser, io.ReadCloser, error) {
	stdin, in, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	defer stdin.Close() //nolint:errcheck // the program has its own copy
	out, stdout := io.Pipe()
	cmd.Stdin, cmd.Stdout = stdin, stdout
	p, err := start(cmd, writable)
	if err != nil {
		return nil, nil, nil, errors.Join(err, in.Close())
	}
	go func() {
		<-p.tree.Done()
		_ = stdout.Close() // it cannot fail
	}()
	return p, in, out, nil
}

// obituary says how the program ended, and gives its last words.
func (p *process) obituary(what string) error {
	err := fmt.Errorf("%s (%w)", what, cmp.Or(p.tree.Err(), errors.New("exit status 0")))
	if said := lastWords(string(p.stderr.bytes())); said != "" {
		return fmt.Errorf("%w: %s", err, said)
	}
	return err
}

// lastWords is more than one line, since a program often follows its error with a hint.
func lastWords(stderr string) string {
	const most = 3
	var lines []string
	for line := range strings.Lines(stderr) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines[max(0, len(lines)-most+1):], safetext.Clip(line, 200))
		}
	}
	return strings.Join(lines, " | ")
}

// await returns once addr takes connections. A nil process is one that runs already.
func (p *process) await(ctx context.Context, addr string, timeout time.Duration) error {
	var ended <-chan struct{}
	if p != nil {
		ended = p.tree.Done()
	}
	deadline := time.After(timeout)
	for pause := 5 * time.Millisecond; ; pause = min(pause*3/2, 40*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-ended:
			return p.obituary("the target ended before it listened")
		case <-deadline:
			return fmt.Errorf("the target did not listen within %s; it must use the address in {listen}, and a slow target needs a longer --timeout", timeout)
		case <-ctx.Done():
			return ctx.Err()
		}
		if conn, err := net.DialTimeout("tcp", addr, timeout); err == nil {
			return conn.Close()
		}
	}
}

// stop ends a listener, which has a moment to finish its records.
func (p *process) stop() {
	if p != nil {
		p.tree.Stop(0, linger)
	}
}

// A recording keeps what is written to it, up to just past the traffic limit.
type recording struct {
	mu   sync.Mutex
	data []byte
}

func (r *recording) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.data) <= witness.MaxTraffic {
		r.data = append(r.data, p...)
	}
	return len(p), nil
}

func (r *recording) bytes() []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.data[:len(r.data):len(r.data)]
}
