package taint

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/words"
)

// checkSink reports whether the call is the sink that its name suggests.
func (in *interpreter) checkSink(s *sink, c *call, name string) bool {
	if s.Receivers != "" && (!in.receiverIs(c, s.Receivers) || s.Kind == urlSink && c.arg(0).isTainted() && !isURL(c.arg(0))) || in.isSafeVariant(s, c) {
		return false
	}
	kind, operands := s.Kind, in.operands(s, c)
	effect := map[sinkKind]finding.Effect{
		shellSink: finding.Runs, programSink: finding.Runs, launchSink: finding.Runs, codeSink: finding.Evaluates,
		readSink: finding.ReadsFiles, writeSink: finding.WritesFiles, urlSink: finding.Fetches,
	}[kind]
	switch kind {
	case programSink:
		if s.Program != "" {
			operands = append([]*value{textValue(s.Program), textValue(c.name)}, operands...)
		}
		in.checkProgram(c, operands, name)
		operands = nil
	case querySink:
		return in.checkQuery(c, operands, name)
	case openSink:
		mode := cmp.Or(c.keyword("mode"), c.arg(1))
		if s.At == "self" {
			mode = cmp.Or(c.keyword("mode"), c.arg(0))
		}
		if kind, effect = readSink, finding.ReadsFiles; len(mode.text) < 5 && strings.ContainsAny(mode.text, "wax+") {
			kind, effect = writeSink, finding.WritesFiles
		}
	case urlSink:
		in.checkRequest(c, name)
	}
	if s.At == "path" && len(operands) == 0 || s.At == "self" && c.receiver.find(is(externalObject)) != nil && !c.receiver.isTainted() && c.name == "open" {
		return false
	}
	in.noteEffect(effect, c.node)
	in.noteEffect(s.Effect, c.node)
	for _, v := range operands {
		in.reach(kind, v, c.node, name)
	}
	return true
}

func (in *interpreter) noteEffect(effect finding.Effect, n *ir.Node) {
	if effect != "" {
		in.noteEffects(effects{effect: in.step(n, "")})
	}
}

func (in *interpreter) operands(s *sink, c *call) (operands []*value) {
	last := 0
	for place := range strings.FieldsSeq(s.At) {
		n, err := strconv.Atoi(place)
		switch {
		case err == nil:
			if last = n; n < len(c.args) && c.args[n].find(is(recordObject)) == nil {
				operands = append(operands, c.args[n])
			}
		case place == "rest":
			operands = append(operands, c.args[min(last+1, len(c.args)):]...)
		case place == "self" && c.receiver != nil:
			operands = append(operands, c.receiver)
		case c.option(place) != nil:
			operands = append(operands, c.option(place))
		}
	}
	return operands
}

func (in *interpreter) isSafeVariant(s *sink, c *call) bool {
	if only := c.keyword("weights_only"); only != nil {
		return only.truth == truthy
	}
	variant := cmp.Or(c.keyword(s.Unless), c.arg(1))
	if s.Unless == "self" {
		variant = cmp.Or(c.receiver, unknown)
	}
	return s.Unless != "" && variant.find(func(o *object) bool {
		return slices.ContainsFunc(in.lineage(o), func(base *object) bool { return base.kind == externalObject && hasWord("tame", base.name) })
	}) != nil
}

// receiverIs reports whether the receiver's name, or its library's, has one of some words.
func (in *interpreter) receiverIs(c *call, list string) bool {
	if c.receiver == nil {
		return false
	}
	holder := c.node.Kids[0].Kids[0]
	for holder.Op == ir.Call {
		holder = holder.Kids[0]
	}
	name := holder.Text
	if o := c.receiver.find(is(externalObject)); o != nil {
		name += " " + o.name
	}
	wanted := strings.Fields(list)
	return slices.ContainsFunc(words.Split(name), func(word string) bool { return slices.Contains(wanted, strings.TrimRight(word, "0123456789")) })
}

// isURL is for clients known only by name, whose methods may as well take an id.
func isURL(v *value) bool {
	return strings.Contains(v.text, "://") || slices.ContainsFunc(v.flows, func(f flow) bool { return hasWord("addresses", f.origin.name) })
}

func (in *interpreter) checkRequest(c *call, name string) {
	for _, v := range append(slices.Clip(c.args), cmp.Or(c.option("method"), unknown)) {
		method := v.text
		if o := v.find(is(externalObject)); o != nil {
			method = strings.TrimPrefix(o.name, "http.Method")
		}
		if slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE"}, strings.ToUpper(method[:min(len(method), 7)])) {
			in.noteEffect(finding.Sends, c.node)
		}
	}
	in.checkCarriedQuery(c, name)
}

// isSafe reports whether what is known of a flow is enough for a kind of sink.
func isSafe(kind sinkKind, f flow, known fact) bool {
	inQuotes := map[byte]fact{'\'': noSingleQuote, '"': noDoubleQuote, '`': noBacktick}[f.quote]
	switch kind {
	case shellSink:
		switch f.quote {
		case '\'':
			return known.has(noSingleQuote) && f.view&shellQuoted == 0 || known.has(noSingleQuote|noSemicolon)
		case '"':
			return known.has(noDoubleQuote|noBacktick) && known&(noDollar|noParenthesis) != 0
		}
		return f.view&shellQuoted != 0 || known.has(noSemicolon|noPipe|noAmpersand|noBacktick|noNewline) && known&(noDollar|noParenthesis) != 0
	case programSink:
		return known.has(knownProgram) || known.has(contained) || f.view&based != 0 && known.has(noSlash)
	case optionSink:
		return known.has(noLeadingDash)
	case codeSink:
		return f.view&literal != 0 && f.quote == 0 || f.quote != 0 && known.has(inQuotes) || known.has(noSingleQuote|noDoubleQuote|noParenthesis) ||
			known.has(noSingleQuote|noDoubleQuote|noBacktick|noBrace|noColon|noSemicolon)
	case templateSink:
		return known.has(noBrace)
	case readSink, writeSink:
		return known.has(contained) || known.has(noSlash) || known&(noDotDot|noDot) != 0 && known.has(noLeadingSlash)
	case urlSink:
		return known.has(knownHost) || known.has(noSlash|noColon) && (f.view&embedded != 0 || known.has(noDot))
	case launchSink:
		return known&(knownScheme|noColon|contained) != 0 || f.view&normalised != 0
	case querySink:
		return known.has(queryQuoted) || f.view&literal != 0 && f.quote == 0 || f.quote != 0 && known.has(inQuotes) ||
			f.quote == 0 && known.has(noSingleQuote|noSemicolon|noParenthesis)
	}
	return known == harmless
}
