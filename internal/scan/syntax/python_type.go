package syntax

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

// annotation lowers a type, or nil. Unlike in an expression, a string is a name and never makes a Field.
func (p *python) annotation(n *cst.Node) *ir.Node {
	if n == nil {
		return nil
	}
	outer, ok := p.enter(n.Line)
	if !ok {
		return p.node(ir.Other)
	}
	defer p.leave(outer)
	switch {
	case n.First() == nil:
	case n.Is("type") || n.Is("parenthesized_expression"):
		return p.annotation(n.First())
	case n.Is("string"):
		if text := p.literal(n); text.Op == ir.Text {
			return p.dotted(strings.TrimSpace(text.Text))
		}
	case (n.Is("union_type") || n.Get("operator").Is("|")) && n.First() != n.Last():
		return p.with(ir.Binary, "|", p.annotation(n.First()), p.annotation(n.Last()))
	case n.Is("generic_type"):
		return p.generic(p.expression(n.First()), slices.Collect(n.Find("type_parameter").Parts()))
	case n.Is("subscript"):
		return p.generic(p.expression(n.First()), slices.Collect(n.Parts())[1:])
	}
	if n.Is("generic_type") || n.Is("union_type") {
		return p.node(ir.Other)
	}
	return p.expression(n)
}

func (p *python) generic(base *ir.Node, parts []*cst.Node) *ir.Node {
	var arguments []*ir.Node
	for i, part := range parts {
		if base.Text == "Literal" || base.Text == "Annotated" && i > 0 {
			arguments = append(arguments, p.expression(part))
		} else {
			arguments = append(arguments, p.annotation(part))
		}
	}
	return p.node(ir.Index, base, p.tuple(arguments))
}
