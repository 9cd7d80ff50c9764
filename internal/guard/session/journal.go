package session

import (
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/inspect/fingerprint"
)

// journalVersion is the first byte of a stored entry. It covers how fingerprints are made, too.
const journalVersion = 1

// An entry is what one event adds to the journal.
type entry struct {
	Origin  Origin `json:"origin"`
	Marks   []mark `json:"marks,omitempty"`
	Unmarks []mark `json:"unmarks,omitempty"`
	Secrets prints `json:"secrets,omitzero"`
	Private prints `json:"private,omitzero"`
}

type prints struct {
	fingerprint.Prints `json:",inline"`
	Pieces             []fingerprint.Piece `json:"pieces,omitempty"`
}

func (p prints) IsZero() bool { return p.Empty() && len(p.Pieces) == 0 }

func (e entry) empty() bool {
	return len(e.Marks)+len(e.Unmarks) == 0 && e.Secrets.IsZero() && e.Private.IsZero()
}

// A seal encrypts entries. The fingerprints of four characters would otherwise
// fall to counting, as any simple cipher does, with no need of the key.
type seal struct{ cipher.AEAD }

func newSeal(key [32]byte) seal {
	// Neither fails with a key of this size.
	block, _ := aes.NewCipher(key[:])
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return seal{aead}
}

func (s seal) close(e entry) ([]byte, error) {
	plain, err := json.Marshal(e, jsontext.AllowInvalidUTF8(true))
	return s.Seal([]byte{journalVersion}, nil, plain, nil), err
}

func (s seal) open(data []byte) (e entry, err error) {
	if len(data) > 0 && data[0] != journalVersion {
		return e, fmt.Errorf("the session has an entry of version %d, and this Stockade reads %d; upgrade Stockade", data[0], journalVersion)
	}
	plain, err := s.Open(nil, nil, data[min(1, len(data)):], nil)
	if err != nil || json.Unmarshal(plain, &e) != nil {
		return e, errors.New("the session's record in the store is damaged; start a new session")
	}
	return e, nil
}

// apply takes an entry into memory. Doing so twice changes nothing.
func (s *Session) apply(e entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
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
	if !e.Secrets.Empty() || !e.Private.Empty() {
		s.origins = append(s.origins, origin)
	}
	for index, p := range map[*fingerprint.Index]prints{s.secrets: e.Secrets, s.private: e.Private} {
		index.Add(p.Prints, fingerprint.Source(len(s.origins)-1))
		for _, piece := range p.Pieces {
			index.AddPiece(piece)
		}
	}
}
