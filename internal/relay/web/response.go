package web

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// respond inspects the upstream's reply, and passes it on.
func (x *exchange) respond(r *http.Response) error {
	dropHopHeaders(r.Header)
	if !x.decision.Verbatim {
		if err := x.inspectHeaders(r.Header); err != nil {
			return err
		}
	}
	if x.r.Method == http.MethodHead || r.ContentLength == 0 || r.StatusCode == http.StatusNotModified || x.decision.Verbatim {
		return x.pass(r, nil, r.Body)
	}
	b := newBody(r.Body, r.Header, r.ContentLength, x.limit, x.downloads)
	defer b.release()
	switch {
	case b.unknownEncoding:
		return fmt.Errorf("%s replied in a Content-Encoding that cannot be inspected", x.host)
	case contentType(r.Header) == "text/event-stream" && !x.decision.Cause.WantsWhole():
		return x.events(r, b)
	case declaresGRPC(r.Header) && declaresGRPC(x.r.Header):
		return x.passUnread(r, b, "it is a stream")
	}

	in := &pausingReader{in: b.decoded}
	if b.decoded = in; r.ContentLength < 0 && !x.decision.Cause.WantsWhole() {
		in.pause = x.Patience / pausesInPatience
	}
	isText := func() bool { return declaresText(r.Header) || looksLikeText(b.plain) }
	sniffed := false
	err := b.fill(x.r.Context(), func(into []byte) (int, error) {
		if !sniffed && len(b.plain) >= sniffBytes {
			if sniffed = true; !isText() {
				return 0, errEnough
			}
		}
		if !b.hasTurn {
			return in.Read(into)
		}
		// Others may be waiting for the turn that this reply holds.
		stalled := time.AfterFunc(x.Patience, func() { _ = r.Body.Close() })
		n, err := in.Read(into)
		if !stalled.Stop() {
			err = fmt.Errorf("it stalled for %s", x.Patience)
		}
		return n, err
	})
	switch in.pause = 0; {
	case errors.Is(err, errPaused):
		if err = x.trickle(r, b); err == nil {
			x.passTrailers(r)
		}
		return err
	case errors.Is(err, errBomb):
		return fmt.Errorf("the reply from %s %w", x.host, err)
	case err != nil:
		return fmt.Errorf("the reply from %s broke off or cannot be read: %w", x.host, err)
	case !isText():
		return x.passUnread(r, b, "it is binary")
	}

	head, unread := b.plain, ""
	if !b.whole {
		// JSON that is cut short cannot be redacted and stay valid.
		if unread = x.tooLarge(); strings.HasSuffix(contentType(r.Header), "json") {
			return x.passUnread(r, b, unread)
		}
		head = head[:max(bytes.LastIndexByte(head, '\n')+1, len(head)/2)]
	}
	changed, d := x.inspect(head, r.Header, func(e *guard.Event) { e.Unread = unread })
	switch {
	case d.Verdict.Refuses():
		return refusal{d}
	case changed == nil && b.whole:
		return x.pass(r, b.raw(), nil)
	case changed == nil:
		b.release()
		return x.pass(r, b.raw(), b.rest())
	case r.StatusCode == http.StatusPartialContent:
		d.Verdict, d.Reason = guard.Deny, d.Reason+", which cannot be done to a range of bytes"
		return refusal{d}
	}
	rewrite(r, b)
	r.Header.Set(verdictHeader, d.Verdict.String())
	r.Header.Set(ruleHeader, d.Rule)
	if b.whole {
		r.Header.Set("Content-Length", strconv.Itoa(len(changed)))
		return x.pass(r, changed, nil)
	}
	b.release()
	return x.pass(r, append(changed, b.plain[len(head):]...), b.decoded)
}

func (x *exchange) tooLarge() string {
	return fmt.Sprintf("it is larger than limits.body_bytes, %d", x.limit)
}

// rewrite readies a reply to go on decompressed, and perhaps changed.
func rewrite(r *http.Response, b *body) {
	if b.encoded() {
		b.decoder.forget.Store(true)
	}
	for _, name := range []string{"Content-Length", "Content-Encoding", "Etag", "Content-Md5", "Digest", "Content-Digest", "Repr-Digest", "Accept-Ranges"} {
		delete(r.Header, name)
	}
}

// inspect puts text that is coming in to the guard. It returns what must pass in its place, or nil.
func (x *exchange) inspect(data []byte, h http.Header, adjust func(*guard.Event)) (changed []byte, worst guard.Decision) {
	readings := charsets(data, h)
	if x.decision.Cause.WantsWhole() && declaredCharset(h) != nil {
		// The first reading is the one that is pinned, and JSON's readers ignore labels.
		readings = append(charsets(data, nil)[:1], readings...)
	}
	for i, charset := range readings {
		content, restore := textContent(decode(data, charset))
		e := x.event(guard.HTTPResponse, content)
		adjust(&e)
		e.Part = e.Part || i > 0
		d := x.decide(e)
		if d.Verdict.Refuses() {
			return nil, d
		} else if i == 0 || d.Verdict > worst.Verdict {
			worst = d
		}
		if d.Redacted != nil {
			changed = encode(restore(d.Redacted), charset)
			data = changed
		}
	}
	return changed, worst
}

// textContent returns text in a form whose redaction keeps it valid, and the way back.
func textContent(text []byte) (strictjson.Value, func(strictjson.Value) []byte) {
	if v := asJSON(text); v != nil {
		return v, func(v strictjson.Value) []byte { return append(v, text[len(bytes.TrimRight(text, " \t\r\n")):]...) }
	}
	var lines []strictjson.Value
	for line := range bytes.Lines(text) {
		v := asJSON(line)
		if v == nil {
			return strictjson.Quote(text), func(v strictjson.Value) []byte { return []byte(v.Text()) }
		}
		lines = append(lines, v)
	}
	return strictjson.NewArray(lines...), func(v strictjson.Value) (out []byte) {
		for line := range v.Elements() {
			out = append(append(out, line...), '\n')
		}
		return out
	}
}

func (x *exchange) passUnread(r *http.Response, b *body, why string) error {
	if err := x.noteUnread(why); err != nil {
		return err
	}
	b.release()
	return x.pass(r, b.raw(), b.rest())
}

func (x *exchange) noteUnread(why string) error {
	e := x.event(guard.HTTPResponse, nil)
	e.Unread = why
	if d := x.decide(e); d.Verdict.Refuses() {
		return refusal{d}
	}
	return nil
}
