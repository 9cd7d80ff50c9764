package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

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
	elicits   bool // whether a server's message has questions for the person
	batch     *batch
	cause     *guard.Cause
	exchange  *exchange // that brought it, over HTTP
	unseen    bool      // whether only its response was seen

	call    callDigest   // of a stateless call
	resumes *guard.Cause // of the round before, if the server paused the call

	heldSince time.Time // when it began to wait for a person
	beats     int       // of progress, since then

	order     int
	sent      bool // until then, the peer has no say about it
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

// admit notes what the guard made of a request that is about to go on. It
// reports false if the request has been answered already.
func (p *pending) admit(r *request, cause *guard.Cause) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	r.cause, r.sent = cmp.Or(r.cause, cause), true
	return p.requests[idKey(r.id)] == r
}

// remove drops a request that will not go on. It reports false if the request has been answered already.
func (p *pending) remove(r *request) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := idKey(r.id)
	if p.requests[key] != r {
		return false
	}
	delete(p.requests, key)
	return true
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
	if r == nil || !r.sent {
		return nil
	}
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

// holds reports whether an id is taken.
func (p *pending) holds(id strictjson.Value) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests[idKey(id)] != nil
}

// find returns the requests that have some ids.
func (p *pending) find(ids []strictjson.Value) (found []*request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, id := range ids {
		if r := p.requests[idKey(id)]; r != nil {
			found = append(found, r)
		}
	}
	return found
}

// owed returns those of some requests that are still awaited.
func (p *pending) owed(some []*request) []*request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(some), func(r *request) bool { return r.cancelled || p.requests[idKey(r.id)] != r })
}

// drop gives up on some requests, and returns those that were still awaited.
func (p *pending) drop(some []*request) []*request {
	return slices.DeleteFunc(p.owed(some), func(r *request) bool { return !p.remove(r) })
}

// awaited reports whether the peer still owes any answer.
func (p *pending) awaited() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.requests {
		if r.sent && !r.cancelled {
			return true
		}
	}
	return false
}

// abandon gives up on every request that went on, and returns those awaited, oldest first.
// If closed is not nil, it gives up on held ones too, and later requests fail with it.
func (p *pending) abandon(closed error) []*request {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = cmp.Or(p.closed, closed)
	all := slices.SortedFunc(maps.Values(p.requests), func(a, b *request) int { return a.order - b.order })
	stays := func(r *request) bool { return !r.sent && closed == nil }
	maps.DeleteFunc(p.requests, func(_ string, r *request) bool { return !stays(r) })
	return slices.DeleteFunc(all, func(r *request) bool { return r.cancelled || stays(r) })
}
