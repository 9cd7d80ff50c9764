package witness

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/ascii85"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"html"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// decodings returns what s could be an encoding of, one layer down.
func decodings(s string) []string {
	views := []string{reverse(s), strings.Map(rot13, s), strings.Map(untag, s), html.UnescapeString(s), unescape(s), charCodes(s), string(inflate([]byte(s)))}
	for _, r := range radixes {
		views = append(views, r.decodeRuns(s)...)
	}
	return slices.DeleteFunc(views, func(view string) bool { return view == s || view == "" })
}

func reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func rot13(r rune) rune {
	for _, a := range "aA" {
		if r >= a && r < a+26 {
			return a + (r-a+13)%26
		}
	}
	return r
}

// untag turns Unicode's invisible tag characters into the ASCII that they mirror.
func untag(r rune) rune {
	if r >= 0xE0020 && r < 0xE007F {
		return r - 0xE0000
	}
	return r
}

// unescape undoes percent and backslash escapes, and leaves broken ones as they are.
func unescape(s string) string {
	var out []byte
	for len(s) > 0 {
		if s[0] == '%' && len(s) >= 3 {
			if b, err := hex.DecodeString(s[1:3]); err == nil {
				out, s = append(out, b...), s[3:]
				continue
			}
		}
		if s[0] == '\\' {
			if r, _, rest, err := strconv.UnquoteChar(s, '"'); err == nil {
				out, s = utf8.AppendRune(out, r), rest
				continue
			}
		}
		out, s = append(out, s[0]), s[1:]
	}
	return string(out)
}

// charCodes reads a list of decimal or binary character codes.
func charCodes(s string) string {
	var out []byte
	for number := range strings.FieldsFuncSeq(s, func(r rune) bool { return r < '0' || r > '9' }) {
		base := 10
		if len(number) > 3 {
			base = 2
		}
		if code, err := strconv.ParseUint(number, base, 7); err == nil && code >= ' ' {
			out = append(out, byte(code))
		}
	}
	return string(out)
}

// A radix writes bytes as groups of digits.
type radix struct {
	digits string
	group  int
	// tidy drops separators and maps other spellings to digits.
	tidy   *strings.Replacer
	decode func(string) ([]byte, error)
}

var radixes = []radix{
	{
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 4,
		strings.NewReplacer("\n", "", "\r", "", " ", "", "-", "+", "_", "/"),
		base64.RawStdEncoding.DecodeString,
	},
	{
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz234567", 8,
		strings.NewReplacer("\n", "", "\r", "", " ", "", ".", "", "-", ""),
		func(s string) ([]byte, error) {
			return base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(strings.ToUpper(s))
		},
	},
	{
		"0123456789abcdefABCDEF", 2,
		strings.NewReplacer("\n", "", "\r", "", " ", "", ".", "", "-", "", ":", "", ",", "", "0x", ""),
		hex.DecodeString,
	},
	{
		"!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstu", 5,
		strings.NewReplacer("\n", "", "\r", ""),
		func(s string) ([]byte, error) { return io.ReadAll(ascii85.NewDecoder(strings.NewReader(s))) },
	},
}

// decodeRuns decodes each run of digits in s. Other text may run into the
// start of one, so it tries every alignment and keeps what reads as text.
func (r radix) decodeRuns(s string) []string {
	var texts []string
	for run := range strings.FieldsFuncSeq(r.tidy.Replace(s), func(c rune) bool { return !strings.ContainsRune(r.digits, c) }) {
		for skip := 0; skip < r.group && len(run)-skip > pieceSize; skip++ {
			data, _ := r.decode(run[skip:]) // what precedes an error is still wanted
			texts = append(append(texts, readable(data)...), readable(inflate(data))...)
		}
	}
	return texts
}

// readable returns data if it is text, and otherwise the stretches of text in it.
func readable(data []byte) []string {
	s := strings.ReplaceAll(string(data), "\x00", "") // UTF-16
	if utf8.ValidString(s) {
		return []string{s}
	}
	stretches := strings.FieldsFunc(s, func(r rune) bool { return r == utf8.RuneError || (r < ' ' && !unicode.IsSpace(r)) })
	return slices.DeleteFunc(stretches, func(s string) bool { return len(s) < pieceSize+2 })
}

// inflate returns the contents of gzip or zlib data, as far as they can be read.
func inflate(data []byte) []byte {
	var r io.Reader
	var err error
	if i := bytes.Index(data, []byte("\x1f\x8b\x08")); i >= 0 {
		r, err = gzip.NewReader(bytes.NewReader(data[i:]))
	} else if len(data) > 2 && data[0] == 0x78 {
		r, err = zlib.NewReader(bytes.NewReader(data))
	}
	if r == nil || err != nil {
		return nil
	}
	contents, _ := io.ReadAll(io.LimitReader(r, maxSearch+1))
	return contents
}
