package session

import "stockade.example/stockade/internal/store"

// Kind is a kind of thing that a session remembers. The numbers are stored.
type Kind uint8

// These are about the session as a whole, and have no subject.
const (
	ReadCredentials Kind = iota // a credential file, or the environment
	SawPrivate
	SawUntrusted
	Overflowed // something that mattered could not be remembered

	// Of destinations.
	Reached
	Mentioned // in text that raised no alarm
	Suspect   // first mentioned in text that did

	// Of files.
	Downloaded
	Planted
	HoldsPrivate

	// Of tools' names.
	Listed
	Imitates
	Poisoned

	kinds
)

// MaxMarks bounds the marks of each kind.
const MaxMarks = 20_000

// forgettable reports whether losing a mark of this kind opens no way out.
func (k Kind) forgettable() bool { return k == Reached || k == Mentioned || k == Listed }

type mark struct {
	Kind    Kind        `json:"kind"`
	Subject store.Print `json:"subject,omitzero"`
}

func (s *Session) mark(kind Kind, subject string) mark {
	if subject == "" {
		return mark{Kind: kind}
	}
	return mark{kind, s.Print(subject)}
}

// Marked returns the call that first marked any of the subjects so, or nil.
func (s *Session) Marked(kind Kind, subjects ...string) *Origin {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if kind <= Overflowed || s.written[kind] == 0 {
		return s.marks[mark{Kind: kind}]
	}
	for _, subject := range subjects {
		if origin := s.marks[s.mark(kind, subject)]; origin != nil {
			return origin
		}
	}
	return nil
}

// KnowsFiles reports whether any file was ever marked.
func (s *Session) KnowsFiles() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.written[Downloaded]+s.written[Planted]+s.written[HoldsPrivate] > 0
}
