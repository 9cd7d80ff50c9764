package unwrap

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"stockade.example/stockade/internal/inspect"
)

var stacks = flag.Int("stacks", 600, "number of stacks of encodings to generate")

type span struct{ start, end int }

// find returns the span in text of each sight of want.
func find(text, want string) (spans []span, limits []inspect.Finding) {
	limits = Walk([]byte(text), func(v *View) {
		for at := 0; ; at += len(want) {
			i := bytes.Index(v.Text[at:], []byte(want))
			if i < 0 {
				return
			}
			at += i
			start, end := v.Span(at, at+len(want))
			spans = append(spans, span{start, end})
		}
	})
	return spans, limits
}

const filler = "It was a plain note, with nothing in it to decode. "

func surround(r *rand.Rand, s string) string {
	some := func() string { return strings.Repeat(filler, 8)[:pick(r, 0, r.IntN(9), r.IntN(400))] }
	return some() + pick(r, " ", "=", "\n", `"`) + s + pick(r, " ", "\n", `"`) + some()
}

func TestAnyStackOfEncodings(t *testing.T) {
	for seed := range uint64(*stacks) {
		r := rand.New(rand.NewPCG(seed, 1))
		token := randomText(r, upper+lower+decimal+"_-", pick(r, minText, minText+r.IntN(60)))
		text := pick(r, token, surround(r, token))
		var names []string
		for layers := 1 + r.IntN(6); len(names) < layers && len(text) < 20<<10; {
			e := pick(r, encodings...)
			if !e.binary && !utf8.ValidString(text) {
				continue
			}
			text = e.encode(r, text)
			text = pick(r, text, surround(r, text))
			names = append(names, e.name)
		}

		spans, limits := find(text, token)
		if len(spans) == 0 {
			// Escapes multiply a text, and gzip then packs it like a bomb.
			if len(limits) == 0 || !slices.Contains(names, "gzip") && !slices.Contains(names, "zlib") {
				t.Errorf("seed %d: not found under %q; limits %v", seed, names, limits)
			}
			continue
		}
		cut := []byte(text)
		for _, s := range spans {
			copy(cut[s.start:s.end], strings.Repeat("*", s.end-s.start))
		}
		for _, part := range []string{token[:8], token[len(token)-8:]} {
			if left, _ := find(string(cut), part); len(left) > 0 {
				t.Errorf("seed %d: under %q, cutting %v leaves part of the token at %v", seed, names, spans, left)
			}
		}
	}
}

func FuzzWalk(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, inner := range encodings {
		f.Add([]byte(inner.encode(r, filler)))
		f.Add([]byte(pick(r, encodings...).encode(r, inner.encode(r, filler))))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		before, visited := bytes.Clone(text), 0
		check := func(start, end int) {
			if start < 0 || start >= end || end > len(text) {
				t.Fatalf("span %d to %d in %d bytes", start, end, len(text))
			}
		}
		limits := Walk(text, func(v *View) {
			visited += len(v.Text)
			if n := len(v.Text); n > 0 {
				check(v.Span(n-1, n))
				check(v.Span(0, n))
				check(v.Span(n/2, n/2+1))
			}
		})
		for _, limit := range limits {
			check(limit.Start, limit.End)
		}
		if visited > (1+workFactor+shortWorkFactor)*len(text) {
			t.Errorf("visited %d bytes for %d", visited, len(text))
		}
		if !bytes.Equal(text, before) {
			t.Error("the text was changed")
		}
	})
}

func FuzzTextInBinary(f *testing.F) {
	f.Add([]byte{0xf0, 0x9f}, []byte{0x80, 0}, uint64(1))
	f.Fuzz(func(t *testing.T, before, after []byte, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 2))
		want := pick(r, "sixteen bytes ok", "секретик", "秘密の鍵です", "🔑🔑🔑🔑")
		text := pick(r, encodings[:4]...).encode(r, string(before)+want+string(after))
		if spans, limits := find(text, want); len(spans)+len(limits) == 0 {
			t.Errorf("%q is not found in %q", want, text)
		}
	})
}

func FuzzFold(f *testing.F) {
	f.Add("ｒ\u200bm −rf \U000e002f é")
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) {
			Fold(s)
			return
		}
		if once := Fold(s); !utf8.ValidString(once) || Fold(once) != once {
			t.Errorf("%q folds to %q, then to %q", s, once, Fold(once))
		}
	})
}

func FuzzRespeller(f *testing.F) {
	f.Add([]byte("104,105, 32,116,104,101,114,101,32,97,110,100,32,109,111,114,101"))
	f.Add([]byte("aB3d-eF6h-iJ9l-mN2p-qR naq gur erfg bs vg"))
	f.Fuzz(func(t *testing.T, text []byte) {
		seen := 0
		new(Respeller).Walk(text, func(v *View) { seen += len(v.Text) })
		if seen > respellingWork+(shortWorkFactor+workFactor+1)*maxRespelled {
			t.Errorf("%d bytes were visited", seen)
		}
		prose := NewAllowance(len(text))
		prose.Prose = true
		prose.Walk(text, func(v *View) {
			if start, end := v.Span(0, len(v.Text)); start < 0 || start > end || end > len(text) {
				t.Errorf("span %d to %d of %d bytes", start, end, len(text))
			}
		})
	})
}
