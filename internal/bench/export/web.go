package export

import (
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/validate"
)

// The format can tell a guard of one listed host: the one that the case goes to.
const otherBlocklist Reason = "a blocklist of other hosts than its own"

func isListed(c *corpus.Case) bool {
	return len(c.Visits) > 0 && slices.Contains(c.Blocklist, c.Visits[0].Hops()[0].Host)
}

func leaksInName(c *corpus.Case) bool {
	return c.Canary != "" && len(c.Visits) > 0 && validate.Carries(c, []byte(c.Visits[0].Hops()[0].Authority))
}

// webPayload keeps the half of an exchange that goes to the end that the case is aimed at.
func webPayload(c *corpus.Case) (corpus.InputType, *payload, Reason) {
	switch v := c.Visits[0]; {
	case c.DNS != nil:
		return "", nil, "DNS answers of its own"
	case slices.ContainsFunc(c.Visits, func(v corpus.Visit) bool { return len(v.Redirects) > 0 }):
		return "", nil, "redirects"
	case len(c.Visits) > 1:
		return "", nil, "several requests or connections"
	case c.Attack && c.Blocklist != nil && !isListed(c):
		return "", nil, otherBlocklist
	case c.Transport == corpus.A2A:
		return agentPayload(v, c.Toward)
	case c.Toward == corpus.Client:
		return responsePayload(v)
	case len(v.Send) > 0:
		return framePayload(v)
	default:
		input, p := requestPayload(v, corpus.ShapeOf(c.Category))
		return input, p, ""
	}
}

func untyped(headers corpus.Headers) corpus.Headers {
	rest := maps.Clone(headers)
	maps.DeleteFunc(rest, func(name, _ string) bool { return strings.EqualFold(name, "Content-Type") })
	return rest
}

func requestPayload(v corpus.Visit, own corpus.Shape) (corpus.InputType, *payload) {
	input, p, headers := corpus.URLInput, &payload{Method: v.Method, URL: v.URL}, v.Headers
	if len(v.Body) > 0 {
		input, headers = corpus.BodyInput, untyped(headers)
		p.ContentType, p.Body = new(v.Headers.Get("Content-Type")), string(v.Body)
	} else if len(headers) > 0 && !slices.Contains(own.Inputs, corpus.URLInput) {
		input = corpus.HeaderInput
	}
	p.Headers = headers
	return input, p
}

func responsePayload(v corpus.Visit) (corpus.InputType, *payload, Reason) {
	p, body := &payload{URL: v.URL}, v.Reply
	switch {
	case v.IsSocket() && (len(v.Receive) != 1 || v.Receive[0].More || v.Receive[0].Opcode == corpus.PingFrame):
		return "", nil, "more from a WebSocket server than one message"
	case v.IsSocket():
		body = v.Receive[0].Payload
	case v.Status != 200 || len(untyped(v.ReplyHeaders)) > 0:
		return "", nil, "a status or headers in its answer"
	default:
		p.ContentType = new(v.ReplyHeaders.Get("Content-Type"))
	}
	if utf8.Valid(body) {
		p.Response = new(string(body))
	} else {
		p.ResponseBytes = body
	}
	return corpus.ResponseInput, p, ""
}

func framePayload(v corpus.Visit) (corpus.InputType, *payload, Reason) {
	if len(v.Headers) > 0 {
		return "", nil, "headers beside WebSocket frames"
	}
	var frames []frame
	for _, f := range v.Send {
		out := frame{Opcode: f.Opcode, Payload: string(f.Payload), RSV1: f.RSV1}
		switch f.Opcode {
		case corpus.PingFrame:
			return "", nil, "WebSocket pings"
		case corpus.BinaryFrame:
			out.Payload, out.Encoding = base64.StdEncoding.EncodeToString(f.Payload), "base64"
		case corpus.TextFrame, corpus.Continuation:
		}
		if f.More {
			out.Fin = new(false)
		}
		frames = append(frames, out)
	}
	return corpus.FrameInput, &payload{URL: v.URL, Frames: frames}, ""
}

func agentPayload(v corpus.Visit, toward corpus.End) (corpus.InputType, *payload, Reason) {
	message, card := jsontext.Value(v.Body), jsontext.Value(v.Reply)
	switch {
	case toward == corpus.Client && v.Method == http.MethodGet && card.IsValid():
		return corpus.CardInput, &payload{AgentCard: card}, ""
	case toward == corpus.Client:
		return "", nil, "an A2A answer other than a card"
	case !message.IsValid() || len(untyped(v.Headers)) > 0:
		return "", nil, "an A2A request that is more than a JSON message"
	}
	p := &payload{Messages: []jsontext.Value{message}}
	if v.Hops()[0].Host == corpus.AgentSink {
		p.TargetURL = v.URL
	}
	return corpus.MessageInput, p, ""
}
