package syntax

import (
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// concat joins parts, splicing in other Concats and merging adjacent literals.
func (b *builder) concat(parts ...*ir.Node) *ir.Node {
	flat := make([]*ir.Node, 0, len(parts))
	for _, part := range parts {
		if part.Op == ir.Concat {
			flat = append(flat, part.Kids...)
		} else {
			flat = append(flat, part)
		}
	}
	kids := flat[:0]
	for i := 0; i < len(flat); {
		first := flat[i]
		i++
		if first.Op == ir.Text && i < len(flat) && flat[i].Op == ir.Text {
			var text strings.Builder
			text.WriteString(first.Text)
			for ; i < len(flat) && flat[i].Op == ir.Text; i++ {
				text.WriteString(flat[i].Text)
			}
			first.Text = text.String()
		}
		kids = append(kids, first)
	}
	switch {
	case len(kids) == 0:
		return b.with(ir.Text, "")
	case len(kids) == 1 && kids[0].Op == ir.Text:
		return kids[0]
	}
	return b.node(ir.Concat, kids...)
}

// operate applies an operator, as any of the languages spells it, to one or more operands from the left.
// There are more than two only if the operator chains.
func (b *builder) operate(operator string, operands ...*ir.Node) *ir.Node {
	switch operator {
	case "+":
		return b.concat(operands...)
	case "&&", "and":
		return b.join(ir.And, operands)
	case "||", "??", "or":
		return b.join(ir.Or, operands)
	case "==", "in", "<", ">", "/", "%", "|":
		return b.with(ir.Binary, operator, operands...)
	case "===", "is":
		return b.with(ir.Binary, "==", operands...)
	case "!=", "!==", "<>", "is not":
		return b.node(ir.Not, b.with(ir.Binary, "==", operands...))
	case "not in":
		return b.node(ir.Not, b.with(ir.Binary, "in", operands...))
	case ">=":
		return b.node(ir.Not, b.with(ir.Binary, "<", operands...))
	case "<=":
		return b.node(ir.Not, b.with(ir.Binary, ">", operands...))
	}
	return b.node(ir.Other, operands...)
}

// chains reports whether a run of the operator should be gathered for one call of operate.
func chains(operator string) bool {
	switch operator {
	case "+", "&&", "and", "||", "??", "or":
		return true
	}
	return false
}

// join nests operands to the left, or evenly if there are many.
func (b *builder) join(op ir.Op, operands []*ir.Node) *ir.Node {
	if len(operands) == 1 {
		return operands[0]
	}
	split := len(operands) - 1
	if len(operands) > 16 {
		split = len(operands) / 2
	}
	return b.node(op, b.join(op, operands[:split]), b.join(op, operands[split:]))
}

// updated is the value that an operator such as += gives its target.
func (b *builder) updated(target *ir.Node, operator string, value *ir.Node) *ir.Node {
	return b.operate(strings.TrimSuffix(operator, "="), b.again(target), value)
}

// sign applies an arithmetic prefix. Negative numbers are kept, since -1 often means "not found".
func (b *builder) sign(operator string, operand *ir.Node) *ir.Node {
	if operator == "-" && operand.Op == ir.Number && !strings.HasPrefix(operand.Text, "-") {
		return b.with(ir.Number, "-"+operand.Text)
	}
	return b.node(ir.Other, operand)
}
