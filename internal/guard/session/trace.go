package session

import (
	"slices"

	"stockade.example/stockade/internal/inspect/fingerprint"
	"stockade.example/stockade/internal/inspect/unwrap"
)

// A Leak is something from an earlier result that a text holds.
type Leak struct {
	Origin *Origin
	Secret bool
}

// A Trace gathers the pieces that the texts of one call hold.
type Trace struct{ secrets, private fingerprint.Found }

// Pieces returns how many were found.
func (t *Trace) Pieces() int { return len(t.secrets.Pieces) + len(t.private.Pieces) }

// Follows reports whether the session has any text to look for.
func (s *Session) Follows() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return !s.secrets.Empty() || !s.private.Empty()
}

// Trace returns what a text plainly holds, under any encoding, and adds to t its lesser pieces.
func (s *Session) Trace(text []byte, work *unwrap.Allowance, t *Trace) []Leak {
	s.mu.RLock()
	defer s.mu.RUnlock()
	t.secrets.Sources, t.private.Sources = nil, nil
	find := func(text []byte) {
		s.secrets.Find(text, &t.secrets)
		s.private.Find(text, &t.private)
	}
	// The secret scanner reports whatever the bounds of unwrapping leave unread.
	work.Walk(text, func(v *unwrap.View) { find(v.Text) })
	for disguised := range fingerprint.Disguises(text) {
		find(disguised)
	}
	return s.leaks(t.secrets.Sources, t.private.Sources)
}

// Completed returns what the pieces in t give away, with those recorded before.
func (s *Session) Completed(t *Trace) []Leak {
	s.mu.RLock()
	defer s.mu.RUnlock()
	completed := func(index *fingerprint.Index, pieces []fingerprint.Piece) (sources []fingerprint.Source) {
		for _, p := range pieces {
			if source, ok := index.Completes(p); ok && !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
		return sources
	}
	return s.leaks(completed(s.secrets, t.secrets.Pieces), completed(s.private, t.private.Pieces))
}

func (s *Session) leaks(secrets, private []fingerprint.Source) (all []Leak) {
	for i, source := range slices.Concat(secrets, private) {
		all = append(all, Leak{s.origins[source], i < len(secrets)})
	}
	return all
}
