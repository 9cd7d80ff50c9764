package smuggle

import (
	"iter"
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

// digitValues holds, for each encoding, one more than each character's value.
var digitValues = func() (table [len(encodings)][256]uint8) {
	const (
		digits   = "0123456789"
		capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
		small    = "abcdefghijklmnopqrstuvwxyz"
	)
	for e, alphabets := range [...][]string{
		hexadecimal: {digits + capitals[:6], digits + small[:6]},
		base32Std:   {capitals + digits[2:8], small},
		base32Hex:   {digits + capitals[:22], digits + small[:22]},
		base64Std:   {capitals + small + digits + "+/"},
		base64URL:   {capitals + small + digits + "-_"},
	} {
		for _, alphabet := range alphabets {
			for i, c := range alphabet {
				table[e][c] = uint8(i + 1)
			}
		}
	}
	return table
}()

// value returns what c stands for, or -1.
func (e encoding) value(c byte) int { return int(digitValues[e][c]) - 1 }

// A passage is text that was found encoded.
type passage struct {
	encoding encoding
	source   string
	text     []byte
	shifted  bool // it starts in the middle of a piece
}

const (
	minPiece   = 8  // the fewest characters in a passage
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
						if !yield(passage{e, source[:used], text, shift > 0}) {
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
			if i == 0 || e.value(s[i-1]) < 0 || !joins(s[i]) {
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
		if first := buf[checked]; ' ' <= first && first <= '~' {
			checked++
		} else if utf8.FullRune(buf[checked:]) {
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

// joins reports whether c may stand between the chunks of one encoded text.
func joins(c byte) bool { return c == '.' || c == '-' || c == '_' || c == '/' }

func isText(r rune) bool {
	return r == '\n' || r == '\r' || r == '\t' || r != utf8.RuneError && unicode.IsPrint(r)
}
