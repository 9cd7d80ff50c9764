package syntax

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

// infix lowers a binary operator of either tree-sitter grammar, walking down a long chain without recursion.
func (b *builder) infix(n *cst.Node, lower func(*cst.Node) *ir.Node) *ir.Node {
	operator := n.Get("operator").Source()
	parts := []*cst.Node{n.Get("right")}
	left := n.Get("left")
	for chains(operator) && left.Is(n.Kind) && left.Get("operator").Source() == operator {
		parts, left = append(parts, left.Get("right")), left.Get("left")
	}
	operands := []*ir.Node{lower(left)}
	for _, part := range slices.Backward(parts) {
		operands = append(operands, lower(part))
	}
	return b.operate(operator, operands...)
}

// template joins the kids of the kind hole with the decoded text around them.
func (b *builder) template(n *cst.Node, opening, closing, hole string, lower func(*cst.Node) *ir.Node, decode func(string) string) *ir.Node {
	var parts []*ir.Node
	line, done := n.Line, min(len(opening), len(n.Text))
	add := func(text string) {
		if text != "" {
			parts = append(parts, on(line, b.with(ir.Text, decode(strings.ReplaceAll(text, "\r\n", "\n")))))
		}
	}
	for _, kid := range n.Kids {
		if start := int(kid.Start - n.Start); kid.Is(hole) && start >= done && start+len(kid.Text) <= len(n.Text) {
			add(n.Text[done:start])
			parts = append(parts, lower(kid))
			line, done = kid.Line, start+len(kid.Text)
		}
	}
	add(strings.TrimSuffix(n.Text[done:], closing))
	return b.concat(parts...)
}

// lowerParts lowers each part of a node of either tree-sitter grammar.
func lowerParts(n *cst.Node, lower func(*cst.Node) *ir.Node) []*ir.Node {
	var out []*ir.Node
	for part := range n.Parts() {
		out = append(out, lower(part))
	}
	return out
}
