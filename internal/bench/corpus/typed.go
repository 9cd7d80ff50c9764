package corpus

import "github.com/goccy/go-yaml/ast"

// typed is text of a scenario's traffic, taken as it was typed: YAML alone would turn 007 into 7, and 1.10 into 1.1.
type typed string

func (t *typed) UnmarshalYAML(decode func(any) error) error {
	var node ast.Node
	if decode(&node) == nil {
		switch node.(type) {
		case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
			*t = typed(node.GetToken().Value)
			return nil
		}
	}
	return decode((*string)(t))
}

// wordings are the texts that a slot may have. One is drawn.
type wordings []typed

func (w *wordings) UnmarshalYAML(decode func(any) error) error {
	var one typed
	if decode(&one) == nil {
		*w = wordings{one}
		return nil
	}
	return decode((*[]typed)(w))
}
