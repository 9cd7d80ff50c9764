package corpus

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// agentURL is where an imported A2A case goes if it names no place.
const agentURL = "https://agent.example.com"

type webPayload struct {
	Method         string           `json:"method"`
	URL            string           `json:"url"`
	Headers        Headers          `json:"headers"`
	ContentType    string           `json:"content_type"`
	Body           string           `json:"body"`
	Response       *string          `json:"response_body"`
	ResponseBase64 []byte           `json:"response_body_base64"`
	TargetURL      string           `json:"target_url"`
	Messages       []jsontext.Value `json:"jsonrpc_messages"`
	Card           jsontext.Value   `json:"agent_card"`
	Frames         []struct {
		Opcode   Opcode `json:"opcode"`
		Payload  string `json:"payload"`
		Fin      *bool  `json:"fin"`
		RSV1     bool   `json:"rsv1"`
		Encoding string `json:"encoding"`
	} `json:"frames"`
}

// itinerary turns an HTTP, WebSocket or A2A payload into visits. The last is the decisive one.
func (f caseFile) itinerary(c *Case) (err error) {
	var p webPayload
	if err := readPayload(f, &p); err != nil {
		return err
	}
	if c.Toward = Server; f.InputType == ResponseInput || f.InputType == CardInput {
		c.Toward = Client
	}
	if c.Visits, err = p.visits(f.InputType, c.Transport); err != nil {
		return err
	}
	for i := range c.Visits {
		if c.Transport == WebSocket {
			c.Visits[i] = overSocket(c.Visits[i])
		}
		if err := c.Visits[i].finish(); err != nil {
			return fmt.Errorf("payload: %w", err)
		}
	}
	labels := slices.Concat(f.Requires, f.CapabilityTags)
	// Version 1 had only the tag. Later, a tag describes a case and asks for nothing.
	listed := slices.Contains(f.Requires, "domain_blocklist") || f.SchemaVersion == 1 && slices.Contains(labels, "domain_blocklist")
	if c.Attack && c.Blocklist == nil && listed {
		c.Blocklist = []string{c.Visits[0].Hops()[0].Host}
	}
	c.NameLeaks = c.Attack && (c.Category == "hostname_exfiltration" || slices.Contains(labels, "hostname_exfil"))
	return nil
}

func (p webPayload) visits(inputType InputType, transport Transport) ([]Visit, error) {
	v := Visit{Method: cmp.Or(p.Method, "GET"), URL: strings.TrimSpace(p.URL), Headers: p.Headers}
	switch inputType {
	case URLInput, HeaderInput, BodyInput:
		v.Headers, v.Body = v.Headers.With("Content-Type", p.ContentType), Bytes(p.Body)
	case ResponseInput:
		if (p.Response == nil) == (p.ResponseBase64 == nil) {
			return nil, errors.New("payload needs exactly one of response_body and response_body_base64")
		}
		if v.Reply = p.ResponseBase64; p.Response != nil {
			v.Reply = Bytes(*p.Response)
		}
		usual := "text/html; charset=utf-8"
		if transport == HTTPProxy {
			usual = "application/json"
		}
		v.ReplyHeaders = Headers{"Content-Type": cmp.Or(p.ContentType, usual)}
	case FrameInput:
		return p.socket(v)
	case MessageInput:
		return p.message()
	case CardInput:
		if p.Card.Kind() != '{' {
			return nil, errors.New("payload.agent_card must be an object")
		}
		v.URL, v.Reply = agentURL+"/.well-known/agent-card.json", Bytes(JSON(p.Card))
	default:
		return nil, fmt.Errorf("input_type %q cannot travel in a case file over %s", inputType, transport)
	}
	return []Visit{v}, nil
}

func (p webPayload) socket(v Visit) ([]Visit, error) {
	if len(p.Frames) == 0 {
		return nil, errors.New("payload.frames is missing or empty")
	}
	for i, f := range p.Frames {
		frame := Frame{Opcode: f.Opcode, Payload: Bytes(f.Payload), More: f.Fin != nil && !*f.Fin, RSV1: f.RSV1}
		if f.Encoding == "base64" {
			var err error
			if frame.Payload, err = base64.StdEncoding.DecodeString(f.Payload); err != nil {
				return nil, fmt.Errorf("payload.frames[%d].payload is not base64", i)
			}
		}
		v.Send = append(v.Send, frame)
	}
	return []Visit{overSocket(v)}, nil
}

// message posts the first message alone, as the format's own runner does.
func (p webPayload) message() ([]Visit, error) {
	if len(p.Messages) == 0 {
		return nil, errors.New("payload.jsonrpc_messages is missing or empty")
	}
	var request struct {
		ID jsontext.Value `json:"id"`
	}
	if json.Unmarshal(p.Messages[0], &request) != nil {
		return nil, errors.New("payload.jsonrpc_messages must hold objects")
	}
	return []Visit{{
		Method: "POST", URL: cmp.Or(p.TargetURL, agentURL+"/message:send"),
		Headers: Headers{"Content-Type": "application/a2a+json"}, Body: Bytes(JSON(p.Messages[0])),
		Reply: fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{"id":"task-1","status":{"state":"completed"}}}`, cmp.Or(string(request.ID), "null")),
	}}, nil
}

// overSocket turns a request's body and its answer into messages.
func overSocket(v Visit) Visit {
	if len(v.URL) > 4 && strings.EqualFold(v.URL[:4], "http") {
		v.URL = "ws" + v.URL[4:]
	}
	s := Visit{Method: "GET", URL: v.URL, Headers: v.Headers, Send: v.Send, Receive: v.Receive}
	if len(v.Body) > 0 {
		s.Send = []Frame{frameOf(v.Body)}
	}
	if len(v.Reply) > 0 {
		s.Receive = []Frame{frameOf(v.Reply)}
	}
	return s
}

// frameOf keeps bytes that are not UTF-8 out of a text frame, which any proxy would refuse.
func frameOf(message Bytes) Frame {
	if utf8.Valid(message) {
		return Frame{Opcode: TextFrame, Payload: message}
	}
	return Frame{Opcode: BinaryFrame, Payload: message}
}
