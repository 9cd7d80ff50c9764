package mcp

import (
	"context"
	"io"
	"os/exec"
	"time"

	"stockade.example/stockade/internal/strictjson"
)

// How long each step of shutting down may take.
const (
	finishCalls = 5 * time.Second // for calls in flight when one side leaves
	exitAlone   = time.Second     // for the server to exit once its input has closed
	exitOnTerm  = time.Second     // for it to exit once asked to
	tellClient  = time.Second     // for the client to take our last errors
)

// A ServerError reports a server that ended before its client did, and badly.
type ServerError struct{ Why string }

func (e ServerError) Error() string { return e.Why }

// Stdio starts server, and relays between it and a client on in and out until
// either leaves or ctx ends. No process that server started outlives it.
func Stdio(ctx context.Context, config Config, server *exec.Cmd, in io.Reader, out io.Writer) error {
	child, err := startChild(server)
	if err != nil {
		return err
	}
	defer child.stdout.Close() //nolint:errcheck // read only
	c := newConversation(config)
	toClient, toServer := &stream{w: out}, &stream{w: child.stdin}
	clientLeft, clientDone := c.pumpClient(in, toServer, toClient)
	serverDone := c.pumpServer(child.stdout, toClient, toServer)

	serverEndedFirst := false
	select {
	case <-ctx.Done():
	case <-clientLeft:
		// The server may have stopped reading, so even this wait is bounded.
		waitFor(ctx, finishCalls, clientDone, child.Done())
		_ = child.stdin.Close()
		for range finishCalls / exitAlone {
			if waitFor(ctx, exitAlone, child.Done(), nil); !c.client.pending.awaited() {
				break
			}
		}
	case <-child.Done():
		serverEndedFirst = true
	case <-serverDone:
		serverEndedFirst = true
		waitFor(ctx, exitAlone/4, child.Done(), nil)
	}

	why, crashed := child.ending(serverEndedFirst)
	_ = child.stdin.Close()
	child.Stop(0, exitOnTerm)
	waitFor(ctx, finishCalls, serverDone, nil)
	told := make(chan struct{})
	go func() {
		defer close(told)
		toClient.send(c.serverGone(why).onward)
	}()
	waitFor(context.Background(), tellClient, told, nil)
	if crashed {
		return ServerError{why}
	}
	return nil
}

// pumpClient relays the client's frames. left is closed when its input ends,
// and done when the last frame has been passed on.
func (c *conversation) pumpClient(in io.Reader, toServer, toClient *stream) (left, done chan struct{}) {
	left, done = make(chan struct{}), make(chan struct{})
	// Reading ahead lets us see the client leave while the server is not reading.
	frames := make(chan frame, 4)
	go func() {
		defer close(left)
		defer close(frames)
		readFrames(in, c.MessageBytes, func(f frame) { frames <- f })
	}()
	go func() {
		defer close(done)
		var due <-chan time.Time
		for {
			select {
			case f, more := <-frames:
				if !more {
					return
				}
				toClient.send(c.relay(c.client, f, toServer))
			case <-due:
				out := c.tick()
				flatten(out.onward)
				toClient.send(out.back)
				toServer.send(out.onward)
				due = nil
			}
			if due == nil {
				due = c.nextTick()
			}
		}
	}()
	return left, done
}

// pumpServer relays the server's frames, and closes done after the last.
func (c *conversation) pumpServer(in io.Reader, toClient, toServer *stream) (done chan struct{}) {
	done = make(chan struct{})
	// Writing to a server that is itself blocked writing to us would deadlock.
	replies := make(chan []strictjson.Value, 256)
	go func() {
		for r := range replies {
			toServer.send(r)
		}
	}()
	go func() {
		defer close(done)
		defer close(replies)
		readFrames(in, c.MessageBytes, func(f frame) {
			if back := c.relay(c.server, f, toClient); back != nil {
				select {
				case replies <- back:
				default:
					c.report("dropped a refusal, because the server is not reading its input")
				}
			}
		})
	}()
	return done
}

// waitFor returns when a or b is closed, ctx ends or the time is up.
func waitFor(ctx context.Context, limit time.Duration, a, b <-chan struct{}) {
	select {
	case <-a:
	case <-b:
	case <-ctx.Done():
	case <-time.After(limit):
	}
}
