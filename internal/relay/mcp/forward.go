package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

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
	if body != nil {
		header.Set("Content-Type", "application/json") // as a form, or in another character set, the server would read other text than we did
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
	reply := x.relay.replies.claim(ctx, res.Body)
	defer reply.release()
	if res.Body = reply; isStream(res) {
		x.relayStream(ctx, res, reply)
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
