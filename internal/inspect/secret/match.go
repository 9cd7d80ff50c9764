package secret

import "stockade.example/stockade/internal/inspect"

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
}

// IssuedBy reports whether host, in lower case, belongs to the provider that
// issued this credential.
func (m Match) IssuedBy(string) bool { return false }

// MarkerFor returns the text that stands in for a secret found by rule.
func MarkerFor(rule string) string { return "[REDACTED by Stockade: " + rule + "]" }

// A Scanner finds secrets. It is safe for concurrent use.
type Scanner struct{}

// NewScanner returns a Scanner.
func NewScanner([]string) *Scanner { return &Scanner{} }

// Scan returns the secrets in text, in order and without overlaps.
func (s *Scanner) Scan(text, _ []byte) []Match {
	var matches []Match
	for _, f := range Scan(text) {
		matches = append(matches, Match{Finding: f})
	}
	return matches
}
