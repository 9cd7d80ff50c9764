package mcp

import (
	"bytes"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// request handles a request or a notification. A call with no id is policed
// like any other, since a server may run it all the same.
func (c *conversation) request(from *side, m message, in *batch) outcome {
	if from == c.client && m.method == methodCancelled {
		// The server has never heard of a held call.
		if out, held := c.cancelHeld(m.params.Get("requestId")); held {
			return out
		}
	}
	r := &request{id: bytes.Clone(m.id), method: m.method, stateless: m.stateless(), batch: in, exchange: from.route.exchange}
	var events []guard.Event
	var back retry
	var err error
	if from == c.server {
		events, err = c.serverEvents(m, r)
	} else if m, back, err = c.resume(m, r); err == nil {
		events, err = c.clientEvents(m, r)
	}
	if err == nil && m.isRequest() {
		if err = from.pending.add(r); err == nil && r.exchange != nil {
			r.exchange.requests = append(r.exchange.requests, r)
		}
	}
	if err != nil {
		text := c.malformed(from, err)
		if !m.isRequest() {
			return outcome{}
		}
		return answer(errorReply(m.id, codeInvalid, text))
	}

	if back.round != nil {
		c.record(back.reviewID, back.said)
		return c.settle(m, r, back.said, back.pending)
	}
	edits, d := c.judge(from, m, events[0], events[1:]...)
	return c.carryOut(from, m, r, edits, d)
}

// carryOut forwards a request that has been judged, refuses it, or asks about it.
func (c *conversation) carryOut(from *side, m message, r *request, edits []strictjson.Edit, d guard.Decision) outcome {
	if from == c.client {
		if out, asked := c.ask(m, r, d); asked {
			return out
		}
	}
	if d.Verdict.Refuses() {
		return c.refuse(from, r, d.Explain())
	}
	if m.isRequest() && !from.pending.admit(r, d.Cause) {
		return outcome{}
	}
	v, in := m.raw.Edit(edits...), r.batch
	if r.elicits {
		v = c.labelled(v)
	}
	out := forward(v)
	if m.method == methodCancelled {
		// The answer that our refusals were waiting for may now never come.
		if held := from.pending.cancel(m.params.Get("requestId")).takeRefusals(); in == nil {
			out.back = asArray(held)
		} else {
			out.back = held
		}
	}
	if in != nil && m.isRequest() {
		in.awaited = true
	}
	return out
}
