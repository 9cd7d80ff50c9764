package serve

import (
	"errors"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// A stream is a TCP connection without ReadFrom, which would go around Write.
type stream interface {
	net.Conn
	CloseWrite() error
}

// A conn gives up on a client that stops reading, however long the reply has lasted.
type conn struct {
	stream
	owner *listener
	busy  atomic.Bool

	mu       sync.Mutex
	deadline time.Time // for writes, as the connection's user set it
}

func noteState(c net.Conn, state http.ConnState) {
	c.(*conn).busy.Store(state == http.StateActive || state == http.StateHijacked)
}

func (c *conn) Write(p []byte) (written int, _ error) {
	for {
		if err := c.arm(); err != nil {
			return written, err
		}
		n, err := c.stream.Write(p[written:])
		if written += n; n == 0 || !errors.Is(err, os.ErrDeadlineExceeded) {
			return written, err
		}
	}
}

// arm sets the nearer of the user's deadline and ours.
func (c *conn) arm() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := time.Now().Add(c.owner.options.StallTime)
	if !c.deadline.IsZero() && c.deadline.Before(t) {
		t = c.deadline
	}
	return c.stream.SetWriteDeadline(t)
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	c.mu.Lock()
	c.deadline = t
	c.mu.Unlock()
	return c.arm()
}

func (c *conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

func (c *conn) Close() error {
	c.owner.remove(c)
	return c.stream.Close()
}
