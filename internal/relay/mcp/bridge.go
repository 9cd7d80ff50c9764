package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
)

// A bridge is the HTTP client for a conversation whose own client speaks stdio.
type bridge struct {
	*conversation
	ctx      context.Context
	target   Target
	toClient *stream
	calls    sync.WaitGroup
	renewing sync.Mutex

	state     sync.Mutex
	sessionID string
	greeted   bool
	greeting  []byte                          // the client's initialize, for when the server forgets the session
	hangUps   map[*request]context.CancelFunc // of the stateless requests in flight
}

// Bridge relays between a client on in and out and a server at a URL, until the client leaves or ctx ends.
func Bridge(ctx context.Context, config HTTPConfig, t Target, in io.Reader, out io.Writer) {
	requests, cut := context.WithCancel(context.WithoutCancel(ctx))
	defer cut()
	c := newConversation(config.forTarget(t))
	c.MessageBytes, c.sign = config.MessageBytes(), nil
	b := &bridge{conversation: c, ctx: requests, target: t, toClient: &stream{w: out}, hangUps: map[*request]context.CancelFunc{}}
	left, done := c.pumpClient(in, &stream{w: b}, b.toClient)
	select {
	case <-ctx.Done():
	case <-left:
		answered := make(chan struct{})
		go func() { <-done; b.calls.Wait(); close(answered) }()
		waitFor(ctx, finishCalls, answered, nil)
	}
	gone := c.serverGone("the connection to the server was closed before it answered")
	cut()
	told := make(chan struct{})
	go func() {
		defer close(told)
		b.toClient.send(gone.onward)
		b.endSession()
	}()
	waitFor(context.Background(), tellClient, told, nil)
}

func (b *bridge) endSession() {
	if h := b.header(); h.Get(headerSession) != "" {
		ctx, cancel := context.WithTimeout(context.Background(), tellClient)
		defer cancel()
		if res, err := b.target.Transport.RoundTrip(newRequest(ctx, http.MethodDelete, b.target, h, nil)); err == nil {
			discard(res)
		}
	}
}

// header returns what every request after the handshake carries.
func (b *bridge) header() http.Header {
	h := http.Header{}
	b.state.Lock()
	defer b.state.Unlock()
	if b.sessionID != "" {
		h.Set(headerSession, b.sessionID)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.greeted && b.revision != "" {
		h.Set(headerRevision, wrapHeader(b.revision))
	}
	return h
}

// Write takes one line that has passed the guard. Requests go side by side, and all else in order.
func (b *bridge) Write(line []byte) (int, error) {
	v := strictjson.Value(bytes.Clone(trimSpace(line)))
	ids := idsIn(v, true)
	requests := b.client.pending.find(ids)
	switch method := v.Get("method").Text(); {
	case method == methodCancelled && b.hangUp(v.Get("params", "requestId")):
	case ids == nil:
		b.notify(v)
		if method == methodInitialized {
			b.startListening(b.header().Get(headerSession))
		}
	case requests == nil: // they have been failed already
	case method == methodInitialize:
		b.state.Lock()
		b.sessionID, b.greeted, b.greeting = "", false, v
		b.state.Unlock()
		ctx, cancel := context.WithTimeout(b.ctx, greetTime)
		defer cancel()
		b.call(ctx, v, requests)
	default:
		b.start(v, requests)
	}
	return len(line), nil
}

const greetTime = time.Minute

func (b *bridge) start(v strictjson.Value, requests []*request) {
	ctx, cancel := context.WithCancel(b.ctx)
	if isStateless(v) {
		b.state.Lock()
		b.hangUps[requests[0]] = cancel
		b.state.Unlock()
	}
	b.calls.Go(func() {
		defer cancel()
		b.call(ctx, v, requests)
		b.state.Lock()
		defer b.state.Unlock()
		delete(b.hangUps, requests[0])
	})
}

func isStateless(v strictjson.Value) bool { return message{params: v.Get("params")}.stateless() }

// hangUp cancels a request as the stateless revision does, which has no notification for it over HTTP.
func (b *bridge) hangUp(id strictjson.Value) bool {
	b.state.Lock()
	defer b.state.Unlock()
	for _, r := range b.client.pending.find([]strictjson.Value{id}) {
		if cancel := b.hangUps[r]; cancel != nil {
			cancel()
			b.client.pending.remove(r)
			return true
		}
	}
	return !b.greeted
}

func (b *bridge) headerFor(v strictjson.Value) http.Header {
	if !isStateless(v) {
		return b.header()
	}
	h := http.Header{}
	b.setMirrors(h, v)
	return h
}

func (b *bridge) notify(v strictjson.Value) {
	if err := tell(b.ctx, b.target, b.headerFor(v), v); err != nil && b.ctx.Err() == nil {
		b.report("could not give the server a message: %s", safetext.OwnWords(err))
	}
}

// fromServer judges a frame, and writes what passes as one line.
func (b *bridge) fromServer(data []byte, answers []*request) {
	var out outcome
	b.server.during(route{answers: answers}, func() {
		out = b.frame(b.server, trimSpace(data))
		flatten(out.onward)
		for i, m := range out.onward {
			out.onward[i] = bytes.ReplaceAll(m, []byte("\n"), []byte(" ")) // in valid JSON it is only white space
		}
		b.toClient.send(out.onward)
	})
	for _, refusal := range out.back {
		b.notify(refusal)
	}
}
