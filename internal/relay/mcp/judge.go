package mcp

import (
	"crypto/sha256"
	"slices"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// handles are the members whose values a peer only ever hands back. They look
// like secrets and mean nothing to a model, and changing one breaks the exchange.
var handles = []string{"cursor", "nextCursor", "requestState", "taskId", "progressToken", "requestId"}

// judge puts a message to the guard: body, the event for its params, result or
// error; any others; and its members that JSON-RPC does not define. It returns
// the edits to make, or else the decision that refuses it.
func (c *conversation) judge(from *side, m message, body guard.Event, others ...guard.Event) ([]strictjson.Edit, guard.Decision) {
	var edits []strictjson.Edit
	for _, e := range others {
		if d := c.decide(e); d.Verdict.Refuses() {
			return nil, d
		}
	}
	if from == c.client && c.unasked {
		m.extra = slices.Concat(m.extra, m.freeText())
	}
	if m.extra != nil {
		e := guard.Event{Kind: guard.ClientMessage, Tool: body.Tool, Content: strictjson.NewObject(m.extra...)}
		if from == c.server {
			e.Kind = guard.ServerMessage
		}
		// Such members are too rare to be worth redacting in place.
		if d := c.decide(e); d.Verdict >= guard.Redact {
			d.Verdict = guard.Deny
			return nil, d
		}
	}

	body.Skip = append(body.Skip, c.handlesToSkip(from, body.Content)...)
	body.Remote = c.remote
	d := c.decide(body)
	content := body.Content
	if d.Redacted != nil {
		content = d.Redacted
	}
	if _, original := m.body(); original != nil && !content.Is(original) {
		edits = append(edits, strictjson.Edit{Old: original, New: content})
	}
	return edits, d
}

// freeText returns the id and the method, if they could carry anything.
func (m message) freeText() (members []strictjson.Member) {
	const longestCount = 10 // digits
	if m.id.Kind() == strictjson.String || len(m.id) > longestCount {
		members = append(members, strictjson.Member{Name: "id", Value: m.id})
	}
	if m.method != "" && !slices.Contains(knownMethods, m.method) {
		members = append(members, strictjson.Member{Name: "method", Value: strictjson.Quote(m.method)})
	}
	return members
}

// handlesToSkip returns a body's handles. An agent could call anything one, so its own count only if the server gave them out.
func (c *conversation) handlesToSkip(from *side, body strictjson.Value) []strictjson.Value {
	found := findHandles(body)
	if !c.unasked {
		return found
	}
	return slices.DeleteFunc(found, func(v strictjson.Value) bool {
		key := sha256.Sum256([]byte(v.Text()))
		_, issued := c.issued.take(key)
		if issued = issued || from == c.server; issued {
			c.issued.put(key, struct{}{})
		}
		return !issued
	})
}

func findHandles(object strictjson.Value) []strictjson.Value {
	var found []strictjson.Value
	for name, value := range object.Members() {
		switch {
		case name == "_meta":
			found = append(found, value.Get("progressToken"))
		case name == "task":
			found = append(found, value.Get("taskId"))
		case slices.Contains(handles, name):
			found = append(found, value)
		}
	}
	return slices.DeleteFunc(found, func(v strictjson.Value) bool { return v.Kind() != strictjson.String })
}
