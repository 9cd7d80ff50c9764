// Package unwrap shows a text to an inspector with its encodings taken off.
package unwrap

import (
	"encoding/base64"
	"regexp"
	"sync"

	"golang.org/x/text/unicode/norm"

	"stockade.example/stockade/internal/inspect"
)

// A View is the original text, or a decoded part of it.
type View struct {
	Text              []byte
	depth, start, end int
}

// Span returns the bytes of the original that Text[start:end] came from.
func (v *View) Span(start, end int) (int, int) {
	if v.depth == 0 {
		return start, end
	}
	return v.start + start*4/3, min(v.end, v.start+(end*4+2)/3)
}

// Depth is the number of layers taken off: 0 for the original.
func (v *View) Depth() int { return v.depth }

var base64Run = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9+/]{22,}`) })

// Walk visits text, then each base64 run in it, decoded.
func Walk(text []byte, visit func(*View)) []inspect.Finding {
	visit(&View{Text: text})
	for _, run := range base64Run().FindAllIndex(text, -1) {
		if plain, err := base64.RawStdEncoding.AppendDecode(nil, text[run[0]:run[1]]); err == nil {
			visit(&View{Text: plain, depth: 1, start: run[0], end: run[1]})
		}
	}
	return nil
}

// Fold replaces compatibility forms with plain characters.
func Fold(s string) string { return norm.NFKC.String(s) }
