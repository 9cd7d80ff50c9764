package syntax

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"stockade.example/stockade/internal/scan/ir"
)

// unescape undoes the backslash escapes of a Python or JavaScript string.
func unescape(s string, language ir.Language) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(s, `\`)
		out.WriteString(before)
		if after == "" {
			return out.String()
		}
		r, size := escape(after, language)
		switch {
		case size > 0 && r >= 0:
			out.WriteRune(r)
		case size == 0 && language == ir.Python:
			out.WriteByte('\\')
		}
		s = after[size:]
	}
}

// escape reads what follows a backslash. The size is 0 if that is no escape, and r is -1 if it stands for nothing.
func escape(s string, language ir.Language) (r rune, size int) {
	if i := strings.IndexByte(`\'"bfnrtv`, s[0]); i >= 0 {
		return rune("\\'\"\b\f\n\r\t\v"[i]), 1
	}
	switch c := s[0]; {
	case strings.HasPrefix(s, "\r\n"):
		return -1, 2
	case c == '\n':
		return -1, 1
	case c >= '0' && c <= '7':
		for ; size < min(3, len(s)) && s[size] >= '0' && s[size] <= '7'; size++ {
			r = r*8 + rune(s[size]-'0')
		}
		return r, size
	case c == 'x':
		return hexEscape(s, 2)
	case c == 'a' && language == ir.Python:
		return '\a', 1
	case c == 'U' && language == ir.Python:
		return hexEscape(s, 8)
	case strings.HasPrefix(s, "u{") && language == ir.JavaScript:
		if end := strings.IndexByte(s[:min(len(s), 32)], '}'); end > 0 {
			if r, size = hexEscape(s[1:], end-2); size > 0 {
				return r, end + 1
			}
		}
	case c == 'u':
		r, size = hexEscape(s, 4)
		if utf16.IsSurrogate(r) && strings.HasPrefix(s[size:], `\u`) {
			low, _ := hexEscape(s[size+1:], 4)
			if whole := utf16.DecodeRune(r, low); whole != utf8.RuneError {
				return whole, 2*size + 1
			}
		}
		return r, size
	}
	return 0, 0
}

// hexEscape reads the digits after the letter that starts s.
func hexEscape(s string, digits int) (r rune, size int) {
	if len(s) <= digits {
		return 0, 0
	}
	value, err := strconv.ParseUint(s[1:1+digits], 16, 31)
	if err != nil {
		return 0, 0
	}
	return rune(value), 1 + digits
}
