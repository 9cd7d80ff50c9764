package session

import (
	"slices"
	"time"

	"stockade.example/stockade/internal/inspect/fingerprint"
)

// A Note is what one event should add to a session.
type Note struct {
	Origin Origin
	// Secrets and Private are what a result carried. Either may be nil.
	Secrets, Private *fingerprint.Learner
	// Sent holds the pieces that a call carries.
	Sent Trace

	marks, unmarks []subject
}

type subject struct {
	kind Kind
	name string
}

// Mark marks the subjects, or with none the session itself.
func (n *Note) Mark(kind Kind, subjects ...string) {
	if kind <= Overflowed {
		subjects = []string{""}
	}
	for _, name := range subjects {
		n.marks = append(n.marks, subject{kind, name})
	}
}

// Unmark takes a mark off the subjects.
func (n *Note) Unmark(kind Kind, subjects ...string) {
	for _, name := range subjects {
		n.unmarks = append(n.unmarks, subject{kind, name})
	}
}

// Empty reports whether there is nothing to add.
func (n *Note) Empty() bool {
	return len(n.marks)+len(n.unmarks) == 0 && n.Secrets == nil && n.Private == nil && n.Sent.Pieces() == 0
}

// Record stores whatever is new in a note, and then catches up. If it fails, the note may be lost.
func (s *Session) Record(n *Note) error { return s.record(s.news(n)) }

// RecordMarks is Record for several notes that only mark, in order and in one write.
func (s *Session) RecordMarks(notes []Note) error {
	var all entry
	s.mu.RLock()
	planned := tally{map[mark]bool{}, s.written}
	for i := range notes {
		if e := s.newsAfter(&notes[i], &planned); !e.empty() {
			all.Then = append(all.Then, e)
		}
	}
	s.mu.RUnlock()
	return s.record(all)
}

func (s *Session) record(e entry) error {
	if e.empty() {
		return nil
	}
	// Order matters: an older entry could take off a mark that this one puts on.
	if err := s.storeBacklog(); err != nil {
		return err
	}
	if err := s.write(e); err != nil {
		return err
	}
	return s.Sync()
}

const retryEvery = 250 * time.Millisecond

// Keep is Record for what has happened already. If the store is down, the note
// counts in this process at once, and is stored as soon as can be.
func (s *Session) Keep(n *Note) {
	if s.Record(n) == nil {
		return
	}
	e := s.news(n)
	if e.empty() {
		return
	}
	s.apply(e)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.backlog = append(s.backlog, e); len(s.backlog) == 1 {
		time.AfterFunc(retryEvery, s.retry)
	}
}

func (s *Session) retry() {
	if s.storeBacklog() != nil {
		time.AfterFunc(retryEvery, s.retry)
	}
}

// news returns the part of a note that the session lacks and has room for. That is what bounds the journal.
func (s *Session) news(n *Note) entry {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.newsAfter(n, &tally{map[mark]bool{}, s.written})
}

// A tally counts the marks that are about to be written, on top of those that have been.
type tally struct {
	added   map[mark]bool
	written [kinds]int
}

func (s *Session) newsAfter(n *Note, t *tally) entry {
	e, overflowed := entry{Origin: n.Origin}, false
	added, written := t.added, &t.written
	for _, about := range n.marks {
		switch m := s.mark(about.kind, about.name); {
		case s.marks[m] != nil || added[m]:
		case written[m.Kind] >= MaxMarks:
			overflowed = overflowed || !m.Kind.forgettable()
		default:
			e.Marks, added[m] = append(e.Marks, m), true
			written[m.Kind]++
		}
	}
	for _, about := range n.unmarks {
		if m := s.mark(about.kind, about.name); s.marks[m] != nil {
			e.Unmarks = append(e.Unmarks, m)
		}
	}
	unknown := func(index *fingerprint.Index, learner *fingerprint.Learner, sent []fingerprint.Piece) prints {
		p := prints{Pieces: slices.DeleteFunc(slices.Clone(sent), index.HasPiece)}
		if learner != nil {
			var fitted bool
			p.Prints, fitted = index.Unknown(learner)
			overflowed = overflowed || !fitted
		}
		return p
	}
	e.Secrets = unknown(s.secrets, n.Secrets, n.Sent.secrets.Pieces)
	e.Private = unknown(s.private, n.Private, n.Sent.private.Pieces)
	if m := (mark{Kind: Overflowed}); overflowed && s.marks[m] == nil {
		e.Marks = append(e.Marks, m)
	}
	return e
}
