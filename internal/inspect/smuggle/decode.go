package smuggle

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An encoding writes bytes as characters of a few bits each. The standard
// decoders want whole, well-formed input; these read fragments, across
// separators, and stop at the first byte that is not text.
type encoding int

const (
	hexadecimal encoding = iota
	base32Std
	base32Hex
	base64Std
	base64URL
)

var encodings = [...]encoding{hexadecimal, base32Std, base32Hex, base64Std, base64URL}

// size returns the bits in a character, and the characters in a whole group.
func (e encoding) size() (bits, group int) {
	switch e {
	case hexadecimal:
		return 4, 2
	case base32Std, base32Hex:
		return 5, 8
	}
	return 6, 4
}

// value returns what c stands for, or -1.
func (e encoding) value(c byte) int {
	letter, digit := int(c|0x20)-'a', int(c)-'0'
	switch e {
	case hexadecimal, base32Hex:
		if isDigit(c) {
			return digit
		}
		if isLetter(c) && (letter < 6 || e == base32Hex && letter < 22) {
			return 10 + letter
		}
	case base32Std:
		if isLetter(c) {
			return letter
		}
		if '2' <= c && c <= '7' {
			return 24 + digit
		}
	default:
		switch {
		case isUpper(c):
			return letter
		case isLower(c):
			return 26 + letter
		case isDigit(c):
			return 52 + digit
		case c == '+' && e == base64Std, c == '-' && e == base64URL:
			return 62
		case c == '/' && e == base64Std, c == '_' && e == base64URL:
			return 63
		}
	}
	return -1
}

// A passage is text that was found encoded.
type passage struct {
	encoding encoding
	source   string
	text     []byte
}

const (
	minPiece   = 8  // characters that a passage must start with, or have in all
	minShifted = 32 // a piece this long may be cut from a stream in mid-group
)

// passages yields each stretch of s that decodes to text. A stretch is one or
// more whole pieces, a piece being a run of an encoding's characters. The text
// is valid until the next passage.
func passages(s string) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		if len(s) < minPiece {
			return
		}
		buf := make([]byte, 0, len(s))
		for _, e := range encodings {
			_, group := e.size()
			for start := 0; start+minPiece <= len(s); {
				end := start
				for end < len(s) && e.value(s[end]) >= 0 {
					end++
				}
				shifts := min(1, end-start)
				if end-start >= minShifted {
					shifts = group
				}
				for shift := range shifts {
					source := s[start+shift:]
					text, used := e.decode(buf, source)
					if used >= minPiece {
						if !yield(passage{e, source[:used], text}) {
							return
						}
						end = start + shift + used
						break
					}
				}
				start = end + 1
			}
		}
	}
}

// decode reads pieces from the start of s for as long as they are text, into
// buf. It returns the text and how much of s it took.
func (e encoding) decode(buf []byte, s string) (text []byte, used int) {
	bits, _ := e.size()
	pending, count, checked := 0, 0, 0
	for i := range len(s) {
		v := e.value(s[i])
		if v < 0 {
			if used < i {
				text, used = buf[:checked], i
			}
			if i == 0 || e.value(s[i-1]) < 0 || strings.IndexByte(".-_/", s[i]) < 0 {
				return text, used
			}
			continue
		}
		pending, count = pending<<bits|v, count+bits
		if count < 8 {
			continue
		}
		count -= 8
		buf = append(buf, byte(pending>>count))
		if utf8.FullRune(buf[checked:]) {
			if r, _ := utf8.DecodeRune(buf[checked:]); !isText(r) {
				return text, used
			}
			checked = len(buf)
		}
	}
	return buf[:checked], len(s)
}

// leadingText returns the text that s starts by encoding, if any.
func (e encoding) leadingText(s string) []byte {
	text, _ := e.decode(nil, s)
	return text
}

func isText(r rune) bool {
	return r == '\n' || r == '\r' || r == '\t' || r != utf8.RuneError && unicode.IsPrint(r)
}
