package web

import (
	"bytes"
	"net/http"
	"strings"
	"unicode/utf8"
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
	return odd*10 <= len(head) && !bytes.HasPrefix(data, []byte("%PDF-")) && !bytes.Contains(head, []byte{0, 0}) || wideCharset(data) != nil
}

func isReadable(c byte) bool { return c >= ' ' && c <= '~' || c == '\n' || c == '\r' || c == '\t' }

// printable returns the runs of readable characters in binary data, a line each.
func printable(data []byte) []byte {
	const shortest = 8
	var out []byte
	start := 0
	for i := 0; i <= len(data); i++ {
		if i < len(data) && isReadable(data[i]) {
			continue
		}
		if i-start >= shortest {
			out = append(append(out, data[start:i]...), '\n')
		}
		start = i + 1
	}
	return out
}
