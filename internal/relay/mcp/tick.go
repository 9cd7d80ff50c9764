package mcp

import (
	"fmt"
	"slices"
	"time"
)

const (
	tickEvery     = 500 * time.Millisecond
	progressEvery = 5 * time.Second
	// holdFor stays clear of the sixty seconds after which clients give up, progress or not.
	holdFor = 50 * time.Second
)

const noAnswerYet = "There is no answer yet from the user. The wait expired, which is not a refusal.\n"

// nextTick says when tick is next due. It is nil while no prompt is open.
func (c *conversation) nextTick() <-chan time.Time {
	c.prompts.mu.Lock()
	defer c.prompts.mu.Unlock()
	if len(c.prompts.open) == 0 {
		return nil
	}
	return time.After(tickEvery)
}

// tick tends the open prompts. It takes its turn among the client's frames, so
// that a cancellation cannot overtake the call that it is for.
func (c *conversation) tick() (out outcome) {
	// If the store is down, the prompts stay open and the calls time out.
	if waiting, err := c.Guard.Waiting(); err == nil {
		for _, p := range c.prompts.remove(func(p *prompt) bool { return !slices.Contains(waiting, p.reviewID) }) {
			out.add(p.cancel("the request was answered elsewhere, or has expired"))
			out.add(c.release(p, unanswered))
		}
	}
	c.prompts.mu.Lock()
	defer c.prompts.mu.Unlock()
	for _, p := range c.prompts.open {
		p.calls = slices.DeleteFunc(p.calls, func(call *heldCall) bool {
			waited := time.Since(call.request.heldSince)
			if waited >= holdFor {
				out.add(call.request.deliver(c.refuse(c.client, call.request, noAnswerYet+p.pending)))
				return true
			}
			out.add(call.request.deliver(call.progress(int(waited / progressEvery))))
			return false
		})
	}
	return out
}

// progress tells the client that the call is alive, once for each beat.
func (call *heldCall) progress(beat int) outcome {
	if beat <= call.request.beats {
		return outcome{}
	}
	call.request.beats = beat
	token := call.params.Get("_meta", "progressToken")
	if !token.IsSet() {
		return outcome{}
	}
	// Progress must rise, and the server's own is still to come, so ours stays near zero.
	return answer(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"notifications/progress","params":`+
		`{"progressToken":%s,"progress":0.%06d,"message":"Stockade is waiting for the user's approval"}}`, token, beat))
}
