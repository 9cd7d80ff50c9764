package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/sse"
	"stockade.example/stockade/internal/strictjson"
)

// unrelayed headers describe one connection, or one form of a body.
var unrelayed = []string{"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer",
	"Transfer-Encoding", "Upgrade", "Expect", "Content-Length", "Content-Encoding", "Accept-Encoding"}

func relayable(h http.Header) http.Header {
	out := h.Clone()
	for _, name := range slices.Concat(unrelayed, strings.Split(strings.Join(h.Values("Connection"), ","), ",")) {
		out.Del(strings.TrimSpace(name))
	}
	return out
}

func newRequest(ctx context.Context, method string, to Target, h http.Header, body []byte) *http.Request {
	r := (&http.Request{Method: method, URL: to.URL, Header: h}).WithContext(ctx)
	r.Header.Set("Accept-Encoding", "identity")
	if body != nil {
		r.ContentLength, r.GetBody = int64(len(body)), func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		r.Body, _ = r.GetBody()
	}
	return r
}

func (x *exchange) asks(method string) bool {
	return len(x.requests) == 1 && x.requests[0].method == method
}

// forward sends the server what passed, and relays its reply. If the client hangs up, so do we.
func (x *exchange) forward(body []byte) {
	ctx, cancel := context.WithCancel(x.in.Context())
	defer cancel()
	if x.in.Method == http.MethodGet || x.asks(methodListen) {
		defer context.AfterFunc(x.relay.draining, cancel)()
	}
	header := relayable(x.in.Header)
	for name := range header {
		if body == nil && isMirror(name) {
			header.Del(name) // nothing has judged it
		}
	}
	if strings.Contains(strings.ToLower(header.Get("Content-Type")), "charset") {
		header.Set("Content-Type", "application/json") // in another character set, the server would read other text than we did
	}
	// The handshake's reply has a header that the client cannot do without.
	if len(x.requests) > 0 && !x.asks(methodInitialize) {
		x.out.keepAlive()
	}
	res, err := x.target.Transport.RoundTrip(newRequest(ctx, x.in.Method, x.target, header, body))
	if err != nil {
		x.failWith(http.StatusBadGateway, unreachable(err))
		return
	}
	defer res.Body.Close() //nolint:errcheck // read only
	x.noteSession(res)
	x.out.adopt(relayable(res.Header))
	if isStream(res) {
		x.relayStream(ctx, res)
	} else {
		x.relayBody(res)
	}
}

func (x *exchange) noteSession(res *http.Response) {
	switch id, had := res.Header.Get(headerSession), x.in.Header.Get(headerSession); {
	case id != "" && id != had && succeeded(res) && x.asks(methodInitialize):
		// Until now it shared the history of its caller's requests that have no session.
		c := newConversation(x.Config)
		x.mu.Lock()
		c.revision, c.forms = x.revision, x.forms
		x.mu.Unlock()
		if x.conversation = c; c.client.pending.add(x.requests[0]) == nil {
			x.relay.table.begin(x.target, id, c)
		}
	case had != "" && (res.StatusCode == http.StatusNotFound && x.in.Header.Get(headerMethod) == "" || x.in.Method == http.MethodDelete && succeeded(res)):
		x.relay.table.end(x.seat)
	}
}

// fromServer judges a frame, and returns what the client should get.
func (x *exchange) fromServer(data []byte, strays bool) []strictjson.Value {
	var out outcome
	x.server.during(route{answers: x.requests, strays: strays}, func() { out = x.frame(x.server, data) })
	for _, refusal := range out.back {
		header := relayable(x.in.Header)
		for name := range header {
			if isMirror(name) || name == headerLastEvent {
				header.Del(name)
			}
		}
		if err := tell(x.in.Context(), x.target, header, refusal); err != nil {
			x.report("could not give the server a refusal: %v", err)
		}
	}
	return out.onward
}

func (x *exchange) relayStream(ctx context.Context, res *http.Response) {
	if checkPlain(res.Header) == nil {
		x.out.stream()
	}
	resumable := false
	err := readEvents(res, x.limit, func(e sse.Event) bool {
		if id, ok := e.Field("id"); ok {
			resumable = id != ""
		}
		return x.out.write(x.judgeEvent(e))
	})
	owed := x.owed()
	switch {
	case ctx.Err() != nil:
	case unusable(err) || len(owed) > 0 && (!resumable || owed[0].stateless):
		x.failWith(http.StatusBadGateway, x.broken(err))
	case err != nil && !errors.Is(err, io.EOF):
		x.report("a stream from the server broke off: %v", err)
	}
}

// routineLines is enough for an event's type, id and delay, or for a keep-alive.
const routineLines = 160

// judgeEvent returns what to write in an event's place.
func (x *exchange) judgeEvent(e sse.Event) []byte {
	if len(e.Other) > routineLines && !bytes.Equal(x.judgeText(e.Other), e.Other) {
		e.Raw, e.Other = nil, nil
	}
	data := trimSpace(e.Data)
	if len(data) == 0 {
		return e.Raw
	}
	messages := x.fromServer(data, x.in.Method == http.MethodGet)
	if len(messages) == 0 {
		return e.With(nil) // the client still needs its id
	}
	if len(messages) == 1 && messages[0].Is(data) && e.Raw != nil {
		return e.Raw
	}
	return append(events(messages[:len(messages)-1]), e.With(messages[len(messages)-1])...)
}

// judgeText returns what may pass of something from the server that is no message.
func (c *conversation) judgeText(text []byte) []byte {
	if len(text) == 0 {
		return nil
	}
	switch d := c.decide(guard.Event{Kind: guard.ServerMessage, Content: strictjson.Quote(text), Root: "body"}); {
	case d.Verdict.Refuses():
		return []byte(d.Explain())
	case d.Redacted != nil:
		return []byte(d.Redacted.Text())
	}
	return text
}

func (x *exchange) relayBody(res *http.Response) {
	data, err := readBody(res.Header, res.Body, x.limit)
	if err != nil {
		status := res.StatusCode
		if succeeded(res) {
			status = http.StatusBadGateway
		}
		x.failWith(status, x.broken(err))
		return
	}
	body, accepted := trimSpace(data), res.StatusCode == http.StatusAccepted
	switch isMessage := sniff(body).protocol(); {
	case isMessage:
		messages := x.fromServer(body, !succeeded(res))
		if len(messages) == 1 && messages[0].Is(body) {
			messages[0] = data
		}
		if succeeded(res) && !accepted || x.out.streaming() {
			messages = append(messages, x.abandon(x.broken(nil))...)
		}
		x.out.reply(res.StatusCode, messages...)
	case len(x.owed()) > 0 && succeeded(res) && !accepted:
		x.failWith(http.StatusBadGateway, x.malformed(x.server, errors.New("the reply is not JSON-RPC")))
	case !x.out.opaque(res.StatusCode, x.judgeText(data)) && !accepted:
		x.failWith(res.StatusCode, "Stockade: the server answered "+statusText(res.StatusCode))
	}
	if !succeeded(res) {
		x.abandon("") // so that the client can try again, with a token say, under the same id
	}
}

// abandon gives up on the requests that are still owed, and returns their errors.
func (x *exchange) abandon(why string) []strictjson.Value {
	return fail(why, x.client.pending.drop(x.requests)...).onward
}

// failWith answers in the place of a server that cannot.
func (x *exchange) failWith(status int, why string) {
	if x.in.Context().Err() != nil {
		return
	}
	x.report("%s", strings.TrimPrefix(why, "Stockade: "))
	errs := x.abandon(why)
	switch {
	case len(errs) == 0:
		errs = append(errs, errorReply(nil, codeInternal, why))
	case status == http.StatusBadGateway && !x.asks(methodInitialize):
		status = http.StatusOK // on any other, some clients drop the reason or the whole session
	}
	x.out.reply(status, errs...)
}
