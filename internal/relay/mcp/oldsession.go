package mcp

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"stockade.example/stockade/internal/strictjson"
)

// An oldSession shares the one stream of the old SSE transport among the replies that Streamable HTTP would have.
type oldSession struct {
	id       string
	next     http.RoundTripper
	endpoint *url.URL
	ctx      context.Context
	end      context.CancelCauseFunc
	idle     *time.Timer
	joined   chan struct{} // a reader has come

	mu      sync.Mutex
	readers []*oldReader // oldest first
}

// An oldReader is one reply. That to a GET awaits no ids.
type oldReader struct {
	ids   []strictjson.Value
	w     *io.PipeWriter
	begun chan struct{}
}

// idsIn returns the ids of a frame's requests, or else of its responses.
func idsIn(v strictjson.Value, requests bool) (ids []strictjson.Value) {
	messages := []strictjson.Value{v}
	if v.Kind() == strictjson.Array {
		messages = slices.Collect(v.Elements())
	}
	for _, m := range messages {
		if s := sniff(m); s.id != nil && s.call == requests {
			ids = append(ids, s.id)
		}
	}
	return ids
}

func (s *oldSession) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.readers) > 0 {
		s.idle.Reset(idleLife)
		return
	}
	s.end(nil)
}

func (s *oldSession) roundTrip(r *http.Request) (*http.Response, error) {
	s.idle.Reset(idleLife)
	if r.Method == http.MethodDelete {
		s.end(errors.New("the session was ended"))
		return madeReply(http.StatusNoContent, http.NoBody), nil
	}
	if r.Method == http.MethodGet {
		_, stream := s.join(r.Context(), nil)
		return stream, nil
	}
	message := bodyOf(r)
	post := newRequest(r.Context(), http.MethodPost, Target{URL: s.endpoint}, r.Header.Clone(), message)
	post.Header.Del(headerSession)
	ids := idsIn(message, true)
	if ids == nil {
		res, err := s.next.RoundTrip(post)
		if err != nil || !succeeded(res) {
			return res, err
		}
		discard(res)
		return madeReply(http.StatusAccepted, http.NoBody), nil
	}

	// Some servers answer on the stream before they accept the message.
	reader, stream := s.join(r.Context(), ids)
	var refusal *http.Response
	failed := make(chan error, 1)
	go func() {
		res, err := s.next.RoundTrip(post)
		if err == nil && succeeded(res) {
			discard(res)
		} else {
			refusal = res
			s.part(reader, err)
		}
		failed <- err
	}()
	select {
	case <-reader.begun:
	case err := <-failed:
		if err != nil || refusal != nil {
			return refusal, err
		}
	}
	return stream, nil
}

func (s *oldSession) join(ctx context.Context, ids []strictjson.Value) (*oldReader, *http.Response) {
	body, w := io.Pipe()
	reader := &oldReader{ids: ids, w: w, begun: make(chan struct{}, 1)}
	s.mu.Lock()
	s.readers = append(s.readers, reader)
	s.mu.Unlock()
	nudge(s.joined)
	stop := context.AfterFunc(s.ctx, func() { s.part(reader, context.Cause(s.ctx)) })
	context.AfterFunc(ctx, func() { stop(); s.part(reader, ctx.Err()) })
	res := madeReply(http.StatusOK, body)
	res.Header.Set("Content-Type", eventStream)
	return reader, res
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *oldSession) part(reader *oldReader, why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers = slices.DeleteFunc(s.readers, func(r *oldReader) bool { return r == reader })
	reader.w.CloseWithError(why)
}

// dispatch gives a response to the reply that awaits it, and anything else to some reply, once there is one.
func (s *oldSession) dispatch(data []byte) {
	var ids []strictjson.Value
	if v, err := strictjson.ParseTruncated(trimSpace(data)); err == nil {
		ids = idsIn(v, false)
	} else if found := sniff(data); found.id != nil && !found.call {
		ids = append(ids, found.id)
	}
	for s.ctx.Err() == nil {
		reader, last := s.choose(ids)
		if reader == nil {
			select {
			case <-s.joined:
			case <-s.ctx.Done():
			}
			continue
		}
		nudge(reader.begun)
		_, err := reader.w.Write(events([]strictjson.Value{data}))
		if err != nil || last {
			s.part(reader, nil)
		}
		if err == nil {
			return
		}
	}
}

// choose also reports whether the reader awaits nothing more. Failing one that awaits
// the ids, a call's reply is best, since progress must come before the result.
func (s *oldSession) choose(ids []strictjson.Value) (_ *oldReader, last bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	answered := func(id strictjson.Value) bool {
		return slices.ContainsFunc(ids, func(got strictjson.Value) bool { return idKey(got) == idKey(id) })
	}
	var best *oldReader
	for _, r := range s.readers {
		before := len(r.ids)
		if r.ids = slices.DeleteFunc(r.ids, answered); len(r.ids) < before {
			return r, len(r.ids) == 0
		}
		if best == nil || len(best.ids) == 0 {
			best = r
		}
	}
	return best, false
}
