package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/sse"
	"stockade.example/stockade/internal/strictjson"
)

// fromServer judges a frame, and returns what the client should get.
func (x *exchange) fromServer(data []byte, strays bool) []strictjson.Value {
	var out outcome
	x.server.during(route{answers: x.requests, strays: strays}, func() { out = x.frame(x.server, data) })
	for _, m := range out.onward {
		// The answers may go to another replica, so these must not fill the table.
		for _, id := range idsIn(m, true) {
			x.server.pending.cancel(id)
		}
	}
	for _, refusal := range out.back {
		header := relayable(x.in.Header)
		for name := range header {
			if isMirror(name) || name == headerLastEvent {
				header.Del(name)
			}
		}
		if err := tell(x.in.Context(), x.target, header, refusal); err != nil {
			x.report("could not give the server a refusal: %s", safetext.OwnWords(err))
		}
	}
	return out.onward
}

func (x *exchange) relayStream(ctx context.Context, res *http.Response, held *claim) {
	if checkPlain(res.Header) == nil {
		x.out.stream()
	}
	resumable := false
	err := readEvents(res, x.limit, func(e sse.Event) bool {
		defer held.release()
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
		x.report("a stream from the server broke off: %s", safetext.OwnWords(err))
	}
}

// routineLines is enough for an event's type, id and delay, or for a keep-alive.
const routineLines = 160

// plainLines keeps the comments and known fields that are printable ASCII. Some clients
// skip a byte-order mark, or end a line at U+2028, and would find data in the others.
func plainLines(lines []byte) (kept []byte) {
	for line := range bytes.Lines(lines) {
		text := bytes.TrimSuffix(line, []byte("\n"))
		switch name, _, _ := bytes.Cut(text, []byte(":")); string(name) {
		case "", "event", "id", "retry":
			if !bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
				kept = append(kept, line...)
			}
		}
	}
	return kept
}

// judgeEvent returns what to write in an event's place.
func (x *exchange) judgeEvent(e sse.Event) []byte {
	other := plainLines(e.Other)
	if len(other) > routineLines && !bytes.Equal(x.judgeText(other), other) {
		other = nil
	}
	if len(other) < len(e.Other) {
		e.Raw, e.Other = nil, other
	}
	e.Raw = bytes.TrimPrefix(e.Raw, []byte("\ufeff")) // our stream may have begun before the server's
	data := trimSpace(e.Data)
	switch {
	case len(data) > 0:
	case e.Raw == nil:
		return e.With(nil)
	default:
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
