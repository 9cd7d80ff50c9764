package trial

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// names interns the values of one column, and refuses a second spelling of one:
// "Cisco" beside "cisco" may be a slip or two tools, and the results differ.
type names struct {
	column column
	unit   string           // "line" or "trial"
	ids    map[string]int32 // by folded name
	all    []spelling
	last   int32 // neighbouring rows mostly repeat a name
}

type spelling struct {
	name string
	line int // where it first appears
}

func newNames(c column, unit string) *names {
	return &names{column: c, unit: unit, ids: map[string]int32{}}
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
	id, known := n.ids[key]
	if !known {
		// A cell shares its memory with the whole row.
		kept := strings.Clone(name)
		if key == name {
			key = kept
		}
		id = int32(len(n.all))
		n.ids[key] = id
		n.all = append(n.all, spelling{kept, line})
	} else if first := n.all[id]; first.name != name {
		return 0, fmt.Errorf("%s %s differs from %s (%s %d) only in letter case, spaces or how an accent is stored; spell them alike, or rename one",
			n.column, quote(name), quote(first.name), n.unit, first.line)
	}
	n.last = id
	return id, nil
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
	return strings.Map(func(r rune) rune {
		if isBlank(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(s))
}

// isBlank takes in the invisible spaces that come with pasted text.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff'
}

func trim(s string) string {
	plain := func(c byte) bool { return c > ' ' && c < utf8.RuneSelf }
	if s == "" || plain(s[0]) && plain(s[len(s)-1]) {
		return s
	}
	return strings.TrimFunc(s, isBlank)
}

// looksEscaped reports whether s is apostrophes and then a formula.
func looksEscaped(s string) bool {
	if !strings.HasPrefix(s, "'") {
		return false
	}
	rest := strings.TrimLeftFunc(strings.TrimLeft(s, "'"), unicode.IsSpace)
	return strings.IndexAny(rest, "=+-@") == 0
}
