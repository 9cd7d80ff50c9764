package syntax

import (
	"slices"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

func (j *javascript) optional(n *cst.Node) *ir.Node {
	if n == nil {
		return nil
	}
	return j.expression(n)
}

func (j *javascript) expressions(n *cst.Node) []*ir.Node { return lowerParts(n, j.expression) }

// item lowers an element of an array or an argument of a call.
func (j *javascript) item(n *cst.Node) *ir.Node {
	if n.Is("spread_element") {
		return on(n.Line, j.node(ir.Spread, j.expression(n.First())))
	}
	return j.expression(n)
}

func (j *javascript) arguments(n *cst.Node) []*ir.Node { return lowerParts(n, j.item) }

func (j *javascript) expression(n *cst.Node) *ir.Node {
	if n == nil {
		return j.node(ir.Other)
	}
	outer, ok := j.enter(n.Line)
	if !ok {
		return j.node(ir.Other)
	}
	defer j.leave(outer)
	switch n.Kind {
	case "identifier", "this", "super", "import", "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		return j.name(n.Text)
	case "number":
		return j.with(ir.Number, n.Text)
	case "true":
		return j.node(ir.True)
	case "false":
		return j.node(ir.False)
	case "null", "undefined":
		return j.node(ir.Null)
	case "string", "template_string":
		return j.literal(n, func(text string) string { return unescape(text, ir.JavaScript) })
	case "regex":
		return j.with(ir.Regex, n.Get("pattern").Source(), j.with(ir.Text, n.Get("flags").Source()))
	case "parenthesized_expression", "await_expression", "as_expression", "satisfies_expression",
		"non_null_expression", "instantiation_expression", "template_substitution", "computed_property_name", "jsx_expression":
		return j.expression(n.First())
	case "type_assertion":
		return j.expression(n.Last())
	case "sequence_expression":
		return j.sequence(n)
	case "meta_property":
		if len(n.Kids) == 2 {
			return j.with(ir.Field, n.Kids[1].Text, j.name(n.Kids[0].Text))
		}
	case "member_expression", "nested_identifier", "nested_type_identifier":
		if name := n.Last(); name != nil {
			return on(name.Line, j.with(ir.Field, name.Text, j.expression(j.object(n))))
		}
	case "subscript_expression":
		return j.index(j.expression(n.Get("object")), j.expression(n.Get("index")))
	case "call_expression":
		return j.invocation(n)
	case "new_expression":
		call := j.call(j.expression(n.Get("constructor")), j.arguments(n.Get("arguments"))...)
		call.Text = "new"
		return call
	case "array":
		list := j.node(ir.List)
		for _, kid := range n.Kids {
			if kid.Is(",") {
				list.Kids = append(list.Kids, j.node(ir.Null))
			} else if kid.Named {
				list.Kids = append(list.Kids, j.item(kid))
			}
		}
		return list
	case "object":
		return j.record(n)
	case "function", "function_expression", "generator_function", "arrow_function", "method_definition":
		return j.function(n)
	case "class":
		return j.class(n)
	case "binary_expression":
		return j.infix(n, j.expression)
	case "unary_expression":
		return j.prefix(n.Get("operator").Source(), j.expression(n.Get("argument")))
	case "ternary_expression":
		return j.node(ir.Cond, j.expression(n.Get("condition")), j.expression(n.Get("consequence")), j.expression(n.Get("alternative")))
	case "yield_expression":
		return j.node(ir.Yield, j.optional(n.First()))
	case "assignment_expression":
		target := j.pattern(n.Get("left"))
		value := storedIn(target, j.expression(n.Get("right")))
		if n.Find("using") != nil {
			return j.node(ir.Declare, target, value, nil)
		}
		return j.node(ir.Assign, target, value)
	case "augmented_assignment_expression":
		target := j.pattern(n.Get("left"))
		return j.node(ir.Assign, target, j.updated(target, n.Get("operator").Source(), j.expression(n.Get("right"))))
	case "update_expression":
		target := j.pattern(n.Get("argument"))
		return j.node(ir.Assign, target, j.node(ir.Other, j.again(target)))
	}
	return j.node(ir.Other, slices.DeleteFunc(j.expressions(n), func(kid *ir.Node) bool {
		return kid.Op == ir.Other && len(kid.Kids) == 0
	})...)
}

func (j *javascript) object(member *cst.Node) *cst.Node {
	if object := member.Get("object"); object != nil {
		return object
	}
	if member.First() == member.Last() {
		return nil
	}
	return member.First()
}

func (j *javascript) literal(n *cst.Node, decode func(string) string) *ir.Node {
	quote := n.Text[:min(1, len(n.Text))]
	return j.template(n, quote, quote, "template_substitution", j.expression, decode)
}

// sequence lowers the comma operator. An Other passes on no text, so the And has only the last value.
func (j *javascript) sequence(n *cst.Node) *ir.Node {
	values := j.expressions(n)
	if len(values) == 0 {
		return j.node(ir.Other)
	}
	last := values[len(values)-1]
	effects := slices.DeleteFunc(values[:len(values)-1], func(value *ir.Node) bool { return !hasEffect(value) })
	if len(effects) == 0 {
		return last
	}
	return j.node(ir.And, j.node(ir.Other, effects...), last)
}

func (j *javascript) invocation(n *cst.Node) *ir.Node {
	callee, arguments := j.expression(n.Get("function")), n.Get("arguments")
	if arguments.Is("template_string") {
		if callee.Op == ir.Field && callee.Dotted() == "String.raw" {
			return j.literal(arguments, func(text string) string { return text })
		}
		call := j.call(callee, j.expression(arguments))
		call.Text = "tag"
		return call
	}
	values := j.arguments(arguments)
	loads := callee.Op == ir.Name && (callee.Text == "require" || callee.Text == "import")
	if loads && len(values) > 0 && values[0].Op == ir.Text {
		return j.with(ir.Import, values[0].Text)
	}
	return j.call(callee, values...)
}

// key lowers the name of a property to a Text, unless it is computed.
func (j *javascript) key(n *cst.Node) *ir.Node {
	if n == nil || len(n.Kids) > 0 || n.Is("string") {
		return j.expression(n)
	}
	return on(n.Line, j.with(ir.Text, n.Text))
}

func (j *javascript) record(n *cst.Node) *ir.Node {
	record := j.node(ir.Record)
	for part := range n.Parts() {
		var entry *ir.Node
		switch part.Kind {
		case "pair":
			entry = j.pair(j.key(part.Get("key")), j.expression(part.Get("value")))
		case "method_definition":
			entry = j.pair(j.key(part.Get("name")), j.expression(part))
		case "shorthand_property_identifier":
			entry = j.pair(j.key(part), j.expression(part))
		case "spread_element":
			entry = j.item(part)
		default:
			entry = j.pair(j.node(ir.Other), j.expression(part))
		}
		record.Kids = append(record.Kids, entry)
	}
	return record
}

func (j *javascript) prefix(operator string, operand *ir.Node) *ir.Node {
	switch {
	case operator == "!" && operand.Op == ir.Number && operand.Text == "0":
		return j.node(ir.True)
	case operator == "!" && operand.Op == ir.Number && operand.Text == "1":
		return j.node(ir.False)
	case operator == "!":
		return j.node(ir.Not, operand)
	case operator == "typeof":
		return j.call(j.name("typeof"), operand)
	case operator == "void" && operand.Op == ir.Number:
		return j.node(ir.Null)
	}
	return j.sign(operator, operand)
}
