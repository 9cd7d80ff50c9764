package mcp

import (
	"container/list"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"
)

// A conversation that is forgotten goes on as it would on another replica.
const (
	maxConversations = 10_000
	idleLife         = time.Hour
)

// A seat is a conversation's place in a table.
type seat struct {
	*conversation
	key, name string // with and without its caller
	greeted   bool   // whether its handshake was seen
	users     int
	left      time.Time
	idle      *list.Element // its place in the queue to be forgotten, while it has no users
}

// A table holds the conversations of an HTTP relay, by caller, server and session id.
type table struct {
	mu    sync.Mutex
	seats map[string]*seat
	// owned holds, by name, those whose handshake was seen, which no other caller may join.
	owned map[string]*seat
	idle  list.List // longest idle first
}

func digest(texts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

func newSeat(t Target, id string) *seat {
	name := digest(t.URL.Scheme, t.URL.Host, t.URL.Path, id)
	return &seat{key: name + t.Session, name: name}
}

// enter returns a session's seat, which leave gives up, or nil if the session is another caller's.
func (all *table) enter(t Target, id string, config Config) *seat {
	s := newSeat(t, id)
	all.mu.Lock()
	defer all.mu.Unlock()
	all.expire()
	switch known := all.seats[s.key]; {
	case all.owned[s.name] != nil && !t.Proxied && (known == nil || !known.greeted):
		// Callers share the upstream's credentials, so it cannot tell them apart. To have named the id first is no claim.
		return nil
	case known != nil:
		s = known
	default:
		s.conversation = newConversation(config)
		all.add(s)
	}
	if s.users++; s.idle != nil {
		all.idle.Remove(s.idle)
		s.idle = nil
	}
	return s
}

func (all *table) leave(s *seat) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s.users--; s.users == 0 && all.seats[s.key] == s {
		s.left, s.idle = time.Now(), all.idle.PushBack(s)
	}
}

// begin seats a conversation under the id that its handshake was answered with.
func (all *table) begin(t Target, id string, c *conversation) {
	s := newSeat(t, id)
	all.mu.Lock()
	defer all.mu.Unlock()
	if old := all.seats[s.key]; old != nil {
		all.remove(old)
	}
	all.add(s)
	s.greeted = true
	s.conversation, s.left, s.idle, all.owned[s.name] = c, time.Now(), all.idle.PushBack(s), s
}

func (all *table) end(s *seat) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.remove(s)
}

// add makes room if it can. Those in use are bounded by the listener's connections.
func (all *table) add(s *seat) {
	if all.seats == nil {
		all.seats, all.owned = map[string]*seat{}, map[string]*seat{}
	}
	for len(all.seats) >= maxConversations && all.idle.Len() > 0 {
		all.remove(all.idle.Front().Value.(*seat))
	}
	all.seats[s.key] = s
}

func (all *table) expire() {
	for e := all.idle.Front(); e != nil && time.Since(e.Value.(*seat).left) >= idleLife; e = all.idle.Front() {
		all.remove(e.Value.(*seat))
	}
}

func (all *table) remove(s *seat) {
	if all.seats[s.key] == s {
		delete(all.seats, s.key)
	}
	if all.owned[s.name] == s {
		delete(all.owned, s.name)
	}
	if s.idle != nil {
		all.idle.Remove(s.idle)
		s.idle = nil
	}
}
