package mcp

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

const (
	// A message up to smallMessage needs no room, so large ones cannot hold it up.
	smallMessage = 64 << 10
	roomBytes    = 64 << 20
	roomPatience = 30 * time.Second
)

var errNoRoom = errors.New("too many large messages are in flight at once; try again, or send fewer at a time")

// A room bounds the bytes of the large messages that are going one way.
type room struct {
	mu   sync.Mutex
	used int
	// over is the one claim that may pass the bound. Without it, half-read messages could wait on each other for ever.
	over *claim
	// excess is what over has read and used does not count.
	excess int
	// freed is closed when room is given back. It is nil while nobody waits.
	freed chan struct{}
}

// A claim reads one message after another, and waits for room as each grows.
type claim struct {
	io.ReadCloser
	room *room
	ctx  context.Context
	read int
	held int // under room.mu
}

func (r *room) claim(ctx context.Context, body io.ReadCloser) *claim {
	return &claim{ReadCloser: body, room: r, ctx: ctx}
}

func (c *claim) Read(b []byte) (int, error) {
	if c.read > smallMessage {
		if err := c.await(); err != nil {
			return 0, err
		}
	}
	n, err := c.ReadCloser.Read(b[:min(len(b), smallMessage)])
	c.read += n
	return n, err
}

func (c *claim) await() error {
	freed := c.take()
	if freed == nil {
		return nil
	}
	for patience := time.After(roomPatience); freed != nil; freed = c.take() {
		select {
		case <-freed:
		case <-patience:
			return errNoRoom
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	}
	return nil
}

// take makes the claim cover what has been read, or else returns what to wait for.
func (c *claim) take() <-chan struct{} {
	r := c.room
	r.mu.Lock()
	defer r.mu.Unlock()
	switch more := c.read - c.held; {
	case r.over == c:
		r.excess = more
	case r.used+more <= roomBytes:
		r.used, c.held = r.used+more, c.read
	case r.over == nil:
		r.over, r.excess = c, more
	default:
		if r.freed == nil {
			r.freed = make(chan struct{})
		}
		return r.freed
	}
	return nil
}

// release says that what has been read is no longer in memory.
func (c *claim) release() {
	large := c.read > smallMessage
	if c.read = 0; !large {
		return
	}
	r := c.room
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.used, c.held = r.used-c.held, 0; r.over == c {
		r.over = nil
	}
	// A call may last for hours, and must not keep the one way out of a deadlock once it fits.
	if r.over != nil && r.used+r.excess <= roomBytes {
		r.used += r.excess
		r.over.held += r.excess
		r.over = nil
	}
	if r.freed != nil {
		close(r.freed)
		r.freed = nil
	}
}
