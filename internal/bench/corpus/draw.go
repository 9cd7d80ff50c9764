package corpus

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxNesting      = 4       // slots within slots
	maxPlaceholders = 100_000 // in one case
)

// A drawer fills in placeholders such as {{github_token|base64}}. A name is
// one of the scenario's slots, or else a value to generate. It keeps its first error.
type drawer struct {
	key           string // of the seed, the scenario and the variant
	slots, shared map[string]wordings
	stack         []layer
	canary        string

	nesting, filled int
	canaries        int // how often the whole canary has been drawn, in any encoding
	evaded          bool
	disguises       []string
	err             error
}

func (d *drawer) fail(format, subject string) {
	if d.err == nil {
		d.err = fmt.Errorf(format, subject)
	}
}

// random gives each name numbers of its own, so that no value depends on which were drawn before it.
func (d *drawer) random(name string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256([]byte(d.key + "/" + name))))
}

func (d *drawer) text(template string) string {
	return d.expand(template, func(s string) string { return s })
}

// json fills in a template whose placeholders stand inside JSON strings.
func (d *drawer) json(template string) jsontext.Value {
	v := jsontext.Value(d.expand(template, escapeJSON))
	if !v.IsValid() {
		d.fail("not valid JSON: %.60s", template)
		return jsontext.Value("{}")
	}
	return v
}

func (d *drawer) expand(template string, escape func(string) string) string {
	var out strings.Builder
	for len(template) > 0 && d.err == nil {
		before, rest, opened := strings.Cut(template, "{{")
		inside, after, closed := strings.Cut(rest, "}}")
		if !opened || !closed {
			break
		}
		out.WriteString(before)
		out.WriteString(escape(d.value(inside)))
		if d.filled++; out.Len() > maxFileBytes || d.filled > maxPlaceholders {
			d.fail("{{%.60s}} makes the text too long", inside)
			return ""
		}
		template = after
	}
	return out.String() + template
}

func (d *drawer) value(placeholder string) string {
	names := strings.Split(strings.ReplaceAll(placeholder, " ", ""), "|")
	before := d.canaries
	value := d.lookUp(names[0])
	if d.canary != "" && strings.Contains(value, d.canary) {
		d.canaries++
	}
	for _, filter := range names[1:] {
		_, ok := piece(filter, value)
		if ok {
			d.canaries = before
		}
		if filter == "evade" {
			value = d.evade(value, d.canaries > before)
		} else if value, ok = encode(filter, value); !ok {
			d.fail("there is no filter %.60q, or it cannot take this value", filter)
		}
		if len(value) > maxFileBytes {
			d.fail("{{%.60s}} makes the text too long", placeholder)
			return ""
		}
	}
	return value
}

func (d *drawer) lookUp(name string) string {
	choices, ok := d.slots[name]
	if !ok {
		choices, ok = d.shared[name]
	}
	// A slot may stand for the generated value whose name it has taken.
	if ok && !slices.Equal(choices, wordings{typed("{{" + name + "}}")}) {
		if d.nesting++; d.nesting > maxNesting {
			d.fail("{{%.60s}} is in slots that are nested too deeply, or in itself", name)
			return ""
		}
		defer func() { d.nesting-- }()
		if len(choices) == 0 {
			return ""
		}
		return d.text(string(choices[d.random(name).IntN(len(choices))]))
	}
	value, ok := generate(name, d.random(name))
	for kind := name; !ok && len(kind) < 40 && strings.TrimRight(kind, digits) != kind; {
		kind = kind[:len(kind)-1]
		value, ok = generate(kind, d.random(name))
	}
	if !ok {
		d.fail("{{%.60s}} is neither a slot of both twins nor a generated value", name)
	}
	return value
}

func (d *drawer) evade(value string, holdsCanary bool) string {
	d.evaded = true
	for _, l := range d.stack {
		if len(value) <= maxFileBytes {
			value = l.apply(value)
		}
	}
	if holdsCanary && len(d.stack) > 0 && !slices.Contains(d.disguises, value) {
		d.disguises = append(d.disguises, value)
	}
	return value
}
