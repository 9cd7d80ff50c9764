package web

import (
	"bytes"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// charsets returns the ways in which a receiver might read text, the likeliest first.
// One believes a label or a byte order mark, and another prints the bytes.
func charsets(data []byte, h http.Header) (all []encoding.Encoding) {
	for _, charset := range []encoding.Encoding{wideCharset(data), declaredCharset(h)} {
		if charset != nil && !slices.Contains(all, charset) && !bytes.Equal(decode(data, charset), data) {
			all = append(all, charset)
		}
	}
	if utf8.Valid(data) {
		// Text is seldom UTF-8 by chance, unless it has the zeros of a wide charset.
		if bytes.IndexByte(data, 0) < 0 {
			return slices.Insert(all, 0, encoding.Nop)
		}
		return append(all, encoding.Nop)
	}
	// Latin-1 keeps every byte and all of ASCII. But one bad byte must not hide what is UTF-8.
	all = append(all, charmap.ISO8859_1)
	if bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }) {
		all = append(all, unicode.UTF8)
	}
	return all
}

// declaredCharset returns nil for UTF-8, and for a name that it does not know.
func declaredCharset(h http.Header) encoding.Encoding {
	_, parameters, _ := mime.ParseMediaType(h.Get("Content-Type"))
	name := strings.ToLower(parameters["charset"])
	if name == "" || name == "utf-8" {
		return nil
	}
	charset, err := htmlindex.Get(name)
	if err != nil {
		charset, _ = ianaindex.IANA.Encoding(name)
	}
	return charset
}

// wideCharsets has the longer marks first, since they begin as the shorter do.
var wideCharsets = []struct {
	encoding.Encoding
	mark string
	low  int // the place in a unit of its lowest byte
}{
	{utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "\xff\xfe\x00\x00", 0},
	{utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), "\x00\x00\xfe\xff", 3},
	{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "\xff\xfe", 0},
	{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "\xfe\xff", 1},
}

// wideCharset knows UTF-16 and UTF-32 by a byte order mark, or by a start that is nearly all ASCII.
func wideCharset(data []byte) encoding.Encoding {
	const fewest = 8
	head := data[:min(len(data), sniffBytes)]
	hasZero := bytes.IndexByte(head, 0) >= 0
	for _, c := range wideCharsets {
		if bytes.HasPrefix(head, []byte(c.mark)) {
			return c.Encoding
		} else if !hasZero {
			continue
		}
		width, ascii := len(c.mark), 0
		for unit := range slices.Chunk(head, width) {
			if len(unit) == width && isReadable(unit[c.low]) && bytes.Count(unit, []byte{0}) == width-1 {
				ascii++
			}
		}
		if ascii >= fewest && ascii*width*10 >= len(head)*9 {
			return c.Encoding
		}
	}
	return nil
}

// decode and encode replace what they cannot convert, and do not fail.
func decode(data []byte, charset encoding.Encoding) []byte {
	if charset != encoding.Nop {
		data, _ = charset.NewDecoder().Bytes(data)
	}
	return data
}

func encode(text []byte, charset encoding.Encoding) []byte {
	if charset != encoding.Nop {
		text, _ = encoding.ReplaceUnsupported(charset.NewEncoder()).Bytes(text)
	}
	return text
}
