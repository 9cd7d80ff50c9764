package session

import "stockade.example/stockade/internal/inspect/fingerprint"

// An entry is what one event adds to the journal.
type entry struct {
	Origin  Origin `json:"origin"`
	Marks   []mark `json:"marks,omitempty"`
	Unmarks []mark `json:"unmarks,omitempty"`
	Secrets prints `json:"secrets,omitzero"`
	Private prints `json:"private,omitzero"`
	// Then holds the entries of later events that were stored with this one.
	Then []entry `json:"then,omitempty"`
}

type prints struct {
	Prints fingerprint.Prints  `json:"prints"`
	Pieces []fingerprint.Piece `json:"pieces,omitempty"`
}

func (p prints) IsZero() bool { return p.Prints.Empty() && len(p.Pieces) == 0 }

func (e entry) empty() bool {
	return len(e.Marks)+len(e.Unmarks)+len(e.Then) == 0 && e.Secrets.IsZero() && e.Private.IsZero()
}

// apply takes an entry into memory. Doing so twice changes nothing.
func (s *Session) apply(e entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.take(e)
	for _, next := range e.Then {
		s.take(next)
	}
}

func (s *Session) take(e entry) {
	origin := new(e.Origin) // a copy, so that the entry can be freed
	for _, m := range e.Marks {
		if s.marks[m] == nil && m.Kind < kinds {
			s.marks[m] = origin
			s.written[m.Kind]++
		}
	}
	for _, m := range e.Unmarks {
		delete(s.marks, m)
	}
	if !e.Secrets.Prints.Empty() || !e.Private.Prints.Empty() {
		s.origins = append(s.origins, origin)
	}
	for index, p := range map[*fingerprint.Index]prints{s.secrets: e.Secrets, s.private: e.Private} {
		if m := (mark{Kind: Overflowed}); !index.Add(p.Prints, fingerprint.Source(len(s.origins)-1)) && s.marks[m] == nil {
			s.marks[m] = origin
		}
		for _, piece := range p.Pieces {
			index.AddPiece(piece)
		}
	}
}
