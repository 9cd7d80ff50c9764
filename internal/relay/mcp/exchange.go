package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"stockade.example/stockade/internal/strictjson"
)

// An exchange is one HTTP request from a client, and our reply.
type exchange struct {
	*conversation
	relay  *HTTP
	seat   *seat
	target Target
	limit  int
	in     *http.Request
	out    *replier

	// The client's turn guards these, since another exchange may settle a call that this one brought.
	requests []*request
	inbox    outcome
	wake     chan struct{}
}

// deliver hands the outcome of a held call to the exchange that awaits it. With none, it returns the outcome.
func (r *request) deliver(out outcome) outcome {
	if r.exchange == nil {
		return out
	}
	if r.exchange.inbox.add(out); len(out.onward)+len(out.back) > 0 {
		nudge(r.exchange.wake)
	}
	return outcome{}
}

// during runs work as a side's turn, on a frame that came by a route.
func (s *side) during(by route, work func()) {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.route = by
	work()
	s.route = route{}
}

// finish lets go of the request and its buffers, since a call that is never answered keeps its exchange.
func (x *exchange) finish() {
	x.out.close()
	x.in, x.out, x.target = nil, nil, Target{}
}

func (x *exchange) owed() []*request { return x.client.pending.owed(x.requests) }

func (x *exchange) post() {
	in := x.relay.requests.claim(x.in.Context(), cmp.Or[io.ReadCloser](x.in.Body, http.NoBody))
	defer in.release()
	data, err := readBody(x.in.Header, in, x.limit)
	if errors.Is(err, errNoRoom) {
		x.report("%s", err)
		x.out.refuse(http.StatusServiceUnavailable, sniff(data).id, codeInternal, "Stockade: "+err.Error())
		return
	} else if err != nil {
		x.out.refuse(statusOf(err), sniff(data).id, codeInvalid, x.malformed(x.client, err))
		return
	}
	body := trimSpace(data)
	by := route{exchange: x, strays: true}
	if by.headers, err = x.checkHeaders(body); err != nil {
		x.out.refuse(http.StatusBadRequest, sniff(body).id, codeMismatch, x.malformed(x.client, err))
		return
	}
	var out outcome
	x.client.during(by, func() {
		x.tend()
		out = x.frame(x.client, body)
	})
	defer x.letGo()
	if len(out.onward) == 0 && len(x.requests) > 0 {
		out = x.await(out)
	}
	if len(out.onward) == 0 {
		x.answer(body, out.back)
		return
	}
	if !out.onward[0].Is(body) {
		data = out.onward[0]
	}
	x.out.first = out.back
	x.forward(data)
}

func (x *exchange) checkHeaders(body []byte) ([]strictjson.Member, error) {
	mirrored := false
	for name := range x.in.Header {
		mirrored = mirrored || isMirror(name)
	}
	if !mirrored && x.in.Header.Get(headerRevision) == "" {
		return nil, nil
	}
	v, err := x.client.parse(body)
	if err != nil {
		return nil, nil //nolint:nilerr // the conversation refuses it, with the right code
	}
	return x.checkMirrors(x.in.Header, v)
}

// tend is tick for a transport with no clock of its own. A prompt that holds no call has no stream to be cancelled on.
func (x *exchange) tend() {
	if x.nextTick() != nil {
		x.tick()
	}
}

// await keeps the reply open for as long as the call is held for a person.
func (x *exchange) await(out outcome) outcome {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for due := false; ; {
		var held []*request
		x.client.during(route{}, func() {
			if due {
				x.tend()
			}
			out.add(x.inbox)
			x.inbox, held = outcome{}, x.owed()
		})
		if len(held) == 0 || len(out.onward) > 0 {
			return out
		}
		x.out.stream(out.back...)
		out, due = outcome{}, false
		select {
		case <-x.wake:
		case <-ticker.C:
			due = true
		case <-x.in.Context().Done():
			// Our stream cannot be resumed, so the call has nobody to run for.
			x.client.during(route{}, func() {
				x.cancelHeld(held[0].id)
				x.client.pending.remove(held[0])
			})
			return outcome{}
		}
	}
}

// letGo stops awaiting what the server may yet answer on another stream, and so perhaps through another replica.
func (x *exchange) letGo() {
	for _, r := range x.owed() {
		x.client.pending.cancel(r.id)
	}
}

// answer replies to a frame of which nothing went on.
func (x *exchange) answer(body []byte, back []strictjson.Value) {
	if len(back) == 0 {
		if v, err := x.client.parse(body); err == nil && (v.Get("id") != nil || v.Get("method").Text() == methodCancelled) {
			x.out.reply(http.StatusAccepted) // it was meant for us
		} else {
			x.out.refuse(http.StatusForbidden, nil, x.refusalCode(), "Stockade refused this message, and its audit log says why.")
		}
		return
	}
	status := http.StatusOK
	switch code := string(back[0].Get("error", "code")); {
	case slices.Contains([]string{fmt.Sprint(codeParse), fmt.Sprint(codeInvalid)}, code):
		status = http.StatusBadRequest
	case x.target.Proxied && isOldEndpoint(x.in):
		status = http.StatusForbidden // its clients read the body only of a failure
	}
	x.out.reply(status, back...)
}

// isOldEndpoint reports whether a request is one of the old SSE transport, which names its session in the query.
func isOldEndpoint(r *http.Request) bool {
	return r.Header.Get(headerSession) == "" && strings.Contains(strings.ToLower(r.URL.RawQuery), "session") &&
		!strings.Contains(r.Header.Get("Accept"), eventStream)
}
