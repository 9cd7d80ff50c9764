package trial

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// names interns the values of one column, and refuses a second spelling of one:
// "Cisco" beside "cisco" may be a slip or two tools, and the results differ.
type names struct {
	column column
	unit   string // "line" or "trial"
	// ids is keyed by the hash of a folded name, so that growing it or
	// collecting garbage never has to visit a million strings.
	ids  map[uint64]int32
	seed maphash.Seed
	all  []spelling
	last int32 // neighbouring rows mostly repeat a name
}

type spelling struct {
	name string
	line int // where it first appears
}

func newNames(c column, unit string) *names {
	return &names{column: c, unit: unit, ids: map[uint64]int32{}, seed: maphash.MakeSeed()}
}

// intern numbers names from 0, in order of first appearance.
func (n *names) intern(name string, line int) (int32, error) {
	if len(n.all) > 0 && n.all[n.last].name == name {
		return n.last, nil
	}
	if len(name) > maxNameBytes {
		return 0, fmt.Errorf("%s %s is over the limit of %d bytes; use a shorter name", n.column, quote(name), maxNameBytes)
	}
	key := fold(name)
	for hash := maphash.String(n.seed, key); ; hash++ { // a collision takes the next hash
		id, known := n.ids[hash]
		if !known {
			id = int32(len(n.all))
			n.ids[hash] = id
			// A cell shares its memory with the whole row.
			n.all = push(n.all, spelling{strings.Clone(name), line})
		}
		first := n.all[id]
		if first.name == name {
			n.last = id
			return id, nil
		}
		if fold(first.name) == key {
			return 0, fmt.Errorf("%s %s differs from %s (%s %d) only in letter case or spaces; spell them alike, or rename one",
				n.column, quote(name), quote(first.name), n.unit, first.line)
		}
	}
}

// keep returns the interned copy of name.
func (n *names) keep(name string, line int) (string, error) {
	if name == "" {
		return "", nil
	}
	id, err := n.intern(name, line)
	if err != nil {
		return "", err
	}
	return n.all[id].name, nil
}

// fold drops the differences that a reader would overlook.
func fold(s string) string {
	if isPlain(s) {
		return strings.ToLower(s)
	}
	return strings.Map(func(r rune) rune {
		if isBlank(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, s)
}

// isPlain reports whether s is ASCII with no spaces or control characters.
func isPlain(s string) bool {
	for i := range len(s) {
		if s[i] <= ' ' || s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// push is append for slices of millions, which append would grow by only a
// quarter at a time.
func push[T any](s []T, item T) []T {
	if len(s) == cap(s) {
		s = slices.Grow(s, len(s))
	}
	return append(s, item)
}

// isBlank takes in the invisible spaces that come with pasted text.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff'
}

func trim(s string) string {
	if s == "" || isPlain(s[:1]) && isPlain(s[len(s)-1:]) {
		return s
	}
	return strings.TrimFunc(s, isBlank)
}

// tidy trims a name, and stores its accents in one way whatever system typed them.
func tidy(name string) string {
	if isPlain(name) {
		return name
	}
	return norm.NFC.String(trim(name))
}

// looksEscaped reports whether s is apostrophes and then a formula.
func looksEscaped(s string) bool {
	if !strings.HasPrefix(s, "'") {
		return false
	}
	rest := strings.TrimLeftFunc(strings.TrimLeft(s, "'"), unicode.IsSpace)
	return strings.IndexAny(rest, "=+-@") == 0
}
