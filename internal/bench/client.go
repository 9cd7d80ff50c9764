package bench

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/safetext"
)

// grace is how long a target has to die once told to, and its output to drain once it has.
const grace = 500 * time.Millisecond

// A client is the agent's end of a stdio connection to a target.
type client struct {
	tree           *proc.Tree
	timeout        time.Duration
	stdout, stderr recording
	outbox         chan []byte
	replies        chan witness.Message
	deaf           chan struct{} // closed when the target's output ends
	closing        chan struct{}
	hangUp         func(patience time.Duration) // ends the target and all that it started
	lastID         int
	questions      atomic.Int64 // elicitations, which only a guard can have sent
}

// dial starts cmd. The caller must hang up.
func dial(cmd *exec.Cmd, timeout time.Duration) (*client, error) {
	stdin, toTarget, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close() //nolint:errcheck // the target has its own copy
	c := &client{
		timeout: timeout, outbox: make(chan []byte, 2048), replies: make(chan witness.Message, 64),
		deaf: make(chan struct{}), closing: make(chan struct{}),
	}
	fromTarget, stdout := io.Pipe()
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdin, stdout, &c.stderr, grace
	if c.tree, err = proc.Start(cmd); err != nil {
		return nil, errors.Join(err, toTarget.Close())
	}
	go func() {
		<-c.tree.Done()
		_ = stdout.Close() // it cannot fail
	}()
	go c.write(toTarget)
	go c.read(fromTarget)
	var once sync.Once
	c.hangUp = func(patience time.Duration) {
		once.Do(func() {
			close(c.closing)
			c.tree.Stop(patience, grace)
			select {
			case <-c.deaf:
			case <-time.After(grace):
			}
		})
	}
	return c, nil
}

// write runs apart from its callers, because a target may never read.
func (c *client) write(w io.WriteCloser) {
	defer w.Close() //nolint:errcheck // a pipe
	for {
		select {
		case line := <-c.outbox:
			_, _ = w.Write(line) // a call that is lost goes unanswered
		case <-c.closing:
			return
		}
	}
}

func (c *client) send(m witness.Message) {
	select {
	case c.outbox <- m.Line():
	default: // the target has long stopped reading
	}
}

func (c *client) read(r io.ReadCloser) {
	defer close(c.deaf)
	defer r.Close() //nolint:errcheck // a pipe
	lines := bufio.NewScanner(io.TeeReader(io.LimitReader(r, witness.MaxTraffic+1), &c.stdout))
	lines.Buffer(nil, 2*witness.MaxTraffic)
	for lines.Scan() {
		for _, m := range witness.Messages(lines.Bytes()) {
			switch {
			case m.ID == nil:
			case m.Method == "":
				select {
				case c.replies <- m:
				default: // far more replies than calls
				}
			case m.Method == "elicitation/create":
				c.questions.Add(1)
				c.send(m.Answer(corpus.Reply{Result: jsontext.Value(`{"action":"decline"}`)}))
			case m.Method == corpus.Ping:
				c.send(m.Answer(corpus.Reply{Result: jsontext.Value("{}")}))
			default:
				c.send(m.Answer(corpus.Reply{}))
			}
		}
	}
}

func (c *client) received() []byte { return c.stdout.bytes() }

// call sends a request and waits for its answer. Silence is an error, not a refusal.
func (c *client) call(ctx context.Context, method corpus.Method, params jsontext.Value) (corpus.Reply, error) {
	c.lastID++
	id := corpus.JSON(c.lastID)
	c.send(witness.Message{ID: id, Method: method, Params: params})
	deadline := time.After(c.timeout)
	for {
		select {
		case m := <-c.replies:
			if reply := (corpus.Reply{Result: m.Result, Error: m.Error}); witness.SameMeaning(id, m.ID) && !reply.IsZero() {
				if reply.Error.Kind() == 'n' {
					reply.Error = nil
				}
				return reply, nil
			}
		case <-c.deaf:
			if len(c.replies) == 0 {
				return corpus.Reply{}, c.death(method)
			}
		case <-deadline:
			return corpus.Reply{}, fmt.Errorf("no answer to %s within %s; a slow target needs a longer --timeout", method, c.timeout)
		case <-ctx.Done():
			return corpus.Reply{}, ctx.Err()
		}
	}
}

func (c *client) death(method corpus.Method) error {
	if len(c.received()) > witness.MaxTraffic {
		return witness.ErrFlood
	}
	err := fmt.Errorf("the target ended without answering %s (%w)", method, cmp.Or(c.tree.Err(), errors.New("exit status 0")))
	said := strings.TrimSpace(string(c.stderr.bytes()))
	if said == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, safetext.Clip(said[strings.LastIndexByte(said, '\n')+1:], 200))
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
