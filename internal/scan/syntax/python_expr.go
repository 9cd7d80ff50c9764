package syntax

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

func (p *python) optional(n *cst.Node) *ir.Node {
	if n == nil {
		return nil
	}
	return p.expression(n)
}

func (p *python) expressions(n *cst.Node) []*ir.Node { return lowerParts(n, p.expression) }

// items lowers the elements of a list or the arguments of a call.
func (p *python) items(n *cst.Node) []*ir.Node { return lowerParts(n, p.item) }

// item goes by the text for a star, since the grammar sometimes reads *a.b() as (*a).b().
func (p *python) item(n *cst.Node) *ir.Node {
	switch {
	case n.Is("keyword_argument"):
		return p.pair(on(n.Line, p.with(ir.Text, n.Get("name").Source())), p.expression(n.Get("value")))
	case strings.HasPrefix(n.Text, "**"):
		return on(n.Line, p.with(ir.Spread, "**", p.expression(n)))
	case strings.HasPrefix(n.Text, "*"):
		return on(n.Line, p.node(ir.Spread, p.expression(n)))
	}
	return p.expression(n)
}

// tuple is the value of expressions that commas separate.
func (p *python) tuple(values []*ir.Node) *ir.Node {
	if len(values) == 1 {
		return values[0]
	}
	return p.node(ir.List, values...)
}

func (p *python) expression(n *cst.Node) *ir.Node {
	if n == nil {
		return p.node(ir.Other)
	}
	outer, ok := p.enter(n.Line)
	if !ok {
		return p.node(ir.Other)
	}
	defer p.leave(outer)
	switch n.Kind {
	case "identifier":
		return p.name(n.Text)
	case "integer", "float":
		return p.with(ir.Number, n.Text)
	case "true":
		return p.node(ir.True)
	case "false":
		return p.node(ir.False)
	case "none":
		return p.node(ir.Null)
	case "string":
		return p.literal(n)
	case "concatenated_string":
		return p.concat(p.expressions(n)...)
	case "parenthesized_expression", "parenthesized_list_splat", "await", "type", "with_item",
		"list_splat", "list_splat_pattern", "dictionary_splat":
		return p.expression(n.First())
	case "as_pattern_target":
		if len(n.Kids) == 0 {
			return p.name(n.Text)
		}
		return p.expression(n.First())
	case "dotted_name":
		return p.dotted(moduleName(n))
	case "attribute", "member_type":
		if name := n.Last(); name != nil {
			return on(name.Line, p.with(ir.Field, name.Text, p.expression(n.First())))
		}
	case "subscript":
		return p.subscript(n)
	case "generic_type", "union_type":
		return p.annotation(n)
	case "call":
		callee, arguments := p.expression(n.Get("function")), n.Get("arguments")
		if arguments.Is("generator_expression") {
			return p.call(callee, p.expression(arguments))
		}
		return p.call(callee, p.items(arguments)...)
	case "tuple_pattern":
		if !strings.Contains(n.Text, ",") {
			return p.tuple(p.expressions(n))
		}
		fallthrough
	case "list", "tuple", "set", "expression_list", "pattern_list", "list_pattern":
		return p.node(ir.List, p.items(n)...)
	case "dictionary":
		return p.dictionary(n)
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		return p.comprehension(n)
	case "binary_operator", "boolean_operator":
		return p.infix(n, p.expression)
	case "comparison_operator":
		return p.comparison(n)
	case "not_operator":
		return p.node(ir.Not, p.expression(n.First()))
	case "unary_operator":
		return p.sign(n.Get("operator").Source(), p.expression(n.First()))
	case "conditional_expression":
		if parts := slices.Collect(n.Parts()); len(parts) == 3 {
			return p.choice(parts[1], parts[0], parts[2])
		}
	case "lambda":
		params := p.parameters(n.Get("parameters"))
		return p.lambda(&ir.Func{Params: params, Body: p.node(ir.Block, p.node(ir.Return, p.expression(n.Get("body"))))})
	case "yield":
		return p.node(ir.Yield, p.optional(n.First()))
	case "named_expression":
		return p.store(p.expression(n.Get("name")), p.expression(n.Get("value")), nil)
	case "as_pattern":
		return p.store(p.expression(n.Last()), p.expression(n.First()), nil)
	case "assignment":
		return p.store(p.expression(n.Get("left")), p.optional(n.Get("right")), p.annotation(n.Get("type")))
	case "augmented_assignment":
		target := p.expression(n.Get("left"))
		return p.store(target, p.updated(target, n.Get("operator").Source(), p.expression(n.Get("right"))), nil)
	}
	return p.node(ir.Other, p.expressions(n)...)
}

// choice lowers a conditional expression. The grammar puts into a branch the := or as that applies to the whole.
func (p *python) choice(test, yes, no *cst.Node) *ir.Node {
	var target *cst.Node
	if yes.Is("named_expression") {
		target, yes = yes.Get("name"), yes.Get("value")
	} else if no.Is("as_pattern") {
		target, no = no.Last(), no.First()
	}
	value := p.node(ir.Cond, p.expression(test), p.expression(yes), p.expression(no))
	if target == nil {
		return value
	}
	return p.store(p.expression(target), value, nil)
}

func (p *python) comparison(n *cst.Node) *ir.Node {
	var tests []*ir.Node
	var left *ir.Node
	var words []string
	for _, kid := range n.Kids {
		if !kid.Named {
			if !slices.Contains(words, kid.Kind) {
				words = append(words, kid.Kind)
			}
			continue
		}
		right := p.expression(kid)
		if tests != nil {
			left = p.again(left)
		}
		if left != nil {
			tests = append(tests, p.operate(strings.Join(words, " "), left, right))
		}
		left, words = right, words[:0]
	}
	if tests == nil {
		return p.node(ir.Other)
	}
	return p.join(ir.And, tests)
}

func (p *python) subscript(n *cst.Node) *ir.Node {
	object := p.expression(n.Get("value"))
	var keys []*ir.Node
	for part := range n.Parts() {
		if part.Is("slice") && part == n.Last() && keys == nil {
			return p.node(ir.Slice, append([]*ir.Node{object}, p.expressions(part)...)...)
		}
		if part.Role != "value" {
			keys = append(keys, p.expression(part))
		}
	}
	return p.index(object, p.tuple(keys))
}

func (p *python) dictionary(n *cst.Node) *ir.Node {
	record := p.node(ir.Record)
	for part := range n.Parts() {
		if part.Is("pair") {
			record.Kids = append(record.Kids, p.pair(p.expression(part.Get("key")), p.expression(part.Get("value"))))
		} else if part.Is("dictionary_splat") {
			record.Kids = append(record.Kids, p.with(ir.Spread, "**", p.expression(part)))
		}
	}
	return record
}

func (p *python) comprehension(n *cst.Node) *ir.Node {
	var inner *ir.Node
	if body := n.Get("body"); body.Is("pair") {
		inner = p.node(ir.Yield, p.node(ir.List, p.expressions(body)...))
	} else {
		inner = p.node(ir.Yield, p.expression(body))
	}
	for i, clause := range slices.Backward(n.Kids) {
		switch {
		case i > MaxDepth:
			p.lose(int(clause.Line))
		case clause.Is("if_clause"):
			inner = p.when(p.expression(clause.First()), inner)
		case clause.Is("for_in_clause"):
			target := p.target(p.expression(clause.Get("left")))
			inner = p.node(ir.Loop, target, p.expression(clause.Last()), p.node(ir.Block, inner))
		}
	}
	return p.node(ir.Collect, inner)
}

// dotted makes a Name and its Fields.
func (p *python) dotted(text string) *ir.Node {
	names := strings.SplitN(text, ".", MaxDepth)
	n := p.name(names[0])
	for _, name := range names[1:] {
		n = p.with(ir.Field, name, n)
	}
	return n
}

// literal lowers a string of any kind.
func (p *python) literal(n *cst.Node) *ir.Node {
	opening := n.Find("string_start").Source()
	prefix := strings.TrimRight(opening, "\"'`")
	quote := opening[len(prefix):]
	raw, formatted := strings.ContainsAny(prefix, "rR"), strings.ContainsAny(prefix, "fF")
	return p.template(n, opening, quote, "interpolation", p.interpolation, func(text string) string {
		if formatted {
			text = strings.ReplaceAll(strings.ReplaceAll(text, "{{", "{"), "}}", "}")
		}
		if raw {
			return text
		}
		return unescape(text, ir.Python)
	})
}

func (p *python) interpolation(n *cst.Node) *ir.Node {
	value := p.expression(n.First())
	format := n.Find("format_specifier")
	if spec := format.Source(); spec != "" && strings.ContainsAny(spec[len(spec)-1:], "bdeEfFgGnoxX%") {
		return p.node(ir.Other, value) // only a number can be formatted so
	}
	if conversion := n.Find("type_conversion").Source(); conversion == "!r" || conversion == "!a" {
		return on(n.Line, p.call(p.name("repr"), value))
	}
	return value
}
