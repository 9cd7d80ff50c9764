package textfile

import (
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// A Word is part of a command line in a YAML file, taken as it was typed: YAML
// alone would read 1.10 as a number and {server} as a map.
type Word string

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (w *Word) UnmarshalYAML(node ast.Node) error {
	switch n := node.(type) {
	case *ast.LiteralNode:
		*w = Word(n.Value.Value)
		return nil
	case ast.ScalarNode:
		*w = Word(n.GetToken().Value)
		return nil
	case *ast.MappingNode:
		if n.IsFlowStyle && len(n.Values) == 1 && n.Values[0].Value.Type() == ast.NullType {
			*w = Word("{" + n.Values[0].Key.GetToken().Value + "}")
			return nil
		}
	}
	return &yaml.SyntaxError{Message: "a command is a list of words; put this one in quotes", Token: node.GetToken()}
}

// Strings converts words.
func Strings(words []Word) (all []string) {
	for _, w := range words {
		all = append(all, string(w))
	}
	return all
}
