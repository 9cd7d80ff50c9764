package mcp

import (
	"errors"
	"fmt"
	"sync/atomic"

	"stockade.example/stockade/internal/strictjson"
)

const maxBatch = 1000

// A batch holds our answers to some of a batch's requests until the peer has
// answered the others, since the sender expects one array.
type batch struct {
	refusals atomic.Pointer[[]strictjson.Value]
	awaited  bool // whether any of its requests went on
}

func (b *batch) takeRefusals() []strictjson.Value {
	if b == nil {
		return nil
	}
	if held := b.refusals.Swap(nil); held != nil {
		return *held
	}
	return nil
}

func (c *conversation) batch(from *side, v strictjson.Value) outcome {
	var elements []strictjson.Value
	for element := range v.Elements() {
		if elements = append(elements, element); len(elements) > maxBatch {
			break
		}
	}
	fault := c.batchFault(len(elements))
	if fault != nil {
		return c.refuseBatch(from, elements, fault)
	}

	var all outcome
	b, intact := new(batch), true
	for _, element := range elements {
		out, settled := c.message(from, element, b)
		out.onward = append(out.onward, settled.takeRefusals()...)
		intact = intact && len(out.onward) == 1 && out.onward[0].Is(element)
		all.add(out)
	}
	if b.awaited && all.back != nil {
		held := all.back
		b.refusals.Store(&held)
		all.back = nil
	}
	if intact {
		return outcome{onward: []strictjson.Value{v}, back: asArray(all.back)}
	}
	return outcome{onward: asArray(all.onward), back: asArray(all.back)}
}

func (c *conversation) batchFault(size int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.revision != batchRevision:
		return errors.New("a batch is allowed only under protocol revision " + batchRevision)
	case size == 0:
		return errors.New("the batch is empty")
	case size > maxBatch:
		return fmt.Errorf("the batch is past the limit of %d messages", maxBatch)
	}
	return nil
}

// refuseBatch answers each request in a batch, and fails those that it was answering.
func (c *conversation) refuseBatch(from *side, elements []strictjson.Value, fault error) outcome {
	var out outcome
	text := c.malformed(from, fault)
	for _, element := range elements {
		if s := sniff(element); s.id != nil && s.call {
			out.back = append(out.back, errorReply(s.id, codeInvalid, text))
		} else if s.id != nil {
			out.onward = append(out.onward, fail(text, from.peer.pending.take(s.id)).onward...)
		}
	}
	if out.back == nil && from == c.client {
		out.back = append(out.back, errorReply(nil, codeInvalid, text))
	}
	return out
}

func asArray(messages []strictjson.Value) []strictjson.Value {
	if len(messages) == 0 {
		return nil
	}
	return []strictjson.Value{strictjson.NewArray(messages...)}
}
