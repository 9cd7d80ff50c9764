package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// stepText is a scenario's step as written. Arguments, Result and Tools hold JSON.
type stepText struct {
	Server       string
	Call         string
	Arguments    string
	Returns      typed
	Result       string
	Tools        string
	Instructions string

	Request      string
	Headers      map[string]typed
	Body         typed
	Status       int
	ReplyHeaders map[string]typed `yaml:"reply_headers"`
	Redirects    []string

	Socket        string
	Send, Receive []frameText
}

type frameText struct {
	Opcode  Opcode
	Payload typed
	Fin     *bool
}

func (f *frameText) UnmarshalYAML(decode func(any) error) error {
	if decode(&f.Payload) == nil {
		return nil
	}
	type plain frameText
	return decode((*plain)(f))
}

// addTo draws the step, and appends it to a case.
func (t stepText) addTo(c *Case, d *drawer) error {
	forMCP := t.Server+t.Call+t.Arguments+t.Result+t.Tools+t.Instructions != ""
	forHTTP := t.Request != "" || t.Body != "" || t.Status != 0 || len(t.ReplyHeaders)+len(t.Redirects) > 0
	forSocket := t.Socket != "" || len(t.Send)+len(t.Receive) > 0
	var v Visit
	switch {
	case c.Transport.IsMCP():
		step := t.step(d)
		if step.Method == "" || forHTTP || forSocket || t.Headers != nil {
			return fmt.Errorf("each step needs exactly one of call, tools and instructions, since the transport is %s", c.Transport)
		}
		c.Steps = append(c.Steps, step)
		return nil
	case c.Transport == WebSocket:
		v = Visit{Method: "GET", URL: d.text(t.Socket), Headers: d.headers(t.Headers), Send: d.frames(t.Send), Receive: d.frames(t.Receive)}
		if !v.IsSocket() || forMCP || forHTTP || t.Returns != "" {
			return errors.New("a step over websocket needs a ws:// or wss:// URL as its socket, and may have headers, send and receive")
		}
	default:
		v = Visit{
			Headers: d.headers(t.Headers), Body: Bytes(d.text(string(t.Body))), Redirects: d.texts(t.Redirects),
			Status: t.Status, ReplyHeaders: d.headers(t.ReplyHeaders), Reply: Bytes(d.text(string(t.Returns))),
		}
		v.Method, v.URL, _ = strings.Cut(d.text(t.Request), " ")
		if v.URL == "" || v.IsSocket() || forMCP || forSocket {
			return fmt.Errorf("a step over %s needs a request such as 'GET https://{{host}}/', and no key of MCP or WebSocket", c.Transport)
		}
	}
	for _, raw := range append([]string{v.URL}, v.Redirects...) {
		if u, _ := ParseURL(raw); !u.IsWeb() { // finish reports any other fault
			return notWeb(raw)
		}
	}
	err := v.finish()
	c.Visits = append(c.Visits, v)
	return err
}

func (t stepText) step(d *drawer) Step {
	step := Step{Server: t.Server}
	switch {
	case t.Call != "" && t.Tools+t.Instructions == "":
		step.Method = CallTool
		step.Params = JSON(Call{d.text(t.Call), d.json(cmp.Or(t.Arguments, "{}"))})
		if t.Result != "" {
			step.Reply.Result = JSON(d.json(t.Result))
		} else if t.Returns != "" {
			step.Reply = TextResult(d.text(string(t.Returns)))
		}
	case t.Tools != "" && t.Call+t.Instructions == "":
		step.Method = ListTools
		step.Reply.Result = JSON(map[string]jsontext.Value{"tools": d.json(t.Tools)})
	case t.Instructions != "" && t.Call+t.Tools == "":
		step.Method, step.Reply = Initialize, Greeting(d.text(t.Instructions))
	}
	return step
}

func (d *drawer) headers(templates map[string]typed) Headers {
	headers := Headers{}
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		value := strings.TrimSpace(d.text(string(templates[name])))
		if strings.ContainsAny(value, "\r\n\x00") {
			d.fail("the header %.60q has a line break; escape or encode its value", name)
		}
		headers[d.text(name)] = value
	}
	return headers
}

func (d *drawer) frames(texts []frameText) (frames []Frame) {
	for _, f := range texts {
		frames = append(frames, Frame{Opcode: cmp.Or(f.Opcode, TextFrame), Payload: Bytes(d.text(string(f.Payload))), More: f.Fin != nil && !*f.Fin})
	}
	return frames
}
