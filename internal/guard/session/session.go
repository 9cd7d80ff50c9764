// Package session is the memory that all of one agent's guards share.
//
// A session is a journal in the store. Each process keeps a copy in memory, and
// catches up with one small query before it judges a call. The journal holds
// fingerprints, and the names and times of the calls that they came from.
package session

import (
	"sync"
	"sync/atomic"
	"time"

	"stockade.example/stockade/internal/inspect/fingerprint"
	"stockade.example/stockade/internal/store"
)

// maxOpen bounds the sessions that one process keeps in memory. Others are read again when needed.
const maxOpen = 1000

// Sessions opens the sessions of one store. It is safe for concurrent use.
type Sessions struct {
	store *store.Store
	now   func() time.Time
	mu    sync.Mutex
	open  map[string]*Session
}

// New returns the sessions of a store.
func New(s *store.Store) *Sessions {
	return &Sessions{store: s, now: time.Now, open: map[string]*Session{}}
}

// Open returns a session, as far as this process knows it. It fails only if the store has never been reached.
func (all *Sessions) Open(name string) (*Session, error) {
	key, err := all.store.Key()
	if err != nil {
		return nil, err
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.open[name]; s != nil && !s.mayHaveExpired() {
		return s, nil
	}
	for other := range all.open {
		if len(all.open) < maxOpen {
			break
		}
		delete(all.open, other)
	}
	id := key.Print("session", name)
	hasher := fingerprint.NewHasher(derive(key, "text", name))
	s := &Session{
		ID: id, Hasher: hasher, store: all.store, key: key, seal: newSeal(derive(key, "seal", name)), now: all.now,
		marks: map[mark]*Origin{}, secrets: fingerprint.NewIndex(hasher), private: fingerprint.NewIndex(hasher),
	}
	all.open[name] = s
	return s, nil
}

func derive(key store.Key, use, name string) (derived [32]byte) {
	a, b := key.Print(use, name, "1"), key.Print(use, name, "2")
	copy(derived[:], append(a[:], b[:]...))
	return derived
}

// An Origin is the call from which something was learned.
type Origin struct {
	Server string    `json:"server,omitempty"`
	Tool   string    `json:"tool,omitempty"`
	Time   time.Time `json:"time"`
	// Host is the fingerprint of the one host that the call went to, if it had one.
	Host store.Print `json:"host,omitzero"`
	// Labelled means that the policy calls the tool itself private, and not just a file that it read.
	Labelled bool `json:"labelled,omitzero"`
}

// Name returns the tool's name as a policy would write it.
func (o Origin) Name() string {
	if o.Server == "" {
		return o.Tool
	}
	return o.Server + "/" + o.Tool
}

func (o Origin) String() string { return o.Name() + " at " + o.Time.UTC().Format("15:04:05 UTC") }

// A Session is safe for concurrent use.
type Session struct {
	ID     store.Print
	Hasher fingerprint.Hasher

	store *store.Store
	key   store.Key
	seal  seal
	now   func() time.Time
	// renewed is a time from which the stored journal is known to last, in Unix seconds, or 0.
	// It goes by the wall clock, as the store does, which runs on while a machine sleeps.
	renewed atomic.Int64

	// syncing orders the journal's readers, so that mu is never held while the store is waited for.
	syncing      sync.Mutex
	syncsBegun   atomic.Uint64
	lastGoodSync uint64
	last         int64

	mu      sync.RWMutex
	marks   map[mark]*Origin
	written [kinds]int // entries of each kind, counting those that undo one
	origins []*Origin  // by fingerprint.Source
	secrets *fingerprint.Index
	private *fingerprint.Index
	backlog []entry
}

// Print returns the fingerprint of a list of texts, within this session.
func (s *Session) Print(parts ...string) store.Print {
	return s.key.Print(append([]string{string(s.ID[:])}, parts...)...)
}
