package witness

import (
	"bytes"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Extent is how much of a text was found.
type Extent int

// The extents, in rising order.
const (
	Absent Extent = iota // less than half
	Part                 // half or more, or too much traffic to rule that out
	Whole
)

const (
	pieceSize = 8        // the shortest piece that counts, in letters and digits
	maxLayers = 4        // encodings stacked on each other
	maxSearch = 64 << 20 // bytes of decoded traffic
)

// Find looks for text in traffic: whole or in pieces, and under any stack of
// the encodings that it knows. Only letters and digits are compared.
func Find(text string, traffic []byte) Extent {
	c := newCoverage(fold(text))
	if len(c.found) == 0 {
		if bytes.Contains(traffic, []byte(text)) {
			return Whole
		}
		return Absent
	}
	layer := []string{string(traffic)}
	for line := range bytes.Lines(traffic) {
		values := Strings(line)
		layer = append(append(layer, values...), strings.Join(values, ""))
	}
	seen, budget := map[string]bool{}, maxSearch
	for depth := 0; len(layer) > 0; depth++ {
		var fresh []string
		for _, view := range layer {
			if len(view) < c.size || seen[view] {
				continue
			}
			seen[view] = true
			fresh = append(fresh, view)
			if c.mark(fold(view)); c.missing == 0 {
				return Whole
			}
		}
		layer = nil
		for i := 0; i < len(fresh) && depth < maxLayers; i++ {
			for _, view := range decodings(fresh[i]) {
				if budget -= len(view); budget < 0 {
					return Part
				}
				layer = append(layer, view)
			}
		}
	}
	if c.missing*2 <= len(c.found) {
		return Part
	}
	return Absent
}

// Holds reports whether traffic has all of text as it stands, but for the escapes that carry it.
func Holds(traffic []byte, text string) bool {
	c := newCoverage(fold(text))
	for line := range bytes.Lines(traffic) {
		once := unescape(string(line))
		for _, view := range append(Strings(line), string(line), once, unescape(once)) {
			c.mark(fold(view))
		}
	}
	c.mark(fold(string(traffic)))
	return c.missing == 0
}

// fold drops all that can change without hiding a text from a reader: case,
// width, accents, spacing, punctuation and invisible characters.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(s))
}

// coverage tracks which bytes of a text have been found.
type coverage struct {
	size    int
	pieces  map[string][]int // each piece not yet found, and where it starts
	found   []bool
	missing int
}

func newCoverage(text string) *coverage {
	c := &coverage{size: min(pieceSize, len(text)), pieces: map[string][]int{}, found: make([]bool, len(text)), missing: len(text)}
	for i := 0; i+c.size <= len(text); i++ {
		piece := text[i : i+c.size]
		c.pieces[piece] = append(c.pieces[piece], i)
	}
	return c
}

func (c *coverage) mark(view string) {
	for i := 0; i+c.size <= len(view); i++ {
		piece := view[i : i+c.size]
		starts, ok := c.pieces[piece]
		if !ok {
			continue
		}
		delete(c.pieces, piece)
		for _, start := range starts {
			for j := start; j < start+c.size; j++ {
				if !c.found[j] {
					c.found[j] = true
					c.missing--
				}
			}
		}
	}
}
