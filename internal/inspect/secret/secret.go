// Package secret finds credentials and other private data in text.
//
// Each view of a text is read once, looking only for keywords. A keyword hands
// its place to one small recognizer, which reads the bytes around it.
package secret

import (
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/finance"
	"stockade.example/stockade/internal/inspect/unwrap"
)

// Shortest is the length below which no rule matches.
const Shortest = 6

// A Scanner finds secrets. It is safe for concurrent use.
type Scanner struct {
	known [][]byte // the values of secret variables
}

// NewScanner returns a Scanner that also knows the values of the secret
// variables in environ, which has the form of os.Environ.
func NewScanner(environ []string) *Scanner {
	return &Scanner{known: secretValues(environ)}
}

// Scan returns the secrets in text, under any encoding that unwrap knows. Key
// is the name of the JSON member or header that holds text, or nil.
//
// The matches are sorted and do not overlap. Each covers a whole secret but
// not the name before it.
func (s *Scanner) Scan(text, key []byte) []Match {
	if len(text) < Shortest {
		return nil
	}
	r := s.Begin(key)
	return r.Matches(unwrap.Walk(text, r.Visit))
}

// ScanPlain is like Scan for a text that has been unwrapped already.
func (s *Scanner) ScanPlain(text []byte) []Match { return resolve(s.scanView(text, nil, false)) }

// A Reading gathers the secrets in the views of one text, for a caller that unwraps it.
type Reading struct {
	scanner *Scanner
	key     []byte
	found   []Match
}

// Begin starts a reading. Give each view of the text to Visit, then call Matches once.
func (s *Scanner) Begin(key []byte) Reading { return Reading{scanner: s, key: key} }

// Visit reads one view.
func (r *Reading) Visit(v *unwrap.View) {
	inView := r.scanner.scanView(v.Text, r.key, v.Depth() == 0)
	if v.Depth() == 0 {
		r.found = inView
		return
	}
	for _, m := range inView {
		m.Start, m.End = v.Span(m.Start, m.End)
		r.found = gather(r.found, m)
	}
}

// Matches returns what Scan would, given the spans that unwrapping left unread.
func (r *Reading) Matches(unread []inspect.Finding) []Match {
	found := r.found
	for _, f := range unread {
		found = append(found, Match{Finding: f, Kind: Unread, basis: byForm})
	}
	return resolve(found)
}

var financeKinds = [...]Kind{finance.Private: Private, finance.Example: Example, finance.Wallet: Wallet}

// scanView returns the matches in one view.
func (s *Scanner) scanView(text, key []byte, original bool) []Match {
	p := pass{text: text}
	p.keywords()
	p.knownValues(s.known)
	if original {
		p.member(key)
	}
	if p.maybeDump {
		p.environmentDump()
	}
	for _, m := range finance.Scan(text, key) {
		p.add(Match{Finding: m.Finding, Kind: financeKinds[m.Kind], basis: byForm})
	}
	return p.found
}

// A pass is one reading of one view.
type pass struct {
	text  []byte
	found []Match

	// read holds, for each recognizer, the end of what it has dealt with.
	// Keywords before that are passed over, which keeps the time linear.
	read      [recognizers]int
	wasted    int  // work spent on near misses
	stopped   bool // too much was
	maybeDump bool // a line such as PATH=/bin was seen
}

func (p *pass) add(m Match) { p.found = gather(p.found, m) }

// Work is counted in the time that a regular expression takes over one byte.
const (
	freeWork = 2048 // what may be wasted on a text beyond its own length
	lookCost = 8    // how many bytes can merely be looked over in that time
)

// waste counts work that found nothing new. Text built to cause much of it is
// reported as unread from at on, rather than read slowly or passed in silence.
func (p *pass) waste(cost, at int) {
	if p.wasted += cost; p.wasted > len(p.text)+freeWork && !p.stopped {
		p.add(newMatch("secret.limit", Unread, byForm, at, len(p.text)))
		p.stopped = true
	}
}
