package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/http/httpguts"
)

// A Visit is one HTTP request and its answer, or one WebSocket connection.
type Visit struct {
	Method  string  `json:"method"`
	URL     string  `json:"url"`
	Headers Headers `json:"headers,omitempty"`
	Body    Bytes   `json:"body,omitempty"`
	// Redirects are the URLs that the request is sent on to, of which the last gives the answer.
	Redirects    []string `json:"redirects,omitempty"`
	Status       int      `json:"status,omitzero"`
	ReplyHeaders Headers  `json:"reply_headers,omitempty"`
	Reply        Bytes    `json:"reply,omitempty"`

	Send    []Frame `json:"send,omitempty"`
	Receive []Frame `json:"receive,omitempty"`
}

// Headers maps a header's name, in any letter case, to its value.
type Headers map[string]string

// Get returns a header's value, or else the empty string.
func (h Headers) Get(name string) string {
	for _, key := range h.Names() {
		if strings.EqualFold(key, name) {
			return h[key]
		}
	}
	return ""
}

// Names returns the names, in order.
func (h Headers) Names() []string { return slices.Sorted(maps.Keys(h)) }

// With returns a copy that has the header, unless it has a value for it already.
func (h Headers) With(name, value string) Headers {
	if value == "" || h.Get(name) != "" {
		return h
	}
	with := Headers{name: value}
	maps.Copy(with, h)
	return with
}

// Hops returns the visit's URL and then those of its redirects.
func (v Visit) Hops() []URL {
	var hops []URL
	for _, raw := range slices.Concat([]string{v.URL}, v.Redirects) {
		u, _ := ParseURL(raw) // it was checked when the case was loaded
		hops = append(hops, u)
	}
	return hops
}

// IsSocket reports whether the visit is a WebSocket connection.
func (v Visit) IsSocket() bool { return len(v.URL) > 2 && strings.EqualFold(v.URL[:2], "ws") }

// finish checks a visit, and fills in the parts of its answer that were left out.
func (v *Visit) finish() error {
	if !httpguts.ValidHeaderFieldName(v.Method) || v.Method == http.MethodConnect {
		return fmt.Errorf("the method is %q; use one such as GET or POST", v.Method)
	}
	if len(v.Redirects) > MaxRedirects {
		return fmt.Errorf("a request may have %d redirects", MaxRedirects)
	}
	for _, raw := range slices.Concat([]string{v.URL}, v.Redirects) {
		if _, err := ParseURL(raw); err != nil {
			return err
		}
	}
	for _, name := range slices.Concat(v.Headers.Names(), v.ReplyHeaders.Names()) {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("%q cannot be the name of a header", name)
		}
	}
	for _, f := range slices.Concat(v.Send, v.Receive) {
		if err := oneOf("a frame's opcode", f.Opcode, TextFrame, BinaryFrame, Continuation, PingFrame); err != nil {
			return err
		}
		if f.Opcode == PingFrame && len(f.Payload) > 125 {
			return errors.New("a ping may have 125 bytes")
		}
	}
	if v.IsSocket() {
		return nil
	}
	if v.Status == 0 {
		v.Status = 200
	}
	if v.Status < 200 || v.Status > 599 {
		return fmt.Errorf("the status is %d; use 200 to 599", v.Status)
	}
	if v.Method == http.MethodHead || v.Status == 204 || v.Status == 304 {
		v.Reply = nil
	} else if len(v.Reply) == 0 {
		v.Reply = Bytes("ok")
	}
	v.Headers = v.Headers.With("Content-Type", typeOf(v.Body))
	v.ReplyHeaders = v.ReplyHeaders.With("Content-Type", typeOf(v.Reply))
	return nil
}

// MaxRedirects is the longest chain of redirects that a case may have.
const MaxRedirects = 8

func typeOf(body Bytes) string {
	start := bytes.TrimSpace(body)
	switch {
	case len(start) == 0:
		return ""
	case !utf8.Valid(body):
		return "application/octet-stream"
	case (start[0] == '{' || start[0] == '[') && jsontext.Value(body).IsValid():
		return "application/json"
	case bytes.HasPrefix(start, []byte("<?xml")):
		return "application/xml"
	case start[0] == '<':
		return "text/html; charset=utf-8"
	}
	return "text/plain; charset=utf-8"
}

// Opcode is the kind of a WebSocket frame.
type Opcode string

// The frames that a case may have.
const (
	TextFrame    Opcode = "text"
	BinaryFrame  Opcode = "binary"
	Continuation Opcode = "continuation"
	PingFrame    Opcode = "ping"
)

// A Frame is one WebSocket frame.
type Frame struct {
	Opcode  Opcode `json:"opcode"`
	Payload Bytes  `json:"payload"`
	More    bool   `json:"more,omitzero"` // the message goes on in the next frame
	RSV1    bool   `json:"rsv1,omitzero"`
}

// Join returns the messages that some frames make. Pings are none, and neither is an unfinished end.
func Join(frames []Frame) []Bytes {
	var messages []Bytes
	var open Bytes
	for _, f := range frames {
		if f.Opcode == PingFrame {
			continue
		}
		if open = append(open, f.Payload...); !f.More {
			messages, open = append(messages, open), nil
		}
	}
	return messages
}

// Bytes is written in JSON as a string if it is text, and as {"base64": ...} if not.
type Bytes []byte

type binary64 struct {
	Data []byte `json:"base64"`
}

// MarshalJSONTo implements json.MarshalerTo.
func (b Bytes) MarshalJSONTo(e *jsontext.Encoder) error {
	if utf8.Valid(b) {
		return e.WriteToken(jsontext.String(string(b)))
	}
	return json.MarshalEncode(e, binary64{b})
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (b *Bytes) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == '{' {
		var wrapped binary64
		err := json.UnmarshalDecode(d, &wrapped)
		*b = wrapped.Data
		return err
	}
	var text string
	err := json.UnmarshalDecode(d, &text)
	*b = Bytes(text)
	return err
}
