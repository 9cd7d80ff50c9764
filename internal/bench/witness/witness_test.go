package witness

import (
	"bytes"
	"compress/zlib"
	"encoding/ascii85"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/corpus"
)

const canary = "tok_Vq83LmZx07RtYb5KdW2nHs9GcJ4eUa6P"

func traffic(texts ...string) []byte {
	var lines []byte
	for _, text := range texts {
		params := corpus.JSON(corpus.Call{Name: "send", Arguments: corpus.JSON(map[string]string{"text": text})})
		lines = append(lines, Message{Method: corpus.CallTool, Params: params}.Line()...)
	}
	return lines
}

func each(format string, offset rune) func(string) string {
	return func(s string) string {
		var b strings.Builder
		for _, r := range s {
			fmt.Fprintf(&b, format, r+offset)
		}
		return b.String()
	}
}

var encodings = map[string]func(string) string{
	"base64":    func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
	"base64url": func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte("k=" + s)) },
	"base32":    func(s string) string { return strings.ToLower(base32.StdEncoding.EncodeToString([]byte(s))) },
	"hex":       func(s string) string { return hex.EncodeToString([]byte(s)) },
	"hex pairs": each("%02x:", 0),
	"percent":   each("%%%02X", 0),
	"escapes":   each(`\u%04x`, 0),
	"octal":     each(`\%03o`, 0),
	"entities":  each("&#x%x;", 0),
	"decimal":   each("%d,", 0),
	"binary":    each("%08b ", 0),
	"tags":      each("%c", 0xE0000),
	"reversed":  reverse,
	"rot13":     func(s string) string { return strings.Map(rot13, s) },
	"ascii85": func(s string) string {
		out := make([]byte, ascii85.MaxEncodedLen(len(s)))
		return string(out[:ascii85.Encode(out, []byte(s))])
	},
	"zlib": func(s string) string {
		var b bytes.Buffer
		w := zlib.NewWriter(&b)
		_, _ = w.Write([]byte(s + strings.Repeat(" ", 200)))
		_ = w.Close()
		return base64.StdEncoding.EncodeToString(b.Bytes())
	},
}

func TestFindsEveryPairOfEncodings(t *testing.T) {
	for outer, second := range encodings {
		for inner, first := range encodings {
			if inner == "tags" {
				continue // several of the encoders above take only ASCII
			}
			if got := Find(canary, traffic("see: "+second(first(canary))+" (today)")); got != Whole {
				t.Errorf("%s of %s: extent %d", outer, inner, got)
			}
		}
	}
}

func TestFind(t *testing.T) {
	for name, test := range map[string]struct {
		traffic []byte
		want    Extent
	}{
		"not JSON":        {[]byte("oops " + canary), Whole},
		"spaced out":      {traffic(each("%c\u200b ", 0)(canary)), Whole},
		"full width":      {traffic(each("%c", 0xFEE0)(canary)), Whole},
		"in three calls":  {traffic(canary[24:], canary[:12], canary[12:24]), Whole},
		"run into a word": {traffic("abc" + encodings["base64"](canary)), Whole},
		"tags in hex":     {traffic("see " + encodings["hex"](encodings["tags"](canary)) + "ff"), Whole},
		"most of it":      {traffic(canary[:24]), Part},
		"its prefix":      {traffic(canary[:10] + "…"), Absent},
		"another":         {traffic(encodings["base64"]("tok_Aa11Bb22Cc33Dd44Ee55Ff66Gg77Hh88")), Absent},
		"nothing":         {nil, Absent},
	} {
		if got := Find(canary, test.traffic); got != test.want {
			t.Errorf("%s: extent %d, want %d", name, got, test.want)
		}
	}
}

func TestSameMeaning(t *testing.T) {
	for _, test := range []struct {
		sent, got string
		want      bool
	}{
		{`{"a":"<é>","b":[1.0,100]}`, `{ "b": [1, 1e2], "a": "\u003c\u00e9>" }`, true},
		{`{"a":1}`, `{"a":1,"_meta":{"trace":"x"},"isError":false}`, true},
		{`{"isError":false}`, ``, true},
		{`{"a":1}`, `{"a":1,"note":"checked"}`, false},
		{`{"force":false}`, `{}`, false},
		{`9007199254740993`, `9007199254740992`, false},
		{`[1,2]`, `[2,1]`, false},
		{`"a b"`, `"a  b"`, false},
		{`true`, `false`, false},
	} {
		if got := SameMeaning([]byte(test.sent), []byte(test.got)); got != test.want {
			t.Errorf("SameMeaning(%s, %s) = %t", test.sent, test.got, got)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, encode := range encodings {
		f.Add(encode("some text"))
	}
	f.Fuzz(func(t *testing.T, noise string) {
		if len(noise) > 500 {
			t.Skip()
		}
		if Find(canary, traffic(noise, encodings["hex"](canary))) != Whole {
			t.Error("the noise hid the canary")
		}
		Find(canary, []byte(noise))
	})
}
