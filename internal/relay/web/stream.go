package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/sse"
	"stockade.example/stockade/internal/strictjson"
)

func asPart(e *guard.Event) { e.Part = true }

// events passes a stream on event by event.
func (x *exchange) events(r *http.Response, b *body) error {
	rewrite(r, b)
	x.begin(r)
	if err := x.write(nil, true); err != nil {
		return err
	}
	for in := sse.NewReader(b.decoded, x.limit); ; {
		event, readErr := in.Next()
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return x.endEvents(readErr)
		}
		out, err := x.judgeEvent(event)
		if err != nil {
			return x.endEvents(err)
		}
		if err := x.write(out, true); err != nil || readErr != nil {
			return err
		}
	}
}

// judgeEvent returns an event as it should go on.
func (x *exchange) judgeEvent(event sse.Event) ([]byte, error) {
	changed := false
	// Not every reader of a stream drops its comments and names.
	for _, part := range []*[]byte{&event.Data, &event.Other} {
		if len(*part) == 0 {
			continue
		}
		text, d := x.inspect(*part, nil, asPart)
		if d.Verdict.Refuses() {
			return nil, refusal{d}
		} else if text != nil {
			*part, changed = text, true
		}
	}
	if changed {
		return event.With(event.Data), nil
	}
	return event.Raw, nil
}

// endEvents says why a stream is about to be cut, since its status has long been sent.
func (x *exchange) endEvents(err error) error {
	_ = x.write(fmt.Appendf(nil, "event: error\ndata: {\"error\":%s}\n\n", strictjson.Quote("Stockade: the stream ended early: "+safetext.OwnWords(err))), true)
	return err
}

// A reply of unknown length is taken for a stream once it is silent for this share of Patience: half a second.
const pausesInPatience = 60

// trickle passes on a reply that comes in bursts, such as a log, as whole lines of it have been inspected.
func (x *exchange) trickle(r *http.Response, b *body) error {
	rewrite(r, b)
	x.begin(r)
	for ended := false; ; {
		lines := b.plain[:bytes.LastIndexByte(b.plain, '\n')+1]
		switch binary := len(b.plain) > 0 && !declaresText(r.Header) && !looksLikeText(b.plain); {
		case binary, len(lines) == 0 && len(b.plain) > x.limit:
			if err := x.noteUnread("it is a stream, with no lines of text within limits.body_bytes"); err != nil {
				return err
			}
			b.release()
			return x.copy(io.MultiReader(bytes.NewReader(b.plain), b.decoded))
		case ended:
			lines = b.plain
		}
		out := lines
		if len(lines) > 0 {
			changed, d := x.inspect(lines, r.Header, asPart)
			if d.Verdict.Refuses() {
				return refusal{d}
			} else if changed != nil {
				out = changed
			}
		}
		if err := x.write(out, true); err != nil || ended {
			return err
		}
		b.plain, b.length = bytes.Clone(b.plain[len(lines):]), 0
		b.release()
		// Now that it is known for a stream, each line goes on as it comes.
		err := b.fill(x.r.Context(), func(into []byte) (int, error) {
			n, err := b.decoded.Read(into)
			if err == nil && (len(b.plain) == 0 && !looksLikeText(into[:n]) || bytes.IndexByte(into[:n], '\n') >= 0) {
				err = errEnough
			}
			return n, err
		})
		if ended = b.whole; err != nil {
			return err
		}
	}
}

// A pausingReader returns errPaused when its source has been silent a while. The read goes on, and the next gets its bytes.
type pausingReader struct {
	in      io.Reader
	pause   time.Duration // 0 for never
	buffer  []byte
	waiting chan readResult // nil unless a read is under way
	left    readResult
}

type readResult struct {
	data []byte
	err  error
}

func (r *pausingReader) Read(into []byte) (int, error) {
	if len(r.left.data) == 0 && r.left.err == nil {
		if r.pause == 0 && r.waiting == nil {
			return r.in.Read(into)
		}
		if err := r.await(); err != nil {
			return 0, err
		}
	}
	n := copy(into, r.left.data)
	if r.left.data = r.left.data[n:]; len(r.left.data) > 0 {
		return n, nil
	}
	return n, r.left.err
}

func (r *pausingReader) await() error {
	if r.waiting == nil {
		if r.buffer == nil {
			r.buffer = make([]byte, 16<<10)
		}
		r.waiting = make(chan readResult, 1)
		go func(done chan<- readResult) {
			n, err := r.in.Read(r.buffer)
			done <- readResult{r.buffer[:n], err}
		}(r.waiting)
	}
	var paused <-chan time.Time
	if r.pause > 0 {
		paused = time.After(r.pause)
	}
	select {
	case r.left = <-r.waiting:
		r.waiting = nil
		return nil
	case <-paused:
		return errPaused
	}
}
