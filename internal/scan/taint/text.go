package taint

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// add is +, which also joins lists.
func (in *interpreter) add(n *ir.Node, parts []*value) *value {
	if in.file.Language == ir.Python && slices.ContainsFunc(parts, func(v *value) bool { return v.find(is(listObject)) != nil }) {
		var items []*value
		for _, part := range parts {
			items = append(items, in.elements(part)...)
		}
		return in.newList(items[:min(len(items), maxItems)]...)
	}
	return in.concat(n, parts)
}

// concat joins texts, and notes for each flow what now surrounds it.
func (in *interpreter) concat(n *ir.Node, parts []*value) *value {
	result := &value{}
	var text strings.Builder
	for _, part := range parts {
		part = part.flat()
		if before := text.String(); before != "" {
			part = part.changed(func(f *flow) { in.place(f, before) })
		}
		if len(parts) > 1 {
			part = in.traced(part, n, "joined with other text")
		}
		result.flows, result.marks = joinFlows(result.flows, part.flows), result.marks|part.marks&(steered|noConfine)
		_, exact := part.exact()
		switch {
		case text.Len()+len(part.text) > maxText:
			text.WriteString(hole)
		case len(part.flows) > 0 && !strings.Contains(part.text, untrustedHole):
			text.WriteString(untrustedHole)
		case part.text == "" && !exact:
			text.WriteString(hole)
		default:
			text.WriteString(part.text)
		}
	}
	result.text, result.marks = text.String(), result.marks|isString
	if strings.Trim(result.text, holes) != "" {
		result.truth = truthy
	}
	return result
}

// place notes what follows from the text before a flow.
func (in *interpreter) place(f *flow, before string) {
	if f.quote == 0 {
		f.quote = openQuote(before)
	}
	f.view |= embedded
	f.safe |= noLeadingDash | noLeadingSlash | startsWith(before)&(knownHost|knownScheme)
	unknownStart := strings.HasPrefix(before, hole) || strings.HasPrefix(before, untrustedHole)
	switch {
	case unknownStart && strings.ContainsAny(before, "/?#") && !strings.HasSuffix(before, "//"):
		f.safe |= knownHost | knownScheme
	case strings.Contains(before, "/") && !strings.Contains(before, "//") && before != "/", strings.ContainsAny(before, "?#"):
		f.safe |= knownHost
	case unknownStart && strings.Trim(before, holes) == "":
		f.view |= afterBase
	}
	if strings.Contains(before, "/") && !strings.HasPrefix(before, untrustedHole) {
		f.view |= based
	}
	f.view &^= normalised
}

// openQuote gives the quotation mark that text leaves open, or 0.
func openQuote(text string) (open byte) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && open != '\'':
			i++
		case c == open:
			open = 0
		case open == 0 && (c == '\'' || c == '"' || c == '`'):
			open = c
		}
	}
	return open
}

// format fills in % verbs. A numeric one passes on no text.
func (in *interpreter) format(n *ir.Node, template *value, args []*value, named *value) *value {
	if template.text == "" {
		return in.concat(n, append([]*value{template}, args...))
	}
	parts, rest := []*value{{flows: template.flows, marks: isString}}[:min(len(template.flows), 1)], template.text
	for next := 0; ; {
		before, after, found := strings.Cut(rest, "%")
		parts = append(parts, textValue(before))
		arg := unknown
		if key, tail, ok := strings.Cut(after, ")"); ok && strings.HasPrefix(key, "(") {
			arg, after = in.field(named, key[1:]), tail
		} else if next < len(args) {
			arg = args[next]
		}
		after = strings.TrimLeft(after, "+-# 0123456789.[]")
		if !found || after == "" {
			return in.concat(n, parts)
		}
		switch rest = after[1:]; after[0] {
		case '%':
			continue
		case 'q', 'r', 'j':
			arg = asLiteral(arg)
		case 's', 'v':
		default:
			arg = unknown
		}
		parts, next = append(parts, arg), next+1
	}
}

// formatBraces is Python's str.format.
func (in *interpreter) formatBraces(c *call) *value {
	template := c.arg(0)
	if len(template.flows) > 0 || template.text == "" {
		return in.concat(c.node, c.all())
	}
	var parts []*value
	for rest, next := template.text, 1; ; {
		before, after, _ := strings.Cut(rest, "{")
		key, tail, found := strings.Cut(after, "}")
		if parts = append(parts, textValue(before)); !found {
			return in.concat(c.node, parts)
		}
		key, rest = key[:strings.IndexAny(key+":", ":!.[")], tail
		switch {
		case strings.HasPrefix(key, "{"):
			rest = after[1:]
		case key == "":
			parts, next = append(parts, c.arg(next)), next+1
		case len(key) == 1 && key[0] >= '0' && key[0] <= '9':
			parts = append(parts, c.arg(int(key[0]-'0')+1))
		case c.keywords != nil:
			parts = append(parts, in.field(c.keywords, key))
		}
	}
}

func (in *interpreter) joinWith(n *ir.Node, list, separator *value) *value {
	var parts []*value
	for i, item := range in.elements(list) {
		if i > 0 {
			parts = append(parts, separator)
		}
		parts = append(parts, item)
	}
	return in.concat(n, parts)
}

// excerpt is a slice of a list, or of a text.
func (in *interpreter) excerpt(v *value) *value {
	if v.isPiece() {
		return v
	}
	return &value{flows: in.part(&value{flows: v.flows}, "excerpt", excerpt).flows, objects: v.objects}
}

func asLiteral(v *value) *value {
	return (&value{flows: v.deepFlows()}).changed(func(f *flow) { f.view, f.safe = f.view|literal, f.safe|leading })
}

// cleaned is a copy of v about which more is known. Checks on it say nothing of v.
func (in *interpreter) cleaned(v *value, how string, gained fact) *value {
	return in.part(v, how, plainText).changed(func(f *flow) { f.safe |= gained })
}

// replace removes or escapes characters. Escaping with a backslash fails unless backslashes were dealt with first.
func (in *interpreter) replace(subject, old, replacement *value, all bool) *value {
	var removed fact
	if o := old.find(is(patternObject)); o != nil && (all || o.pattern.global) {
		removed = o.pattern.removed
	} else if text, exact := old.exact(); exact && all && text != "../" {
		removed = without(text)
	}
	text, _ := replacement.exact()
	result := (&value{flows: subject.flows, text: subject.text}).changed(func(f *flow) {
		if !strings.HasPrefix(text, `\`) || (f.safe | removed).has(noBackslash) {
			f.safe |= removed
		}
		if removed&^noBackslash != 0 {
			f.origin = in.partOf(f.origin, madeBy+"replaced", excerpt)
		}
	})
	if template, exact := subject.exact(); exact && len(replacement.flows) > 0 {
		before, _, _ := strings.Cut(template, old.text)
		filled := replacement.flat().changed(func(f *flow) { in.place(f, before+hole[:max(0, 1-len(before))]) })
		return &value{flows: filled.flows, text: before + untrustedHole}
	}
	return join(result, &value{flows: replacement.flows, text: result.text})
}

func (in *interpreter) split(c *call) *value {
	if len(c.arg(0).flows) == 0 {
		return in.splitConstant(c)
	}
	if separator, _ := c.arg(1).exact(); len(c.args) < 2 || separator == " " || c.arg(1).find(is(patternObject)) != nil {
		return in.splitWords(c)
	}
	// Splitting at a quotation mark is a way to escape it.
	gone := without(c.arg(1).text) & (noSingleQuote | noDoubleQuote)
	return in.part(c.arg(0), "pieces", eachPiece).changed(func(f *flow) { f.safe, f.view = f.safe&^leading|gone, f.view&^embedded })
}

func (in *interpreter) splitConstant(c *call) *value {
	text, exact := c.arg(0).exact()
	if !exact || len(text) > 1000 {
		return steeredBy(c.args...)
	}
	pieces := strings.Fields(text)
	if separator, _ := c.arg(1).exact(); separator != "" {
		pieces = strings.Split(text, separator)
	}
	items := make([]*value, len(pieces))
	for i, piece := range pieces {
		items[i] = textValue(piece)
	}
	return in.newList(items...)
}

// splitWords makes an argument list of a command line, in which a value with a space is several words.
func (in *interpreter) splitWords(c *call) *value {
	line := c.arg(0)
	pieces := in.part(line, "pieces", eachPiece).changed(func(f *flow) {
		if !in.safety(*f).has(noSpace) && f.view&shellQuoted == 0 {
			f.safe &^= leading
		}
	})
	before, _, _ := strings.Cut(line.text, untrustedHole)
	if len(strings.Fields(before)) == 0 {
		return pieces
	}
	var items []*value
	for word := range strings.FieldsSeq(before) {
		items = append(items, textValue(word))
	}
	return in.newList(append(items, pieces)...)
}
