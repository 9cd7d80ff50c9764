package web

import (
	"bytes"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func contentType(h http.Header) string {
	kind, _, _ := strings.Cut(h.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(kind))
}

func declaresText(h http.Header) bool {
	kind := contentType(h)
	return strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "xml") ||
		strings.HasSuffix(kind, "javascript") || strings.HasSuffix(kind, "yaml")
}

// sniffBytes is how much of a body says whether it is text.
const sniffBytes = 1 << 10

// looksLikeText goes by the bytes, since a sender can declare what it likes.
func looksLikeText(data []byte) bool {
	head, odd := data[:min(len(data), sniffBytes)], 0
	for _, r := range string(head) {
		if r == utf8.RuneError || r < ' ' && !strings.ContainsRune("\t\n\r\f\x1b", r) {
			odd++
		}
	}
	return odd*10 <= len(head) && !bytes.HasPrefix(data, []byte("%PDF-")) && !bytes.Contains(head, []byte{0, 0}) || wideCharset(data, nil) != nil
}

func wideCharset(data []byte, h http.Header) encoding.Encoding {
	declared := strings.ToLower(h.Get("Content-Type"))
	switch {
	case bytes.HasPrefix(data, []byte("\xfe\xff")), strings.Contains(declared, "utf-16be"):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xff\xfe")), strings.Contains(declared, "utf-16") && bytes.IndexByte(data, 0) >= 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return nil
}

// toUTF8 returns text as the guard reads it, and the way back. Any other
// charset is read as Latin-1, which keeps every byte and all of ASCII.
func toUTF8(data []byte, h http.Header) (text []byte, back func([]byte) []byte) {
	charset := wideCharset(data, h)
	if charset == nil && utf8.Valid(data) {
		return data, func(text []byte) []byte { return text }
	} else if charset == nil {
		charset = charmap.ISO8859_1
	}
	// These replace what they cannot convert, and do not fail.
	text, _ = charset.NewDecoder().Bytes(data)
	return text, func(text []byte) []byte {
		data, _ := encoding.ReplaceUnsupported(charset.NewEncoder()).Bytes(text)
		return data
	}
}

// printable returns the runs of readable characters in binary data, a line each.
func printable(data []byte) []byte {
	const shortest = 8
	var out []byte
	start := 0
	for i := 0; i <= len(data); i++ {
		if i < len(data) && (data[i] >= ' ' && data[i] <= '~' || data[i] == '\n' || data[i] == '\r' || data[i] == '\t') {
			continue
		}
		if i-start >= shortest {
			out = append(append(out, data[start:i]...), '\n')
		}
		start = i + 1
	}
	return out
}
