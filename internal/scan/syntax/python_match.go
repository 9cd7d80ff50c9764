package syntax

import (
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

func (p *python) match(out []*ir.Node, n *cst.Node) []*ir.Node {
	var values []*ir.Node
	for part := range n.Parts() {
		if part.Role == "subject" {
			values = append(values, p.expression(part))
		}
	}
	subject := p.fresh()
	out = append(out, p.declare(subject, p.tuple(values)))
	var arms []arm
	for clause := range n.Get("body").Parts() {
		if !clause.Is("case_clause") {
			continue
		}
		var patterns []*cst.Node
		for part := range clause.Parts() {
			if part.Is("case_pattern") {
				patterns = append(patterns, part)
			}
		}
		pattern := &cst.Node{Kind: "list_pattern", Kids: patterns, Line: clause.Line}
		if len(patterns) == 1 {
			pattern = patterns[0]
		}
		var captures []*ir.Node
		test := p.pattern(pattern, p.name(subject), &captures)
		if guard := clause.Get("guard"); guard != nil {
			// The guard reads the captures, so they are bound as a part of the test.
			var tests []*ir.Node
			if test != nil {
				tests = append(tests, test)
			}
			if captures != nil {
				tests = append(tests, p.node(ir.Other, captures...))
			}
			test, captures = p.join(ir.And, append(tests, p.expression(guard.First()))), nil
		}
		body := p.node(ir.Block, p.statement(captures, clause.Get("consequence"))...)
		arms = append(arms, arm{line: clause.Line, test: test, body: body})
	}
	return append(out, p.cases(arms))
}

// pattern returns the test that value matches n, or nil if anything does, and adds the bindings that n makes.
func (p *python) pattern(n *cst.Node, value *ir.Node, captures *[]*ir.Node) *ir.Node {
	if n == nil {
		return nil
	}
	outer, ok := p.enter(n.Line)
	if !ok {
		return p.node(ir.Other)
	}
	defer p.leave(outer)
	capture := func(name *cst.Node) {
		if name != nil && name.Text != "_" {
			*captures = append(*captures, p.store(p.name(name.Text), p.again(value), nil))
		}
	}
	switch n.Kind {
	case "case_pattern", "union_pattern":
		return p.alternatives(n, value, captures)
	case "as_pattern":
		capture(n.Last())
		return p.pattern(n.First(), value, captures)
	case "splat_pattern":
		capture(n.First())
		return nil
	case "dotted_name":
		if len(n.Kids) == 1 {
			capture(n)
			return nil
		}
	case "tuple_pattern", "list_pattern":
		if n.Is("tuple_pattern") && len(n.Kids) == 1 {
			return p.pattern(n.First(), value, captures)
		}
		fallthrough
	case "class_pattern", "dict_pattern":
		return p.structure(n, value, captures)
	}
	return p.with(ir.Binary, "==", on(n.Line, p.again(value)), p.expression(n))
}

func (p *python) alternatives(n *cst.Node, value *ir.Node, captures *[]*ir.Node) *ir.Node {
	var tests []*ir.Node
	for i, kid := range n.Kids {
		if kid.Is("_") {
			return nil
		}
		if !kid.Named {
			continue
		}
		test := p.pattern(kid, value, captures)
		if test == nil {
			return nil
		}
		if i > 0 && n.Kids[i-1].Is("-") && test.Op == ir.Binary {
			test.Kids[1] = p.sign("-", test.Kids[1])
		}
		tests = append(tests, test)
	}
	if tests == nil {
		return nil
	}
	return p.join(ir.Or, tests)
}

// structure matches the parts of a sequence, mapping or object.
func (p *python) structure(n *cst.Node, value *ir.Node, captures *[]*ir.Node) *ir.Node {
	tests := []*ir.Node{p.node(ir.Other)}
	var key *cst.Node
	for part := range n.Parts() {
		inner := part
		if part.Is("case_pattern") && len(part.Kids) == 1 {
			inner = part.Kids[0]
		}
		item := p.again(value)
		switch {
		case part.Role == "key":
			key = part
			continue
		case n.Is("class_pattern") && part.Is("dotted_name"):
			continue
		case inner.Is("keyword_pattern"):
			item = p.with(ir.Field, inner.First().Source(), item)
			part = &cst.Node{Kind: "case_pattern", Kids: inner.Kids[min(1, len(inner.Kids)):], Line: inner.Line}
		case part.Role == "value":
			item = p.index(item, p.expression(key))
		case !inner.Is("splat_pattern") && !n.Is("class_pattern"):
			item = p.node(ir.Index, item, p.node(ir.Other))
		}
		if test := p.pattern(part, item, captures); test != nil {
			tests = append(tests, test)
		}
	}
	return p.join(ir.And, tests)
}
