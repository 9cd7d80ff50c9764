package guard

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/strictjson"
)

// Bounds on the search for a secret that is split across values.
const (
	edgeBytes   = 192      // of a value's first and last word
	shortestKey = 16       // that is known by its shape
	pairedParts = 8        // values that are tried in every order of two
	namedParts  = 64       // values that are also tried in the order of their names
	cutBytes    = 1 << 10  // of a value that is joined whole
	joinedBytes = 64 << 10 // of all the values, joined in order
)

const inPieces = "hold a secret in pieces, and could leave this machine"

// pieces gathers the ends of an event's values, where the parts of a split secret would meet.
type pieces struct {
	first  []piece
	joined []byte
	values [][]byte // the first few that could be part of an encoded key, whole
}

type piece struct {
	key        string
	head, tail []byte // its first and last word
	whole      bool   // it is one word
}

// addValue adds a value or, if it is a form or JSON written out as text, the values in it.
func (p *pieces) addValue(key, text []byte) {
	if len(text) > 16 && len(text) <= joinedBytes && len(p.joined) <= joinedBytes {
		if text[0] == '{' || text[0] == '[' {
			if v, err := strictjson.Parse(text); err == nil {
				for leaf := range v.Leaves() {
					if !leaf.IsKey {
						p.add(leaf.Key(), leaf.Bytes())
					}
				}
				return
			}
		}
		if bytes.IndexByte(text, '&') > 0 && !bytes.ContainsAny(text, " ?") {
			p.addForm(string(text))
			return
		}
	}
	p.add(key, text)
}

func (p *pieces) add(key, text []byte) {
	if len(p.joined) > joinedBytes {
		return
	}
	if text = bytes.TrimSpace(text); len(text) == 0 {
		return
	}
	if len(text) >= 12 && len(text) <= cutBytes && len(p.values) < 2*pairedParts && bytes.ContainsAny(text, "0123456789") {
		p.values = append(p.values, bytes.Clone(text))
	}
	head, tail := text[:min(len(text), edgeBytes)], text[max(len(text)-edgeBytes, 0):]
	if i := bytes.IndexAny(head, " \t\n"); i >= 0 {
		head = head[:i]
	}
	tail = tail[bytes.LastIndexAny(tail, " \t\n")+1:]
	part := piece{head: head, tail: tail, whole: len(head) == len(text)}
	p.joined = part.appendTo(p.joined)
	if len(p.first) < namedParts {
		p.first = append(p.first, piece{string(key), bytes.Clone(head), bytes.Clone(tail), part.whole})
	}
}

func (p piece) appendTo(out []byte) []byte {
	if out = append(out, p.head...); p.whole {
		return out
	}
	return append(append(out, '\n'), p.tail...)
}

// addURL adds the segments of a URL's path and the values of its query.
func (p *pieces) addURL(rest string) {
	path, query, _ := strings.Cut(rest, "?")
	for segment := range strings.SplitSeq(path, "/") {
		p.add(nil, []byte(segment))
	}
	p.addForm(query)
}

func (p *pieces) addForm(form string) {
	for pair := range strings.SplitSeq(form, "&") {
		key, value, _ := strings.Cut(pair, "=")
		if decoded, err := url.QueryUnescape(value); err == nil {
			value = decoded
		}
		p.add([]byte(key), []byte(value))
	}
}

// seams returns the ways in which the pieces might join, one to a line.
func (p *pieces) seams() []byte {
	if len(p.first) < 2 {
		return nil
	}
	out := slices.Concat(p.joined, []byte("\n"))
	// Runs of neighbours stand alone too, as some secrets are known by where they end.
	runs := func(parts []piece) {
		for i := range parts[:min(len(parts), 2*pairedParts)] {
			run := bytes.Clone(parts[i].tail)
			for j := i + 1; j < len(parts) && len(run) < edgeBytes && (j == i+1 || parts[j-1].whole); j++ {
				if run = append(run, parts[j].head...); (j > i+1 || j >= pairedParts) && len(run) >= shortestKey {
					out = append(append(out, run...), '\n')
				}
			}
		}
	}
	runs(p.first)
	// "part2" sorts before "part10".
	byName := func(a, b piece) int { return cmp.Or(len(a.key)-len(b.key), cmp.Compare(a.key, b.key)) }
	if len(p.first) > 2 && !slices.IsSortedFunc(p.first, byName) {
		runs(slices.SortedStableFunc(slices.Values(p.first), byName))
	}
	paired := p.first[:min(len(p.first), pairedParts)]
	for i, a := range paired {
		for j, b := range paired {
			if i != j && len(a.tail)+len(b.head) >= shortestKey {
				out = append(append(append(out, a.tail...), b.head...), '\n')
			}
		}
	}
	return out
}

func (in *inspection) queryPieces() (query pieces) {
	for _, d := range in.destinations {
		if !d.holdsSecret(in) {
			query.addURL(d.Rest)
		}
	}
	return query
}

// judgePieces looks for a secret that no one value holds.
func (in *inspection) judgePieces(parts, query *pieces) {
	for _, seams := range [][]byte{parts.seams(), query.seams()} {
		for _, m := range in.secrets.Scan(keyLike(seams), nil) {
			if !hasKnownShape(m) {
				continue
			}
			// Even where it may pass, its pieces must stay out of the log.
			if in.decision.secrets = splitSecrets; in.outward {
				in.sound(alarm{Finding: m.Finding, path: fixed(in.wholeCall()), verdict: Deny, what: inPieces})
			}
		}
	}
}

// hasKnownShape picks the matches that count in joined text, where weaker signs arise by chance.
func hasKnownShape(m secret.Match) bool {
	return (m.Kind == secret.Credential || m.Kind == secret.Example) && m.Score == 1
}

// keyLike returns the lines that could hold a key. Most seams only join two words, and are not worth a scan.
func keyLike(lines []byte) (kept []byte) {
	const shortestRun = 10 // of a key's characters, between any dots or colons in it
	for line := range bytes.Lines(lines) {
		run, odd := 0, 0
		for _, c := range line {
			switch {
			case c >= utf8.RuneSelf || strings.IndexByte(`%\&`, c) >= 0: // it may be disguised
				run, odd = shortestRun, shortestRun
			case c >= 'a' && c <= 'z':
				run++
			case isAlphanumeric(c) || strings.IndexByte("_-+/=", c) >= 0:
				run, odd = run+1, odd+1
			default:
				run, odd = 0, 0
			}
			if run >= shortestRun && odd >= 2 || run >= 2*shortestRun {
				kept = append(kept, line...)
				break
			}
		}
	}
	return kept
}
