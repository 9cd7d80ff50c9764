package mcp

import (
	"errors"
	"fmt"
	"slices"

	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
)

var errOurHandle = errors.New("it uses an id or a request state that is Stockade's own")

// serverQuestions returns the params of each elicitation in a server's message.
// It fails if a client could find one that we do not, or take one for ours.
func (c *conversation) serverQuestions(m message) ([]strictjson.Value, error) {
	if m.isRequest() && c.isOurs(m.id) || m.method == methodCancelled && c.isOurs(m.params.Get("requestId")) {
		return nil, errOurHandle
	}
	var questions []strictjson.Value
	switch root, body := m.body(); {
	case m.method == methodElicit:
		questions = append(questions, body)
	case root == "error": // may list pages to visit first
		var data, pages strictjson.Value
		if err := body.Pick(field("data", &data)); err != nil {
			return nil, err
		}
		if err := data.Pick(field("elicitations", &pages)); err != nil {
			return nil, err
		}
		questions = slices.Collect(pages.Elements())
	default:
		var inputs, state strictjson.Value
		if err := body.Pick(field("inputRequests", &inputs), field("requestState", &state)); err != nil {
			return nil, err
		}
		if c.isOurs(state) {
			return nil, errOurHandle
		}
		for _, input := range inputs.Members() {
			var method, params strictjson.Value
			if err := input.Pick(field("method", &method), field("params", &params)); err != nil {
				return nil, err
			}
			if resembles(method.Text(), methodElicit) {
				questions = append(questions, params)
			}
		}
	}
	for _, params := range questions {
		if err := params.Pick(field("message", new(strictjson.Value))); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(questions, func(params strictjson.Value) bool { return params.Kind() != strictjson.Object }), nil
}

// labelled heads each of a server's questions with its name, so that none can
// pass for ours. It comes after redaction, which could otherwise cut the label.
func (c *conversation) labelled(v strictjson.Value) strictjson.Value {
	if !c.Guard.Asks() {
		return v
	}
	// Both succeeded before the redaction.
	m, _ := parseMessage(v)
	questions, _ := c.serverQuestions(m)
	label := strictjson.Quote(fmt.Sprintf("[From the server %s, not from Stockade] ", safetext.Line(c.Server)))
	var edits []strictjson.Edit
	for _, params := range questions {
		if text := params.Get("message"); text.Kind() == strictjson.String {
			edits = append(edits, strictjson.Edit{Old: text, New: slices.Concat(label[:len(label)-1], text[1:])})
			continue
		}
		rest, _ := params.Split(field("message", new(strictjson.Value)))
		edits = append(edits, strictjson.Edit{Old: params, New: strictjson.NewObject(append(rest, strictjson.Member{Name: "message", Value: label})...)})
	}
	return v.Edit(edits...)
}
