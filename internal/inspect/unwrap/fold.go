package unwrap

import (
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold drops invisible characters and combining marks, and replaces tag
// characters, other forms of ASCII and look-alike letters with ASCII. The
// result is for matching, not for showing: it spoils words in other scripts.
func Fold(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return string((forms | letters).appendDecoded(make([]byte, 0, len(s)), []byte(s)))
		}
	}
	return s
}

// nextDisguise reads characters beyond ASCII from text[at], up to the first
// that calls for a view. It returns its scheme, if any, and its span.
func nextDisguise(text []byte, at int) (found scheme, start, end int) {
	for end = at; end < len(text) && text[end] >= utf8.RuneSelf; {
		r, size := utf8.DecodeRune(text[end:])
		start, end = end, end+size
		// Only a character at the edge of a stretch can be beside ASCII.
		edge := start == at || end == len(text) || text[end] < utf8.RuneSelf
		if f := foldingOf(r); f.suspect || edge && f.scheme != 0 && besideASCII(text, start, end) {
			if r == '＼' || r == '﹨' {
				return f.scheme | tangledBackslash, start, end
			}
			return f.scheme, start, end
		}
	}
	return 0, start, end
}

// besideASCII reports whether an ASCII letter or digit touches text[start:end],
// or stands one space or sign away.
func besideASCII(text []byte, start, end int) bool {
	for i := start - 1; i >= max(start-2, 0) && text[i] < utf8.RuneSelf; i-- {
		if isAlphanumeric(text[i]) {
			return true
		}
	}
	for i := end; i < min(end+2, len(text)) && text[i] < utf8.RuneSelf; i++ {
		if isAlphanumeric(text[i]) {
			return true
		}
	}
	return false
}

// A folding says what becomes of a character.
type folding struct {
	piece  piece
	scheme scheme // forms or letters, or 0 if it stays
	// suspect is set if it calls for a view wherever it stands. The others are
	// everyday parts of some script, and call for one only beside ASCII.
	suspect bool
}

const (
	pageSize = 256
	// All that folds is in the first two planes, or among the tag characters
	// and variation selectors, which Unicode reserves as ignorable.
	foldedPlanesEnd = 0x20000
	tagsStart       = 0xe0000
	tagsEnd         = 0xe1000
)

// pages caches foldings. Working them all out would slow the first message.
var pages [foldedPlanesEnd / pageSize]atomic.Pointer[[pageSize]folding]

func foldingOf(r rune) folding {
	if r >= foldedPlanesEnd {
		switch {
		case tagsStart+' ' <= r && r <= tagsStart+'~':
			return folding{bytePiece(byte(r - tagsStart)), forms, true}
		case tagsStart <= r && r < tagsEnd:
			return folding{piece{}, forms, true}
		}
		return folding{}
	}
	slot := &pages[uint32(r)/pageSize]
	page := slot.Load()
	if page == nil {
		page = new([pageSize]folding)
		for i := range page {
			page[i] = deriveFolding(r&^(pageSize-1) + rune(i))
		}
		slot.Store(page)
	}
	return page[uint32(r)%pageSize]
}

func deriveFolding(r rune) folding {
	const brailleBlank = 0x2800
	switch {
	case r < utf8.RuneSelf:
		return folding{}
	case r == brailleBlank || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return folding{piece{}, forms, true}
	case unicode.In(r, unicode.Mn, unicode.Me):
		return folding{piece{}, letters, unicode.Is(unicode.Inherited, r) && !unicode.Is(arabicVowels, r)}
	case unicode.In(r, unicode.Zl, unicode.Zp):
		return folding{bytePiece('\n'), forms, false}
	}
	if plain := norm.NFKC.String(string(r)); len(plain) <= utf8.UTFMax && !strings.ContainsFunc(plain, isBeyondASCII) {
		return folding{pieceOf([]byte(plain)), forms, isAlphanumeric(plain[0])}
	}
	if b, ok := lookAlike(r); ok {
		return folding{bytePiece(b), letters, false}
	}
	// An accented or styled character folds as its base does.
	decomposed := norm.NFKD.String(string(r))
	base, size := utf8.DecodeRuneInString(decomposed)
	if strings.ContainsFunc(decomposed[size:], func(r rune) bool { return !unicode.Is(unicode.Mn, r) }) {
		return folding{}
	}
	if base < utf8.RuneSelf && isAlphanumeric(byte(base)) {
		return folding{bytePiece(byte(base)), letters, false}
	}
	if b, ok := lookAlike(base); ok {
		return folding{bytePiece(b), letters, false}
	}
	return folding{}
}

// arabicVowels are marks that Unicode assigns to no one script.
var arabicVowels = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x064b, Hi: 0x0670, Stride: 1}}}

func isBeyondASCII(r rune) bool { return r >= utf8.RuneSelf }
