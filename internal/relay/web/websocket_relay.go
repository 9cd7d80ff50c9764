package web

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gobwas/ws"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/serve"
)

const (
	// linger is how long a peer has to answer a close frame.
	linger = 5 * time.Second
	// parting is how long it has to take ours when the proxy is ending.
	parting = 200 * time.Millisecond
)

// A socket is a WebSocket connection, from the client through to the upstream.
type socket struct {
	x                *exchange
	client, upstream peer
	trail            guard.Trail
	// cut drops both connections, and over says that it has.
	cut  context.CancelFunc
	over <-chan struct{}
}

// A peer is one end of a socket.
type peer struct {
	conn   io.WriteCloser
	reader messageReader

	writing sync.Mutex
	// closed means that it has been sent a close frame, which nothing may follow.
	closed atomic.Bool
}

func newSocket(x *exchange, client io.WriteCloser, fromClient io.Reader, upstream io.ReadWriteCloser, deflates bool) *socket {
	return &socket{
		x:        x,
		client:   peer{conn: client, reader: messageReader{in: fromClient, side: ws.StateServerSide, deflates: deflates, limit: x.limit}},
		upstream: peer{conn: upstream, reader: messageReader{in: bufio.NewReader(upstream), side: ws.StateClientSide, deflates: deflates, limit: x.limit}},
	}
}

// relay returns once both directions have ended.
func (s *socket) relay() {
	ctx, cut := context.WithCancel(context.Background())
	s.cut, s.over = cut, ctx.Done()
	defer cut()
	context.AfterFunc(ctx, func() { _, _ = s.upstream.conn.Close(), s.client.conn.Close() })
	defer context.AfterFunc(s.x.ending, func() {
		// A model's frames are not ours to come between.
		if !s.x.decision.Verbatim {
			defer time.AfterFunc(parting, cut).Stop()
			s.close(ws.StatusGoingAway, "Stockade is shutting down")
		}
		cut()
	})()
	outbound := func() { s.pump(&s.client, &s.upstream, s.x.uploads, s.judgeOutbound) }
	inbound := func() { s.pump(&s.upstream, &s.client, s.x.downloads, s.judgeInbound) }
	if s.x.decision.Verbatim {
		outbound, inbound = s.overhear, func() { _, _ = io.Copy(s.client.conn, s.upstream.reader.in); cut() }
	}
	done := make(chan struct{}, 2)
	for _, direction := range []func(){outbound, inbound} {
		go func() { direction(); done <- struct{}{} }()
	}
	<-done
	defer time.AfterFunc(linger, cut).Stop()
	<-done
}

// overhear passes the client's bytes on as they come, and shows the guard what it can of them, for the record.
func (s *socket) overhear() {
	defer s.cut()
	r := &s.client.reader
	r.in, r.grow = io.TeeReader(r.in, s.upstream.conn), func() error { return nil }
	for m, err := r.next(); err == nil; m, err = r.next() {
		_, _ = s.judgeOutbound(m)
	}
	r.partial = bytes.Buffer{}
	_, _ = io.Copy(io.Discard, r.in)
}

// pump carries one direction, up to its close frame.
func (s *socket) pump(from, to *peer, large turns, judge func(message) (message, error)) {
	turn := turn{socket: s, turns: large}
	defer turn.release()
	from.reader.grow = turn.take
	for {
		m, err := from.reader.next()
		last := m.op == ws.OpClose
		if err == nil && !to.closed.Load() {
			if m, err = judge(m); err == nil && s.send(to, m) != nil {
				return // what that peer last said may still be on its way
			}
		}
		if err != nil || !m.op.IsControl() {
			turn.release()
		}
		if err != nil {
			s.fail(from, err, last)
		}
		if err != nil || last {
			return
		}
	}
}

// fail ends the connection over something that a peer sent, or failed to.
func (s *socket) fail(from *peer, err error, hasClosed bool) {
	code := ws.StatusPolicyViolation
	refused, ok := errors.AsType[refusal](err)
	if v, violates := errors.AsType[violation](err); violates {
		fault := fmt.Errorf("WebSocket: %w", v.error)
		code, refused = v.code, refusal{s.x.decide(guard.Event{Kind: guard.Malformed, Session: serve.Session(s.x.r.Context()), Fault: fault})}
	} else if !ok {
		s.cut() // one peer has gone without a word, and the other should see just that
		return
	}
	defer time.AfterFunc(linger, s.cut).Stop()
	reason := fmt.Sprintf("Stockade: %s: %s", refused.Rule, refused.Reason)
	if refused.ReviewID != "" {
		reason = fmt.Sprintf("Stockade: %s: it waits for the user as request %s", refused.Rule, refused.ReviewID)
	}
	if s.close(code, reason); !hasClosed {
		from.reader.drain()
	}
}
