package taint

import (
	"slices"
	"strings"
)

// test is a condition on subject, with what each outcome shows about it.
func test(subject *value, ifTrue, ifFalse fact) *value {
	flows := subject.deepFlows()
	if len(flows) == 0 {
		return steeredBy(subject)
	}
	when := &outcomes{}
	for _, f := range flows {
		mask := harmless
		if f.view&embedded != 0 && ifTrue != harmless {
			mask &^= leading
		}
		when.ifTrue, when.ifFalse = when.ifTrue.with(f.origin, ifTrue&mask), when.ifFalse.with(f.origin, ifFalse&mask)
	}
	return &value{when: when, marks: steered}
}

// learn notes what holds from here on, because the code would otherwise have thrown.
func (in *interpreter) learn(subject *value, f fact) {
	in.facts = in.facts.union(test(subject, f, 0).shows(truthy))
}

func tested(subject *value) *value {
	for _, f := range subject.flows {
		f.origin.markTested()
	}
	return subject
}

func (v *value) seenAs(view view) bool {
	return slices.ContainsFunc(v.flows, func(f flow) bool { return f.view&view != 0 })
}

func (v *value) isPiece() bool {
	return slices.ContainsFunc(v.flows, func(f flow) bool { return f.origin.role == eachPiece })
}

func (in *interpreter) equals(a, b *value) *value {
	if a.marks&(isNull|isBoolean) != 0 || len(b.flows) > 0 && len(a.flows) == 0 || b.marks&position != 0 {
		a, b = b, a
	}
	text, exact := b.exact()
	switch {
	case b.marks&isNull != 0, a.marks&position != 0 && text != "0", a.marks&isCount != 0 && text == "0":
		// A value that is not null may still be false, but not in any check that we know.
		return a.negated()
	case b.marks&isBoolean != 0:
		return a.negated().negated()
	case a.marks&isType != 0 && (text == "number" || text == "boolean"):
		return a
	case a.marks&isType != 0 && text == "string":
		return &value{when: &outcomes{ifFalse: a.shows(truthy)}, marks: a.marks & steered}
	case len(a.flows) == 0:
		return steeredBy(a, b)
	case len(b.flows) > 0:
		// As in basename(name) == name.
		when := &outcomes{}
		for _, pair := range [][2]*value{{a, b}, {b, a}} {
			when.ifTrue = when.ifTrue.union(test(pair[0], in.safety(pair[1].flows[0])&^leading, 0).shows(truthy))
		}
		return &value{when: when, marks: steered}
	case a.seenAs(sharedRoot):
		return in.within(a)
	case text == ".." && a.seenAs(relative) && a.flows[0].origin.role == firstPiece:
		return test(&value{flows: []flow{{origin: a.flows[0].origin.parent}}}, 0, contained)
	case text == ".." && a.isPiece():
		return test(a, harmless, noDotDot)
	case text == "-" && (a.flows[0].origin.role == firstPiece || a.flows[0].origin.role == excerpt):
		return test(&value{flows: []flow{{origin: a.flows[0].origin.parent}}}, 0, noLeadingDash)
	}
	if a.flows[0].origin.role == excerpt && exact {
		return steeredAny
	} else if a.flows[0].origin.role == firstPiece {
		tested(a)
	}
	return test(a, harmless, 0)
}

// within is a test that a path lies under a folder. It proves nothing while the path may hold "..".
func (in *interpreter) within(path *value) *value {
	if tested(path).seenAs(normalised) {
		return test(path, contained, 0)
	}
	return test(path, noLeadingSlash, 0)
}

// contains is "part in whole": a list of what is allowed, or a search for what is not.
func (in *interpreter) contains(whole, part *value) *value {
	switch {
	case !whole.isTainted() && len(part.flows) > 0:
		if text, exact := whole.exact(); exact && part.flows[0].origin.role != firstPiece && len(text) > 1 {
			return test(tested(part), absent(func(c rune) bool { return strings.ContainsRune(text, c) }),
				absent(func(c rune) bool { return !strings.ContainsRune(text, c) }))
		}
		var refused fact
		for _, item := range in.elements(whole) {
			if text, _ := item.exact(); text == ".." && part.isPiece() {
				refused = noDotDot
			}
		}
		return test(tested(part), harmless, refused)
	case whole.isTainted() && len(part.flows) == 0:
		text, _ := part.exact()
		if len(whole.flows) > 0 && whole.flows[0].origin.role == allArguments {
			return test(in.field(whole, text), 0, harmless)
		}
		if without(text) != 0 {
			tested(whole)
		}
		return test(whole, 0, without(text))
	}
	return steeredBy(whole, part)
}

// startsWith gives what holds for a text with that start.
func startsWith(start string) (f fact) {
	if first := start[:min(len(start), 1)]; first != "" && !strings.ContainsAny(first, holes+"-") {
		if f = noLeadingDash; first != "/" {
			f |= noLeadingSlash
		}
	}
	if strings.Contains(start, ":") || strings.HasPrefix(start, "http") || strings.HasPrefix(start, "/") {
		f |= knownScheme
	}
	if _, rest, ok := strings.Cut(start, "://"); ok && strings.IndexAny(rest, "/?#") > 0 {
		f |= knownHost
	}
	return f
}

func (in *interpreter) startsWithAny(c *call) *value {
	subject := c.arg(0)
	if len(subject.flows) == 0 {
		return steeredBy(c.args...)
	}
	ifTrue, ifFalse := harmless, fact(0)
	for _, start := range in.elementsOrSelf(c.arg(1)) {
		text, f := start.text, startsWith(start.text)
		switch {
		case text == "-":
			ifFalse |= noLeadingDash
		case text == "/":
			ifFalse |= noLeadingSlash
		case strings.HasPrefix(text, "..") && subject.seenAs(relative):
			ifFalse |= contained
		case strings.HasPrefix(text, "..") && subject.seenAs(normalised):
			ifFalse |= noDotDot
		case strings.HasSuffix(text, "/") && len(start.flows) == 0 && subject.seenAs(normalised):
			f |= contained
		case strings.HasSuffix(text, "/") && strings.HasPrefix(text, hole):
			f |= knownHost
		}
		if !subject.seenAs(normalised|pathObject) && !strings.ContainsAny(text, "/-~.:") {
			f |= knownPrefix
		}
		if ifTrue &= f; subject.seenAs(normalised) || f&knownScheme == 0 && text != "-" && !strings.HasPrefix(text, "~") {
			tested(subject)
		}
	}
	return test(subject, ifTrue, ifFalse)
}

// endsWith knows a test for a domain and its subdomains. Without the dot, anyone can register a match.
func (in *interpreter) endsWith(c *call) *value {
	subject := c.arg(0)
	isHost := slices.ContainsFunc(subject.flows, func(f flow) bool { return f.origin.role == urlHost })
	if isHost && !slices.ContainsFunc(in.elementsOrSelf(c.arg(1)), func(end *value) bool { return !strings.HasPrefix(end.text, ".") }) {
		return test(subject, knownHost, 0)
	}
	return steeredBy(c.args...)
}

// patternAndText sorts out a call's first arguments, which libraries take in either order.
func (in *interpreter) patternAndText(c *call) (*pattern, *value) {
	for i := range 2 {
		if o := c.arg(i).find(is(patternObject)); o != nil {
			return o.pattern, c.arg(1 - i)
		}
	}
	if text, exact := c.arg(0).exact(); exact {
		return in.patternValue(text, "").objects[0].pattern, c.arg(1)
	}
	return nil, nil
}

func matcher(fromStart, toEnd bool) action {
	return func(in *interpreter, c *call) *value {
		p, subject := in.patternAndText(c)
		if p == nil {
			return in.queryByName(c)
		}
		result := *test(tested(subject), p.matched(fromStart, toEnd), p.ifUnmatched)
		if fromStart && result.when != nil {
			result.when.ifFalse = test(subject, 0, p.ifUnmatched&leading).shows(falsy)
		}
		if c.name != "test" && c.name != "MatchString" {
			result.flows = in.part(subject, "match", plainText).changed(func(f *flow) { f.safe |= p.whole & anyCharacter }).flows
		}
		return &result
	}
}

// quantifier is any() or all(), over a list of outcomes or with a function that gives them.
func quantifier(decisive truth) action {
	return func(in *interpreter, c *call) *value {
		results := in.elements(c.arg(0))
		if c.arg(1).find(is(functionObject)) != nil {
			results = in.mapped(c.node, c.arg(0), c.arg(1))
		}
		var one, every facts
		for i, r := range results {
			if every = every.union(r.shows(truthy + falsy - decisive)); i == 0 {
				one = r.shows(decisive)
			} else {
				one = one.meet(r.shows(decisive))
			}
		}
		v := &value{when: &outcomes{one, every}, marks: steeredBy(results...).marks}
		if decisive == falsy {
			v.when = &outcomes{every, one}
		}
		return v
	}
}

// resolveHost takes a look-up of the host's addresses for a check on them, which is all that it is done for.
func (in *interpreter) resolveHost(c *call) *value {
	for _, arg := range c.args {
		in.learn(arg, knownHost)
	}
	return steeredBy(c.args...)
}

// isInstance knows that an argument is harmless as a number, and is never one of a driver's objects.
func (in *interpreter) isInstance(c *call) *value {
	mayBeText := func(t *value) bool {
		return in.schemaOf(t, 0).safe != harmless && t.find(func(o *object) bool { return strings.Contains(o.name, "sql.") }) == nil
	}
	if !c.arg(0).seenAs(syntaxNode) && slices.ContainsFunc(in.elementsOrSelf(c.arg(1)), mayBeText) {
		return steeredBy(c.arg(0))
	}
	return test(c.arg(0), harmless, 0)
}
