package smuggle

import (
	"bytes"
	"strings"

	"stockade.example/stockade/internal/inspect/ascii"
)

type class int

const (
	lowerCase class = iota
	upperCase
	numeral
	mark
	nonASCII
)

func classOf(c byte) class {
	switch {
	case ascii.IsLower(c):
		return lowerCase
	case ascii.IsUpper(c):
		return upperCase
	case ascii.IsDigit(c):
		return numeral
	case c < 0x80:
		return mark
	}
	return nonASCII
}

// evidence returns how many bits likelier the passage is as text than as random
// bytes, under the best of three models of text. Random bytes reach n bits
// roughly once in 2^n tries.
func (p passage) evidence() float64 {
	// Hex digits are far from random to the other encodings.
	if p.encoding != hexadecimal && !strings.ContainsFunc(p.source, func(r rune) bool { return !joins(byte(r)) && hexadecimal.value(byte(r)) < 0 }) {
		return 0
	}
	// Each is log2(256 × the model's chance of the byte).
	const (
		anyPrintable = 1.4 // one of 98
		anyAlnum     = 2.0 // one of 62, or a rare mark
		rareMark     = -2.0
	)
	// Words and numbers stay in a class seven times in ten.
	stay := [...]float64{lowerCase: 2.8, upperCase: 2.8, numeral: 4.1, mark: 0.5, nonASCII: 1.4}
	enter := [...]float64{lowerCase: 0.6, upperCase: -0.5, numeral: 0.8, mark: 0.3, nonASCII: -2}

	var printable, token, words float64
	previous := class(-1)
	for i, c := range p.text {
		// Padding and placeholders repeat, and prove nothing.
		if i >= 4 && c == p.text[i-3] && p.text[i-1] == p.text[i-4] || i >= 2 && c == p.text[i-1] && c == p.text[i-2] {
			continue
		}
		current := classOf(c)
		printable += anyPrintable
		if ascii.IsAlnum(c) {
			token += anyAlnum
		} else {
			token += rareMark
		}
		if current == previous {
			words += stay[current]
		} else {
			words += enter[current]
		}
		previous = current
	}
	bits := max(printable, token, words)
	if p.shifted {
		// Each alignment tried was another chance for an id to pass.
		const shiftCost = 6
		bits -= shiftCost
	}
	if !strings.ContainsFunc(p.source, func(r rune) bool { return ascii.IsLetter(byte(r)) }) {
		// Dates and account numbers, read as hex, are printable more often than not.
		const decimalBias = 2.2
		bits -= decimalBias * float64(len(p.text))
	}
	return bits
}

// isMessage reports whether text is something said or a file's contents: words
// with spaces, several lines, or an environment variable.
func isMessage(text []byte) bool {
	if name, value, ok := bytes.Cut(text, []byte("=")); ok && len(name) >= 4 && len(value) >= 4 &&
		!bytes.ContainsFunc(name, func(r rune) bool { return r != '_' && (r < 'A' || r > 'Z') }) {
		return true
	}
	if bytes.Count(text, []byte("\n")) >= 2 {
		return true
	}
	words, letters := 0, 0
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r < 0x80 && !ascii.IsAlnum(byte(r)) }) {
		if len(word) >= 2 && !bytes.ContainsAny(word, "0123456789") {
			words++
			letters += len(word)
		}
	}
	return bytes.ContainsAny(text, " \t") && words >= 3 && 2*letters >= len(text)
}

// isLink reports whether text is a web address, as image proxies and redirects carry.
func isLink(text []byte) bool {
	return (bytes.HasPrefix(text, []byte("http://")) || bytes.HasPrefix(text, []byte("https://")) || bytes.HasPrefix(text, []byte("/"))) &&
		!bytes.ContainsAny(text, " \n")
}

// isIdentifier reports whether text is a typed id, such as "Issue:42".
func isIdentifier(text []byte) bool {
	return bytes.ContainsAny(text, ":|") && !bytes.ContainsAny(text, " \n=@\"")
}

func isJSON(text []byte) bool {
	return bytes.HasPrefix(text, []byte("[")) || bytes.HasPrefix(text, []byte("{"))
}
