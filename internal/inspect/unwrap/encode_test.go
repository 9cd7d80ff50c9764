package unwrap

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// An encoding adds one layer, with its variant chosen by r.
type encoding struct {
	name   string
	binary bool // it can carry bytes that are not text
	encode func(r *rand.Rand, s string) string
}

var encodings = []encoding{
	{"base64", true, func(r *rand.Rand, s string) string {
		e := pick(r, base64.StdEncoding, base64.URLEncoding, base64.RawStdEncoding, base64.RawURLEncoding)
		return glue(r, upper+lower, wrap(r, e.EncodeToString([]byte(s))))
	}},
	{"base32", true, func(r *rand.Rand, s string) string {
		s = glue(r, upper, wrap(r, base32.StdEncoding.EncodeToString([]byte(s))))
		return pick(r, s, strings.ToLower(s))
	}},
	{"hex", true, func(r *rand.Rand, s string) string {
		s = glue(r, hexDigits, wrap(r, hex.EncodeToString([]byte(s))))
		return pick(r, s, strings.ToUpper(s))
	}},
	{"separated hex", true, func(r *rand.Rand, s string) string {
		format := pick(r, "%02x ", "%02X:", "%02x-", "%02x,", `\x%02x`, "0x%02x, ", "0x%02X")
		return eachByte(s, func(b byte) string { return fmt.Sprintf(format, b) })
	}},
	{"percent", true, func(r *rand.Rand, s string) string {
		share := pick(r, 0, 0.05, 0.5, 1)
		return eachByte(s, func(b byte) string {
			if isAlphanumeric(b) && r.Float64() >= share {
				return string(b)
			}
			return fmt.Sprintf("%%%02X", b)
		})
	}},
	{"json", false, func(r *rand.Rand, s string) string {
		share := pick(r, 0, 0.05, 0.5, 1)
		return eachRune(s, func(c rune) string {
			if c < utf8.RuneSelf && r.Float64() >= share {
				quoted := quote(string(c))
				return quoted[1 : len(quoted)-1]
			}
			var escaped strings.Builder
			for _, unit := range utf16.AppendRune(nil, c) {
				fmt.Fprintf(&escaped, `\u%04x`, unit)
			}
			return escaped.String()
		})
	}},
	{"html", false, func(r *rand.Rand, s string) string {
		share, format := pick(r, 0.05, 0.5, 1), pick(r, "&#%d;", "&#x%X;")
		return eachRune(s, func(c rune) string {
			switch {
			case c == '&':
				return "&amp;"
			case c == '\\' || r.Float64() < share:
				return fmt.Sprintf(format, c)
			}
			return string(c)
		})
	}},
	{"unicode", false, func(r *rand.Rand, s string) string {
		share, disguise := pick(r, 0.05, 0.5, 1), pick(r, disguises...)
		return eachRune(s, func(c rune) string {
			if c <= ' ' || c > '~' || r.Float64() >= share {
				return string(c)
			}
			return disguise(c)
		})
	}},
	{"gzip", true, func(_ *rand.Rand, s string) string { return gzipped(s) }},
	{"zlib", true, func(_ *rand.Rand, s string) string { return zlibbed(s) }},
}

var cyrillicAndGreek = strings.NewReplacer("a", "а", "e", "е", "o", "ο", "p", "р", "A", "Α", "K", "К", "T", "Τ")

var disguises = []func(rune) string{
	func(c rune) string { return string(c) + "\u200b" },
	func(c rune) string { return string(c) + "\u00ad\u2060" },
	func(c rune) string { return string(c + tagsStart) },
	func(c rune) string { return string(c - '!' + '！') },
	func(c rune) string { return cyrillicAndGreek.Replace(string(c)) },
	func(c rune) string {
		if 'a' <= c && c <= 'z' {
			return string(c - 'a' + '𝐚')
		}
		return string(c) + "\u0301"
	},
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomText(r *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func randomBytes(seed byte, n int) string {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // It cannot fail.
	return string(data)
}

// glue sets s among other digits of its alphabet, half of the time.
func glue(r *rand.Rand, alphabet, s string) string {
	return pick(r, s, randomText(r, alphabet, r.IntN(9))+s+randomText(r, alphabet, r.IntN(9)))
}

func wrap(r *rand.Rand, s string) string {
	return pick(r, s, lines(s, pick(r, 10, 64, 76), pick(r, "\n", "\r\n")))
}

func lines(s string, width int, separator string) string {
	return string(bytes.Join(slices.Collect(slices.Chunk([]byte(s), width)), []byte(separator)))
}

func eachByte(s string, encode func(byte) string) string {
	var out strings.Builder
	for i := range len(s) {
		out.WriteString(encode(s[i]))
	}
	return out.String()
}

func eachRune(s string, encode func(rune) string) string {
	var out strings.Builder
	for _, c := range s {
		out.WriteString(encode(c))
	}
	return out.String()
}

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func quote(s string) string { return string(must(json.Marshal(s))) }

func gzipped(s string) string {
	var out bytes.Buffer
	return compressed(&out, gzip.NewWriter(&out), s)
}

func zlibbed(s string) string {
	var out bytes.Buffer
	return compressed(&out, zlib.NewWriter(&out), s)
}

func compressed(out *bytes.Buffer, w io.WriteCloser, s string) string {
	must(io.WriteString(w, s))
	must(0, w.Close())
	return out.String()
}

// repeatedly applies encode n times over.
func repeatedly(n int, encode func(string) string, s string) string {
	for range n {
		s = encode(s)
	}
	return s
}

// must is for work in memory, which cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
