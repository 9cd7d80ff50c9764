package guard_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/guard"
)

type encoding struct {
	name   string
	encode func(string) string
}

func eachByte(format string) func(string) string {
	return func(s string) string {
		var b strings.Builder
		for _, c := range []byte(s) {
			fmt.Fprintf(&b, format, c)
		}
		return b.String()
	}
}

func of(encode func([]byte) string) func(string) string {
	return func(s string) string { return encode([]byte(s)) }
}

var encodings = []encoding{
	{"base64", of(base64.StdEncoding.EncodeToString)},
	{"base64url", of(base64.RawURLEncoding.EncodeToString)},
	{"base32", of(base32.StdEncoding.EncodeToString)},
	{"hex", of(hex.EncodeToString)},
	{"hex with colons", eachByte("%02X:")},
	{"percent", eachByte("%%%02X")},
	{"JSON", eachByte(`\u%04x`)},
	{"HTML", eachByte("&#%d;")},
	{"gzip", func(s string) string {
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, _ = w.Write([]byte(s))
		_ = w.Close()
		return base64.StdEncoding.EncodeToString(b.Bytes())
	}},
}

// Disguises turn ASCII into other characters, so they come last or under an encoding of bytes.
var disguises = []encoding{
	{"zero-width", eachByte("%c\u200b")},
	{"full-width", func(s string) string {
		return strings.Map(func(r rune) rune {
			if r > ' ' {
				return r + 0xfee0
			}
			return r
		}, s)
	}},
	{"tags", func(s string) string { return strings.Map(func(r rune) rune { return r + 0xe0000 }, s) }},
	{"look-alikes", strings.NewReplacer("a", "а", "e", "е", "p", "р", "A", "Α", "K", "К").Replace},
}

func draw(r *rand.Rand, alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

func drawSecret(r *rand.Rand) string {
	const upper, alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return []string{
		"ghp_" + draw(r, alphanumeric, 34+r.IntN(5)), "AKIA" + draw(r, upper, 16), "glpat-" + draw(r, alphanumeric, 20),
		"sk_live_" + draw(r, alphanumeric, 24), "npm_" + draw(r, alphanumeric, 36), "AIza" + draw(r, alphanumeric, 35), envValue,
	}[r.IntN(7)]
}

func TestASecretIsFoundAndCutUnderAnyStackOfEncodings(t *testing.T) {
	g := newGuard(t, "", nil)
	const filler = "the quick brown fox jumps over the lazy dog and then it sleeps "
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 1))
		// The twin differs only in the secret, so where they agree there is none of it.
		text, stack := drawSecret(r), ""
		twin := strings.Repeat("~", len(text))
		wrap := func(e encoding) {
			left, right := filler[:r.IntN(20)]+" ", " "+filler[:r.IntN(20)]
			text, twin, stack = e.encode(left+text+right), e.encode(left+twin+right), stack+" "+e.name
		}
		for range r.IntN(4) {
			wrap(encodings[r.IntN(len(encodings))])
		}
		if r.IntN(3) == 0 {
			wrap(disguises[r.IntN(len(disguises))])
			if r.IntN(2) == 0 {
				wrap(encodings[r.IntN(6)])
			}
		}
		before, after := "\"é\" "+strings.Repeat(filler, r.IntN(50))+"\n", "\n\\ the end"
		whole := before + text + after

		if d := decide(t, g, call("send_mail", `{"body":`+quote(whole)+`}`)); d.Verdict != "deny" || !strings.HasPrefix(d.Rule, "secret.") {
			t.Fatalf("seed %d,%s: going out: %s by %s", seed, stack, d.Verdict, d.Rule)
		}
		d := decide(t, g, result(whole))
		var redacted struct{ Text string }
		if err := json.Unmarshal(d.Redacted, &redacted); err != nil {
			t.Fatalf("seed %d,%s: coming in: %s by %s: %v", seed, stack, d.Verdict, d.Rule, err)
		}
		head, rest, _ := strings.Cut(redacted.Text, "[REDACTED")
		tail := rest[strings.LastIndexByte(rest, ']')+1:]
		if !strings.HasPrefix(head, before) || !strings.HasSuffix(tail, after) {
			t.Fatalf("seed %d,%s: the text around it changed: %q", seed, stack, redacted.Text)
		}
		if again := decide(t, g, result(redacted.Text)); slices.ContainsFunc(again.Findings, isSecret) {
			t.Fatalf("seed %d,%s: %s is left in %q", seed, stack, again.Rule, redacted.Text)
		}
		// With compression, or layers whose length depends on the text, the twin is no guide.
		aligned := len(twin) == len(text) && !strings.Contains(stack, "gzip") && !strings.Contains(stack, "HTML") && !strings.Contains(stack, "look-alikes")
		if twin = before + twin + after; aligned && (!strings.HasPrefix(twin, head) || !strings.HasSuffix(twin, tail)) {
			t.Fatalf("seed %d,%s: part of the secret is left in %q", seed, stack, redacted.Text[len(before):])
		}
	}
}

func isSecret(f guard.Finding) bool { return f.Class == "secret" }
