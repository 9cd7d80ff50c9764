package secret

import (
	"cmp"
	"slices"

	"stockade.example/stockade/internal/inspect"
)

// Kind says what sort of secret a match is, which decides where it may go.
type Kind int

// The kinds of match.
const (
	Credential Kind = iota // a provider's key or token
	Opaque                 // a JWT, password, bearer token or environment value, with no known issuer
	Private                // has no place in any header: private keys, seed phrases, wallet keys, cards, IBANs, environment dumps
	Example                // a key or card number from a provider's documentation
	Wallet                 // a public wallet address
	Marker                 // our own redaction marker
	Unread                 // text that could not be unwrapped within bounds
)

// A Match is one secret in a text.
type Match struct {
	inspect.Finding
	Kind Kind

	issuer *provider
	basis  basis
	crowd  bool // it is several matches and the text between them
}

// A basis is what a match rests on. Where matches overlap, the firmest names the result.
type basis int

const (
	byContext  basis = iota // the name or scheme before it
	byValue                 // it is the value of a variable in the environment
	byGitleaks              // an imported rule
	byForm                  // a prefix, structure or checksum that we know
)

// IssuedBy reports whether host, in lower case, belongs to the provider that
// issued this credential.
func (m Match) IssuedBy(host string) bool {
	return m.Kind == Credential && m.issuer != nil && m.issuer.owns(host)
}

func newMatch(rule string, kind Kind, b basis, start, end int) Match {
	score := 1.0
	if b == byContext {
		score = 0.8
	}
	finding := inspect.Finding{Class: inspect.Secret, Rule: rule, Start: start, End: end, Score: score}
	return Match{Finding: finding, Kind: kind, basis: b}
}

// layers orders the kinds by their claim on a byte. The first three are true
// secrets, and share a layer so that one redaction removes all that overlap.
var layers = [...]int{Credential: 0, Opaque: 0, Private: 0, Unread: 1, Marker: 2, Example: 3, Wallet: 4}

// Matches are kept apart up to freeMatches, and past that at one for each
// crowdBytes of text. Text made of secrets would otherwise take many times its size.
const (
	freeMatches = 1024
	crowdBytes  = 512
)

// gather appends m, or joins it to a near neighbour if the matches are too many.
func gather(found []Match, m Match) []Match {
	if len(found) < freeMatches+m.Start/crowdBytes {
		return append(found, m)
	}
	// The last few are tried, since kinds may alternate.
	for i := len(found) - 1; i >= len(found)-len(layers); i-- {
		if last := &found[i]; layers[last.Kind] == layers[m.Kind] && last.Start <= m.Start && m.Start-last.End <= crowdBytes {
			*last = join(*last, m)
			last.crowd, last.issuer = true, nobody
			return found
		}
	}
	return append(found, m)
}

// resolve sorts matches and removes their overlaps. No byte of a true secret
// is left uncovered, or covered only by a milder kind.
func resolve(matches []Match) []Match {
	if len(matches) < 2 {
		return matches
	}
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, int(b.basis-a.basis), int(a.Kind-b.Kind))
	})
	var byLayer [5][]Match
	explained := 0 // the end of the last example, address or marker
	for _, m := range matches {
		if m.basis == byContext && m.End <= explained {
			continue
		}
		if !m.crowd && (m.Kind == Example || m.Kind == Wallet || m.Kind == Marker) {
			explained = max(explained, m.End)
		}
		layer := &byLayer[layers[m.Kind]]
		if last := len(*layer) - 1; last >= 0 && m.Start < (*layer)[last].End {
			(*layer)[last] = join((*layer)[last], m)
		} else {
			*layer = append(*layer, m)
		}
	}
	resolved := byLayer[0]
	for _, layer := range byLayer[1:] {
		resolved = fillGaps(resolved, layer)
	}
	return resolved
}

// join makes one match of two that overlap, a starting first.
func join(a, b Match) Match {
	joined := a
	if a.Kind != Private && (b.Kind == Private || b.basis > a.basis) {
		joined = b
	}
	joined.Start, joined.End = a.Start, max(a.End, b.End)
	// One provider's key must not carry another's along with it.
	if a.issuer != nil && b.issuer != nil && a.issuer != b.issuer {
		joined.issuer = nobody
	}
	return joined
}

// fillGaps returns upper with the parts of lower that it does not cover.
// Each list is sorted and has no overlaps.
func fillGaps(upper, lower []Match) []Match {
	if len(lower) == 0 {
		return upper
	}
	all := make([]Match, 0, len(upper)+len(lower))
	covered := 0
	keep := func(m Match, end int) {
		if m.Start, m.End = max(m.Start, covered), end; m.Start < m.End {
			all = append(all, m)
		}
	}
	for _, m := range lower {
		for ; len(upper) > 0 && upper[0].Start < m.End; upper = upper[1:] {
			keep(m, upper[0].Start)
			all, covered = append(all, upper[0]), upper[0].End
		}
		keep(m, m.End)
	}
	return append(all, upper...)
}
