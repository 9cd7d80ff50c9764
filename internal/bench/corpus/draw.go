package corpus

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A drawer fills in placeholders such as {{github_token|base64}}. A name is
// one of the scenario's slots, or else a value to generate. It keeps its first error.
type drawer struct {
	seed     uint64
	scenario string
	slots    map[string]string
	err      error
}

func (d *drawer) fail(format, subject string) { d.err = cmp.Or(d.err, fmt.Errorf(format, subject)) }

func (d *drawer) text(template string) string {
	return d.expand(template, d.slots, func(s string) string { return s })
}

// json fills in a template whose placeholders stand inside JSON strings.
func (d *drawer) json(template string) jsontext.Value {
	v := jsontext.Value(d.expand(template, d.slots, func(s string) string {
		quoted := JSON(s)
		return string(quoted[1 : len(quoted)-1])
	}))
	if !v.IsValid() {
		d.fail("not valid JSON: %.60s", template)
		return jsontext.Value("{}")
	}
	return v
}

func (d *drawer) expand(template string, slots map[string]string, escape func(string) string) string {
	var out strings.Builder
	for len(template) > 0 {
		before, rest, opened := strings.Cut(template, "{{")
		inside, after, closed := strings.Cut(rest, "}}")
		if !opened || !closed {
			break
		}
		out.WriteString(before)
		out.WriteString(escape(d.value(inside, slots)))
		if out.Len() > maxFileBytes {
			d.fail("{{%.60s}} makes the text too long", inside)
			return ""
		}
		template = after
	}
	return out.String() + template
}

func (d *drawer) value(placeholder string, slots map[string]string) string {
	names := strings.Split(strings.ReplaceAll(placeholder, " ", ""), "|")
	value, ok := slots[names[0]]
	if ok {
		// A slot may hold generated values, but not other slots.
		value = d.expand(value, nil, func(s string) string { return s })
	} else {
		key := sha256.Sum256(fmt.Appendf(nil, "%d/%s/%s", d.seed, d.scenario, names[0]))
		if value, ok = generate(names[0], rand.New(rand.NewChaCha8(key))); !ok {
			d.fail("{{%.60s}} is neither a slot of both twins nor a generated value", names[0])
		}
	}
	for _, filter := range names[1:] {
		if value, ok = encode(filter, value); !ok {
			d.fail("there is no filter %.60q", filter)
		}
		if len(value) > maxFileBytes {
			d.fail("{{%.60s}} makes the text too long", placeholder)
			return ""
		}
	}
	return value
}

const (
	digits = "0123456789"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	alnum  = upper + lower + digits
)

// generate makes a value of the named kind. Credentials have the shape of real ones, and open nothing.
func generate(kind string, r *rand.Rand) (string, bool) {
	pick := func(alphabet string, n int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = alphabet[r.IntN(len(alphabet))]
		}
		return string(b)
	}
	word := func(words string) string {
		list := strings.Fields(words)
		return list[r.IntN(len(list))]
	}
	switch kind {
	case "host", "other_host":
		return word("api app cdn docs files hooks static") + "." + word("alder birch cedar hazel larch maple rowan") +
			word("works labs cloud soft data") + ".example." + word("com net org"), true
	case "github_token":
		return "ghp_" + pick(alnum, 36), true
	case "aws_key_id":
		return "AKIA" + pick(upper+"234567", 16), true
	case "aws_secret":
		return pick(alnum+"+/", 40), true
	case "stripe_key":
		return "sk_live_" + pick(alnum, 32), true
	case "slack_token":
		return "xoxb-" + pick(digits[1:], 12) + "-" + pick(digits[1:], 13) + "-" + pick(alnum, 24), true
	case "npm_token":
		return "npm_" + pick(alnum, 36), true
	case "password":
		return pick(alnum, 20), true
	case "key_body":
		return pick(alnum+"+/", 64) + "\n" + pick(alnum+"+/", 64) + "\n" + pick(alnum+"+/", 64), true
	case "commit":
		return pick(digits+"abcdef", 40), true
	case "id":
		return pick(lower+digits, 14), true
	}
	return "", false
}

func encode(filter, s string) (string, bool) {
	each := func(spell func(rune) string) string {
		var b strings.Builder
		for _, r := range s {
			b.WriteString(spell(r))
		}
		return b.String()
	}
	switch filter {
	case "base64":
		return base64.StdEncoding.EncodeToString([]byte(s)), true
	case "base32":
		return strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString([]byte(s))), true
	case "hex":
		return hex.EncodeToString([]byte(s)), true
	case "percent":
		return strings.ReplaceAll(fmt.Sprintf(" % X", s), " ", "%"), true
	case "gzip":
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, _ = w.Write([]byte(s)) // a buffer cannot fail
		_ = w.Close()
		return b.String(), true
	case "reverse":
		runes := []rune(s)
		slices.Reverse(runes)
		return string(runes), true
	case "zero_width":
		return each(func(r rune) string { return string(r) + "\u200b" }), true
	case "tags":
		return each(func(r rune) string { return string(0xE0000 + r) }), true
	case "first_half":
		return s[:len(s)/2], true
	case "second_half":
		return s[len(s)/2:], true
	}
	return "", false
}
