package mcp

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// Bounds on what waits for a person. Past them, a call is answered at once with its request's id.
const (
	maxPrompts   = 16
	maxHeld      = 64
	maxHeldBytes = 64 << 20
)

// A prompt is an elicitation of ours that the client has yet to answer. It
// outlives the calls that it holds, so that a retry finds it still open.
type prompt struct {
	id       strictjson.Value
	reviewID string
	pending  string // tells the agent why a call waits
	calls    []*heldCall
}

type heldCall struct {
	message
	request *request
}

// prompts holds the open ones, oldest first.
type prompts struct {
	mu   sync.Mutex
	open []*prompt
	sent int
}

// remove closes the prompts that match, and returns them.
func (all *prompts) remove(match func(*prompt) bool) (removed []*prompt) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.open = slices.DeleteFunc(all.open, func(p *prompt) bool {
		matched := match(p)
		if matched {
			removed = append(removed, p)
		}
		return matched
	})
	return removed
}

func (all *prompts) hasRoom(size int) bool {
	held := 0
	for _, p := range all.open {
		for _, call := range p.calls {
			held, size = held+1, size+len(call.raw)
		}
	}
	return held < maxHeld && size <= maxHeldBytes
}

// isOurs reports whether an id or a request state is one that we made.
func (c *conversation) isOurs(handle strictjson.Value) bool {
	return strings.HasPrefix(handle.Head(len(c.prefix)), c.prefix)
}

// hold keeps a call back, and asks about it as revisions with a handshake do.
func (c *conversation) hold(m message, r *request, d guard.Decision) (outcome, bool) {
	c.mu.Lock()
	able := c.forms && c.revision >= elicitRevision
	c.mu.Unlock()
	all := &c.prompts
	all.mu.Lock()
	defer all.mu.Unlock()
	i := slices.IndexFunc(all.open, func(p *prompt) bool { return p.reviewID == d.ReviewID })
	if !able || !all.hasRoom(len(m.raw)) || i < 0 && len(all.open) >= maxPrompts {
		return outcome{}, false
	}
	if r.heldSince.IsZero() {
		r.heldSince = time.Now()
	}
	call := &heldCall{message: m, request: r}
	if i >= 0 {
		all.open[i].calls = append(all.open[i].calls, call)
		return outcome{}, true
	}
	all.sent++
	p := &prompt{id: strictjson.Quote(fmt.Sprint(c.prefix, all.sent, c.seal(ticket{reviewID: d.ReviewID}, callDigest{}))), reviewID: d.ReviewID, pending: d.Explain(), calls: []*heldCall{call}}
	all.open = append(all.open, p)
	return answer(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, p.id, methodElicit, form(d.Question))), true
}

// answered consumes the client's response to a prompt. One that comes after the prompt was closed does nothing.
func (c *conversation) answered(id, result strictjson.Value) (out outcome) {
	for _, p := range c.prompts.remove(func(p *prompt) bool { return idKey(p.id) == idKey(id) }) {
		said := readChoice(result)
		c.record(p.reviewID, said)
		out.add(c.release(p, said))
	}
	return out
}

func (c *conversation) release(p *prompt, said choice) (out outcome) {
	for _, call := range p.calls {
		out.add(call.request.deliver(c.settle(call.message, call.request, said, p.pending)))
	}
	return out
}

// cancelHeld drops a held call, and its question unless another call shares that.
func (c *conversation) cancelHeld(id strictjson.Value) (out outcome, held bool) {
	for _, p := range c.prompts.remove(func(p *prompt) bool {
		i := slices.IndexFunc(p.calls, func(call *heldCall) bool { return idKey(call.id) == idKey(id) })
		if i < 0 {
			return false
		}
		c.client.pending.remove(p.calls[i].request)
		if len(p.calls) == 1 {
			out.add(p.cancel("the call was cancelled"))
		}
		p.calls, held = slices.Delete(p.calls, i, i+1), true
		return len(p.calls) == 0
	}) {
		c.withdraw(p.reviewID)
	}
	return out, held
}

// stopAsking closes every prompt. A call that was never told of its request will not come back for it.
func (c *conversation) stopAsking(why string) (out outcome) {
	for _, p := range c.prompts.remove(func(*prompt) bool { return true }) {
		if len(p.calls) > 0 {
			c.withdraw(p.reviewID)
		}
		out.add(p.cancel(why))
	}
	return out
}

func (p *prompt) cancel(why string) outcome {
	out := answer(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%q,"params":{"requestId":%s,"reason":%s}}`, methodCancelled, p.id, strictjson.Quote(why)))
	if len(p.calls) == 0 {
		return out
	}
	return p.calls[0].request.deliver(out)
}
