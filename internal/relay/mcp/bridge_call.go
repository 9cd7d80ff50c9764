package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/sse"
	"stockade.example/stockade/internal/strictjson"
)

const (
	firstRetry   = time.Second
	leastRetry   = 50 * time.Millisecond
	longestRetry = 30 * time.Second
	maxRetries   = 3 // in a row, of a call's stream
)

// A cursor is how far a stream has been read.
type cursor struct {
	answers []*request // nil for the server's own stream
	lastID  string
	retry   time.Duration
	// answered, if set, is called when a request for the stream has its reply, or has failed.
	answered func()
}

// call posts a frame that holds requests, and sees that each gets an answer.
func (b *bridge) call(ctx context.Context, v strictjson.Value, requests []*request) {
	why := b.post(ctx, v, requests)
	if why == "" || errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	if owed := b.client.pending.drop(requests); len(owed) > 0 {
		b.report("%s", strings.NewReplacer(".\n", ". ", "\n", ". ").Replace(strings.TrimPrefix(why, "Stockade: ")))
		b.toClient.send(fail(why, owed...).onward)
	}
}

// post returns what to tell any request that it leaves unanswered, or "" if the answers come by another stream.
func (b *bridge) post(ctx context.Context, v strictjson.Value, requests []*request) string {
	h := b.headerFor(v)
	res, err := b.target.Transport.RoundTrip(newRequest(ctx, http.MethodPost, b.target, setPostHeaders(h), v))
	if id := h.Get(headerSession); err == nil && id != "" && res.StatusCode == http.StatusNotFound {
		discard(res)
		if err = b.renew(id); err != nil {
			return "Stockade: the server has forgotten the session, and starting another failed: " + safetext.OwnWords(err)
		}
		res, err = b.target.Transport.RoundTrip(newRequest(ctx, http.MethodPost, b.target, setPostHeaders(b.header()), v))
	}
	if err != nil {
		return unreachable(err)
	}
	defer res.Body.Close() //nolint:errcheck // read only
	if v.Get("method").Text() == methodInitialize && succeeded(res) {
		b.state.Lock()
		b.sessionID, b.greeted = res.Header.Get(headerSession), true
		b.state.Unlock()
	}
	if isStream(res) {
		return b.broken(b.follow(ctx, res, requests))
	}
	data, err := readBody(res.Header, res.Body, b.MessageBytes)
	switch body := trimSpace(data); {
	case !succeeded(res):
		return b.refused(res, body, requests)
	case err != nil:
	case sniff(body).protocol():
		b.fromServer(body, requests)
	case res.StatusCode == http.StatusAccepted:
		return ""
	default:
		return b.malformed(b.server, errors.New("the reply is not JSON-RPC"))
	}
	return b.broken(err)
}

// refused words an HTTP error. One of JSON-RPC goes to the client as it is, since a probe for revisions depends on that.
func (b *bridge) refused(res *http.Response, body []byte, requests []*request) string {
	unauthorised := res.StatusCode == http.StatusUnauthorized
	if v, err := b.server.parse(body); err == nil && !unauthorised && v.Get("error", "code").Kind() == strictjson.Number {
		for _, r := range b.client.pending.owed(requests) {
			b.fromServer(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, r.id, v.Get("error")), requests)
		}
	}
	why := "Stockade: the server answered " + statusText(res.StatusCode)
	if challenge := strings.Join(res.Header.Values("Www-Authenticate"), ", "); challenge != "" {
		body = []byte(challenge)
	}
	if len(body) > 0 && len(b.client.pending.owed(requests)) > 0 {
		why += ": " + safetext.Clip(string(b.judgeText(body)), 1<<10)
	}
	if unauthorised {
		why += "\nFix: give Stockade the server's credentials with --header"
	}
	return why
}

// follow reads a call's stream until its requests are answered, and resumes it if it can.
func (b *bridge) follow(ctx context.Context, res *http.Response, requests []*request) error {
	at := cursor{answers: requests, retry: firstRetry}
	awaited := func() bool { return len(b.client.pending.owed(requests)) > 0 }
	err := b.read(res, &at, awaited)
	for failures := 0; failures < maxRetries && awaited() && at.lastID != "" && !unusable(err) && !requests[0].stateless && sleep(ctx, at.retry); {
		before := at.lastID
		if _, err = b.get(ctx, &at, awaited); at.lastID == before {
			failures++
		} else {
			failures = 0
		}
	}
	return err
}

func (b *bridge) read(res *http.Response, at *cursor, more func() bool) error {
	var leave *time.Timer
	defer func() {
		if leave != nil {
			leave.Stop()
		}
	}()
	return readEvents(res, b.MessageBytes, func(e sse.Event) bool {
		if id, ok := e.Field("id"); ok {
			at.lastID = id
		}
		if text, ok := e.Field("retry"); ok {
			if ms, err := strconv.ParseUint(text, 10, 32); err == nil {
				at.retry = min(max(time.Duration(ms)*time.Millisecond, leastRetry), longestRetry)
			}
		}
		if len(trimSpace(e.Data)) > 0 {
			b.fromServer(e.Data, at.answers)
		}
		if leave == nil && !more() {
			// A stream that is read to its end leaves a connection to use again.
			leave = time.AfterFunc(leastRetry, func() { _ = res.Body.Close() })
		}
		return true
	})
}

// get opens a stream, or resumes one. It also reports whether the server offers none.
func (b *bridge) get(ctx context.Context, at *cursor, more func() bool) (none bool, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	h := b.header()
	if h.Set("Accept", eventStream); at.lastID != "" {
		h.Set(headerLastEvent, at.lastID)
	}
	res, err := b.target.Transport.RoundTrip(newRequest(ctx, http.MethodGet, b.target, h, nil))
	if at.answered != nil {
		at.answered()
	}
	if err != nil {
		return false, err
	}
	defer res.Body.Close() //nolint:errcheck // read only
	if !isStream(res) {
		return res.StatusCode < 500 && res.StatusCode != http.StatusConflict, errors.New("asked to resume it, the server answered " + statusText(res.StatusCode))
	}
	return false, b.read(res, at, more)
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	waitFor(ctx, d, nil, nil)
	return ctx.Err() == nil
}
