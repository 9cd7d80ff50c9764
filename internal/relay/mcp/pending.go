package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// maxPending bounds the requests that one side may have in flight.
const maxPending = 10_000

// A request is one that awaits its response.
type request struct {
	id        strictjson.Value
	method    string
	tool      string  // of a call, or of the call behind a task
	cursor    *string // of a tool listing; nil on the first page
	stateless bool
	batch     *batch
	cause     *guard.Cause

	order     int
	cancelled bool
}

// pending holds the requests of one direction. It is safe for concurrent use.
type pending struct {
	mu       sync.Mutex
	requests map[string]*request
	added    int
	closed   error
}

// idKey tells 1 from "1", and takes "a" and "\u0061" for the same.
func idKey(id strictjson.Value) string {
	if id.Kind() == strictjson.String {
		return `"` + id.Text()
	}
	if string(id) == "-0" {
		return "0"
	}
	return string(id)
}

var errDuplicateID = errors.New("its id is that of a request still in flight")

func (p *pending) add(r *request) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.requests) >= maxPending {
		// A cancelled request need never be answered.
		maps.DeleteFunc(p.requests, func(_ string, r *request) bool { return r.cancelled })
	}
	key := idKey(r.id)
	switch {
	case p.closed != nil:
		return p.closed
	case p.requests[key] != nil:
		return errDuplicateID
	case len(p.requests) >= maxPending:
		return fmt.Errorf("the limit of %d requests in flight has been reached", maxPending)
	case p.requests == nil:
		p.requests = map[string]*request{}
	}
	p.added++
	r.order = p.added
	p.requests[key] = r
	return nil
}

// admit notes what the guard made of a request that is about to go on.
func (p *pending) admit(r *request, cause *guard.Cause) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.cause == nil {
		r.cause = cause
	}
}

// take removes and returns the request that a response answers, or nil.
func (p *pending) take(id strictjson.Value) *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := idKey(id)
	if p.requests[key] == nil {
		key = p.rounded(id)
	}
	r := p.requests[key]
	delete(p.requests, key)
	return r
}

// rounded finds the one request whose id a peer would turn into this one by
// reading it as a float, as JavaScript does.
func (p *pending) rounded(id strictjson.Value) string {
	want, err := strconv.ParseFloat(string(id), 64)
	if err != nil {
		return ""
	}
	found := ""
	for key := range p.requests {
		if n, err := strconv.ParseFloat(key, 64); err == nil && n == want {
			if found != "" {
				return ""
			}
			found = key
		}
	}
	return found
}

// cancel marks a request as no longer awaited. Its id stays taken, since a
// reply may already be on its way. It returns the request's batch, if any.
func (p *pending) cancel(id strictjson.Value) *batch {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := p.requests[idKey(id)]
	if r == nil {
		return nil
	}
	r.cancelled = true
	return r.batch
}

// awaited reports whether any request still wants an answer.
func (p *pending) awaited() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.requests {
		if !r.cancelled {
			return true
		}
	}
	return false
}

// abandon gives up on every awaited request and returns them, oldest first.
// If closed is not nil, later requests fail with it.
func (p *pending) abandon(closed error) []*request {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = cmp.Or(p.closed, closed)
	all := slices.SortedFunc(maps.Values(p.requests), func(a, b *request) int { return a.order - b.order })
	clear(p.requests)
	return slices.DeleteFunc(all, func(r *request) bool { return r.cancelled })
}
