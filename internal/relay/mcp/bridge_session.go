package mcp

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"stockade.example/stockade/internal/sse"
)

// listen keeps the server's own stream open for as long as a session lasts.
func (b *bridge) listen(sessionID string, answered func()) {
	defer answered()
	at, wait := cursor{retry: firstRetry, answered: answered}, time.Duration(0)
	for sleep(b.ctx, wait) && b.header().Get(headerSession) == sessionID {
		began := time.Now()
		none, err := b.get(b.ctx, &at, func() bool { return true })
		if none {
			return
		}
		if unusable(err) {
			// It may have been an answer, and waiting to learn whose would hang that request.
			b.toClient.send(fail(b.broken(err), b.client.pending.abandon(nil)...).onward)
			at.lastID = ""
		}
		if wait = min(max(2*wait, at.retry), longestRetry); time.Since(began) > firstRetry {
			wait = at.retry
		}
	}
}

// renew repeats the handshake, because a client over stdio cannot be told that its session has expired.
func (b *bridge) renew(expired string) error {
	b.renewing.Lock()
	defer b.renewing.Unlock()
	b.state.Lock()
	current, greeting := b.sessionID, b.greeting
	b.state.Unlock()
	if current != expired {
		return nil
	}
	ctx, cancel := context.WithTimeout(b.ctx, greetTime)
	defer cancel()
	res, err := b.target.Transport.RoundTrip(newRequest(ctx, http.MethodPost, b.target, setPostHeaders(http.Header{}), greeting))
	if err != nil {
		return err
	}
	defer res.Body.Close() //nolint:errcheck // read only

	// The client has had its answer, so nothing of this one reaches it.
	var reply []byte
	if isStream(res) {
		err = readEvents(res, b.MessageBytes, func(e sse.Event) bool { reply = e.Data; return !sniff(reply).answer })
	} else {
		reply, err = readBody(res.Header, res.Body, b.MessageBytes)
	}
	if err != nil {
		return err
	}
	h := b.header()
	if v, _ := b.server.parse(trimSpace(reply)); v.Get("result", "protocolVersion").Text() != h.Get(headerRevision) {
		return fmt.Errorf("it answered %s, and did not agree to the same revision", statusText(res.StatusCode))
	}
	id := res.Header.Get(headerSession)
	if h.Set(headerSession, id); id == "" {
		h.Del(headerSession)
	}
	if err := tell(ctx, b.target, h, fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%q}`, methodInitialized)); err != nil {
		return err
	}
	b.state.Lock()
	b.sessionID = id
	b.state.Unlock()
	b.report("the server had forgotten the session, so another was started")
	b.startListening(id)
	return nil
}

// openTime bounds the wait for a server that holds back its stream's headers.
const openTime = time.Second

// startListening waits for the server's own stream to open. A server that answers
// in JSON sends its questions there, and would fail a call that came first.
func (b *bridge) startListening(sessionID string) {
	answered := make(chan struct{})
	go b.listen(sessionID, sync.OnceFunc(func() { close(answered) }))
	waitFor(b.ctx, openTime, answered, nil)
}
