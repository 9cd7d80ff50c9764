package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"stockade.example/stockade/internal/sse"
	"stockade.example/stockade/internal/strictjson"
)

const (
	// oldMark starts the session ids that we make up for the old transport, which has none.
	oldMark        = ownMark + "sse-"
	maxOldSessions = 1000
	endpointTime   = 10 * time.Second
)

// A fallback makes a server that has only the old SSE transport look like one with Streamable HTTP.
type fallback struct {
	next  http.RoundTripper
	limit func() int

	mu       sync.Mutex
	sessions map[string]*oldSession
}

func (f *fallback) RoundTrip(r *http.Request) (*http.Response, error) {
	id := r.Header.Get(headerSession)
	f.mu.Lock()
	s := f.sessions[id]
	f.mu.Unlock()
	switch {
	case s != nil:
		return s.roundTrip(r)
	case strings.HasPrefix(id, oldMark):
		return madeReply(http.StatusNotFound, io.NopCloser(strings.NewReader("the stream of that session has ended, or is another replica's\n"))), nil
	}
	res, err := f.next.RoundTrip(r)
	refusals := []int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}
	if err != nil || id != "" || !slices.Contains(refusals, res.StatusCode) || bodyOf(r).Get("method").Text() != methodInitialize {
		return res, err
	}
	if s, err = f.open(r); s == nil && err == nil {
		return res, nil
	}
	if discard(res); err != nil {
		return nil, err
	}
	if res, err = s.roundTrip(r); err != nil || !succeeded(res) {
		s.end(err)
	} else {
		res.Header.Set(headerSession, s.id)
	}
	return res, err
}

// bodyOf returns the message of a request that newRequest made.
func bodyOf(r *http.Request) strictjson.Value {
	if r.GetBody == nil {
		return nil
	}
	body, _ := r.GetBody() // it is in memory
	data, _ := io.ReadAll(body)
	return trimSpace(data)
}

func madeReply(status int, body io.ReadCloser) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: body}
}

// open starts a session, or returns nil if the server has no such transport either.
func (f *fallback) open(r *http.Request) (*oldSession, error) {
	ctx, end := context.WithCancelCause(context.Background())
	s := &oldSession{id: oldMark + rand.Text(), next: f.next, ctx: ctx, end: end, joined: make(chan struct{}, 1)}
	s.idle = time.AfterFunc(idleLife, s.expire)
	context.AfterFunc(ctx, func() {
		s.idle.Stop()
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.sessions, s.id)
	})
	defer context.AfterFunc(r.Context(), func() { end(nil) })()
	defer time.AfterFunc(endpointTime, func() { end(nil) }).Stop()

	res, err := f.next.RoundTrip(newRequest(ctx, http.MethodGet, Target{URL: r.URL}, http.Header{"Accept": {eventStream}}, nil)) //nolint:bodyclose // read closes it
	if err != nil {
		end(nil)
		return nil, nil // the first refusal says more
	}
	found := make(chan error, 1)
	go f.read(s, res, found)
	switch err = <-found; {
	case errors.Is(err, errNoEndpoint):
		return nil, nil
	case err != nil:
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case len(f.sessions) >= maxOldSessions:
		end(fmt.Errorf("the limit of %d sessions over the old SSE transport has been reached", maxOldSessions))
	case f.sessions == nil:
		f.sessions = map[string]*oldSession{}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	f.sessions[s.id] = s
	return s, nil
}

var errNoEndpoint = errors.New("no endpoint event")

// read follows a session's stream. It tells found, once, how the search for its endpoint went.
func (f *fallback) read(s *oldSession, res *http.Response, found chan<- error) {
	defer res.Body.Close() //nolint:errcheck // read only
	fault, err := errNoEndpoint, io.EOF
	if isStream(res) {
		err = readEvents(res, f.limit(), func(e sse.Event) bool {
			kind, _ := e.Field("event")
			switch {
			case len(bytes.TrimSpace(e.Data)) == 0:
			case s.endpoint != nil:
				if kind == "" || kind == "message" {
					s.dispatch(e.Data)
				}
			case kind != "endpoint":
				return false
			default:
				// Every message, and the credentials, would go wherever this says.
				endpoint, err := res.Request.URL.Parse(string(bytes.TrimSpace(e.Data)))
				if err != nil || !sameOrigin(res.Request.URL, endpoint) {
					fault = errors.New("its endpoint event does not name an address on its own origin")
					return false
				}
				s.endpoint = endpoint
				found <- nil
			}
			return true
		})
	}
	if s.end(err); s.endpoint == nil {
		found <- fault
	}
}
