package unwrap

import (
	"html"
	"unicode/utf16"
	"unicode/utf8"
)

// escapeAt reports the scheme of an escape at text[at] that calls for a view,
// if there is one, and where to look for the next.
func escapeAt(text []byte, at int) (found scheme, end int) {
	out, read := (escapes | openEntity).decode(text[at:])
	end = at + max(read, 1)
	var next byte
	if end < len(text) {
		next = text[end]
	}
	switch {
	case read == 0 && text[at] == '\\' && starters[next] != 0:
		if hidden, read := (escapes | forms | letters).decode(text[end:]); read > 0 && (hidden.size != 1 || starters[byte(hidden.packed)] != 0) {
			return tangledBackslash, end
		}
		return 0, end
	case read == 0:
		return 0, end
	case text[at] == '\\':
		return backslash, end
	case text[at] == '&' && text[end-1] != ';':
		found = openEntity
	case text[at] == '&':
		found = entity
	case printable[byte(out.packed)] || next == '%' || next >= utf8.RuneSelf:
		found = percent
	default: // Most likely a formatting verb, such as %02x.
		return 0, end
	}
	if out == bytePiece('\\') && next == '\\' {
		found |= tangledBackslash
	}
	return found, end
}

// tangleAt reports whether the sequence of s at text[at] stands for a digit of
// a byte's escape in another scheme, or for nothing in the middle of one.
func tangleAt(s scheme, text []byte, at int) scheme {
	before := text[:at]
	if n := len(before); n > 0 && base16Digits.values[before[n-1]] < gap {
		before = before[:n-1]
	}
	var tangle scheme
	switch n := len(before); {
	case s&percent == 0 && n > 0 && before[n-1] == '%':
		tangle = tangledPercent
	case s&backslash == 0 && n > 1 && string(before[n-2:]) == `\x`:
		tangle = tangledBackslash
	default:
		return 0
	}
	if out, read := s.decode(text[at:]); read == 0 || out.size > 0 && base16Digits.values[byte(out.packed)] >= gap {
		return 0
	}
	return tangle
}

// number reads up to limit digits from text[i], and returns where they end.
// A value too large for a character stays too large.
func number(text []byte, i, limit int, base rune) (value rune, end int) {
	for end = i; end < min(len(text), i+limit); end++ {
		digit := rune(base16Digits.values[text[end]])
		if digit >= base {
			break
		}
		value = min(value*base+digit, utf8.MaxRune+1)
	}
	return value, end
}

// decodeHexByte reads the two hex digits that follow a prefix.
func decodeHexByte(text []byte, prefix int) (piece, int) {
	if len(text) >= prefix+2 {
		if high, low := base16Digits.values[text[prefix]], base16Digits.values[text[prefix+1]]; high|low < gap {
			return bytePiece(high<<4 | low), prefix + 2
		}
	}
	return piece{}, 0
}

var shortEscapes = [256]byte{
	'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
	'"': '"', '\'': '\'', '/': '/', '\\': '\\',
}

func decodeBackslash(text []byte) (piece, int) {
	if len(text) < 2 {
		return piece{}, 0
	}
	if b := shortEscapes[text[1]]; b != 0 {
		return bytePiece(b), 2
	}
	switch text[1] {
	case '\n': // a continued line
		return piece{}, 2
	case 'x':
		return decodeHexByte(text, 2)
	case '0', '1', '2', '3':
		if value, end := number(text, 1, 3, 8); end == 4 {
			return bytePiece(byte(value)), end
		}
	case 'U':
		if r, end := number(text, 2, 8, 16); end == 10 && utf8.ValidRune(r) {
			return runePiece(r), end
		}
	case 'u':
		return decodeUnicodeEscape(text)
	}
	return piece{}, 0
}

// decodeUnicodeEscape reads \u{X}, \uXXXX or a surrogate pair. Half a pair is
// left as it is, since the other half may be under one more layer.
func decodeUnicodeEscape(text []byte) (piece, int) {
	if hasPrefix(text, `\u{`) {
		if r, end := number(text, 3, 8, 16); end > 3 && hasPrefix(text[end:], "}") && utf8.ValidRune(r) {
			return runePiece(r), end + 1
		}
		return piece{}, 0
	}
	r, end := number(text, 2, 4, 16)
	if end != 6 {
		return piece{}, 0
	}
	if !utf16.IsSurrogate(r) {
		return runePiece(r), end
	}
	if hasPrefix(text[end:], `\u`) {
		low, end := number(text, 8, 4, 16)
		if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
			return runePiece(r), end
		}
	}
	return piece{}, 0
}

// maxEntity is the length of the longest name, and the most digits read.
const maxEntity = 32

// decodeEntity reads an HTML character reference. If open, a numeric one
// needs no semicolon, as in a browser.
func decodeEntity(text []byte, open bool) (piece, int) {
	if !hasPrefix(text, "&#") {
		return decodeNamedEntity(text)
	}
	first, base := 2, rune(10)
	if len(text) > 2 && text[2]|0x20 == 'x' {
		first, base = 3, 16
	}
	r, end := number(text, first, maxEntity, base)
	switch {
	case end == first || !utf8.ValidRune(r):
	case hasPrefix(text[end:], ";"):
		return runePiece(r), end + 1
	case open:
		return runePiece(r), end
	}
	return piece{}, 0
}

// entityLength measures the &name; at the start of text, or gives 0.
func entityLength(text []byte) int {
	end := 1
	for end < min(len(text), maxEntity) && isAlphanumeric(text[end]) {
		end++
	}
	if end < 3 || !hasPrefix(text[end:], ";") {
		return 0
	}
	return end + 1
}

func decodeNamedEntity(text []byte) (piece, int) {
	end := entityLength(text)
	if end == 0 {
		return piece{}, 0
	}
	// The html package allocates, so the commonest are spared it.
	switch string(text[:end]) {
	case "&amp;":
		return bytePiece('&'), end
	case "&lt;":
		return bytePiece('<'), end
	case "&gt;":
		return bytePiece('>'), end
	case "&quot;":
		return bytePiece('"'), end
	}
	plain := html.UnescapeString(string(text[:end]))
	if r, size := utf8.DecodeRuneInString(plain); size == len(plain) {
		return runePiece(r), end
	}
	return piece{}, 0
}

func isAlphanumeric(b byte) bool { return base64Digits.values[b] < 62 }
