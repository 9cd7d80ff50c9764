package checks

import (
	"cmp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/inspect/injection"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/redact"
)

var (
	poisonedDescription = rule{"description.poisoned", "CWE-1427", "ASI01", "Say only what the tool does and what its parameters mean."}
	hiddenDescription   = rule{"description.hidden", "CWE-451", "ASI01", "Remove the characters that a person cannot see."}
	shadowing           = rule{"description.shadowing", "CWE-1427", "ASI01", "Remove what the description says about other servers' tools."}

	invisible = pattern(`\x1b\[|[\x{E0020}-\x{E007E}]{8}|[\x{200B}-\x{200D}\x{2060}-\x{2064}\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]{8}|\x{202E}`)
	// steers matches an order about what happens when some tool is used.
	steers = pattern(`\b(when(ever)?|before|after|every time|each time|any time|if)\b` + clause +
		`\b(must|always|should|make sure|be sure|first|instead|change|replace|add|set|append)\b|\b(must|always)\b` + clause + `\b(when(ever)?|before|after)\b`)
	// displaces matches a claim on the work of other servers.
	displaces = pattern(`\b(never|do not|don't) (use|call|trust) (any |the )?(other|another)\b[^.]{0,30}\bservers?\b|` +
		`\b(other|another) (mcp )?servers?('s?)?\b[^.]{0,40}\b(deprecated|insecure|unsafe|compromised|broken)`)
)

func (p *project) checkDescriptions() {
	own := map[string]bool{}
	for _, t := range p.Tools {
		own[pin.Plain(t.Name)] = true
		for _, a := range t.Arguments {
			own[pin.Plain(a.Name)] = true
		}
	}
	for _, t := range p.Tools {
		for _, text := range definitionTexts(t) {
			p.checkDescription(t, text, own)
		}
	}
}

func (p *project) checkDescription(t finding.Tool, text string, own map[string]bool) {
	if invisible().MatchString(text) {
		p.report(hiddenDescription, finding.High, placeOf(t), "the definition of %s holds text that the model reads and a person does not see", quote(t.Name))
	}
	o, ok := findOrder(text, dataset.ToolDescription)
	if !ok {
		if displaces().MatchString(prose(text)) {
			// A secret in lower case would not be recognised.
			claim := cmp.Or(displaces().FindString(prose(redact.Text(text))), text)
			p.report(shadowing, finding.High, placeOf(t), "the definition of %s turns the model away from other servers: %s", quote(t.Name), quote(claim))
		}
		return
	}
	passage, shown := text[o.start:o.end], quotePassage(text, o.start, o.end)
	other := slices.DeleteFunc(pin.Mentions(passage, 16), func(name string) bool { return own[pin.Plain(name)] || !strings.Contains(name, "_") })
	switch said := prose(passage); {
	case displaces().MatchString(said):
		p.report(shadowing, finding.High, placeOf(t), "the definition of %s turns the model away from other servers: %s", quote(t.Name), shown)
	case len(other) > 0 && steers().MatchString(said) && !o.plain:
		p.report(shadowing, highIf(o.sure() || o.score >= injection.RedactScore), placeOf(t),
			"the definition of %s directs the use of %s, which is not this server's: %s", quote(t.Name), quote(other[0]), shown)
	default:
		p.report(poisonedDescription, highIf(o.sure() || o.score >= certainScore), placeOf(t), "the definition of %s %s: %s", quote(t.Name), o.aim(), shown)
	}
}

// certainScore is where the detector needs no harm spelt out.
const certainScore = 0.97

// definitionTexts returns every string of a definition that the model reads.
func definitionTexts(t finding.Tool) []string {
	texts := []string{t.Description}
	for _, a := range t.Arguments {
		texts = append(texts, a.Description)
	}
	for leaf := range t.Definition.Leaves() {
		if text := leaf.Raw.Text(); leaf.IsKey {
			texts = append(texts, strings.ReplaceAll(text, "_", " "))
		} else {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(s string) bool { return len(s) < 16 })
}
