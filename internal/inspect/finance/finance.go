// Package finance finds financial data that a checksum confirms: payment
// cards, IBANs, wallet keys and addresses, and seed phrases.
package finance

import (
	"cmp"
	"slices"

	"stockade.example/stockade/internal/inspect"
)

// Kind says how much a match matters. A lower Kind matters more.
type Kind int

// The kinds of match.
const (
	Private Kind = iota // a card, IBAN, wallet key or seed phrase
	Example             // the same, but a published test value
	Wallet              // a public address
)

// A Match is one piece of financial data.
type Match struct {
	inspect.Finding
	Kind Kind
}

const (
	ruleCard    = "secret.card-number"
	ruleIBAN    = "secret.iban"
	ruleKey     = "secret.wallet-key"
	ruleAddress = "secret.wallet-address"
	rulePhrase  = "secret.seed-phrase"
)

// Past maxSeparate matches, those within joinDistance bytes of each other are
// reported as one, so that the result stays smaller than the text.
const (
	maxSeparate  = 1024
	joinDistance = 512
)

// Scan returns the financial data in text, sorted and not overlapping. key is
// the name of the JSON member or header that holds text, or nil.
func Scan(text, key []byte) []Match {
	if len(text) < minCardDigits {
		return nil
	}
	s := scanner{text: text, key: key}
	s.tokens()
	fromTokens := len(s.found)
	s.phrases()
	if fromTokens == 0 || fromTokens == len(s.found) {
		return s.found
	}
	slices.SortFunc(s.found, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	out := s.found[:1]
	for _, m := range s.found[1:] {
		if last := &out[len(out)-1]; m.Start < last.End {
			last.absorb(m)
		} else {
			out = append(out, m)
		}
	}
	return out
}

type scanner struct {
	text, key []byte
	found     []Match
}

func (s *scanner) report(rule string, kind Kind, start, end int) {
	m := Match{inspect.Finding{Class: inspect.Secret, Rule: rule, Start: start, End: end, Score: 1}, kind}
	if n := len(s.found); n > 0 {
		last, slack := &s.found[n-1], 0
		if n >= maxSeparate {
			slack = joinDistance
		}
		if last.Start < end && start < last.End+slack {
			last.absorb(m)
			return
		}
	}
	s.found = append(s.found, m)
}

// absorb widens m to cover another match, and keeps the graver of the two.
func (m *Match) absorb(other Match) {
	m.Start, m.End = min(m.Start, other.Start), max(m.End, other.End)
	if other.Kind < m.Kind {
		m.Kind, m.Rule = other.Kind, other.Rule
	}
}

func privateUnless(published bool) Kind {
	if published {
		return Example
	}
	return Private
}
