package textfile

import (
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// Limits on a YAML file.
const (
	maxYAMLBytes = 1 << 20
	maxYAMLDepth = 64
	maxYAMLNodes = 500_000 // once aliases are expanded
)

// tooDeep runs before the parser, whose cost grows with the square of the depth.
func tooDeep(tokens token.Tokens) *token.Token {
	flow, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow--
		case token.SequenceEntryType:
			dashes++
		default:
			dashes = 0
		}
		if flow+dashes > maxYAMLDepth {
			return t
		}
	}
	return nil
}

// expansion counts a document's values as if each alias were written out.
type expansion struct {
	anchors map[string]int
	nodes   int
}

func (e *expansion) Visit(node ast.Node) ast.Visitor {
	if e.nodes > maxYAMLNodes {
		return nil
	}
	switch n := node.(type) {
	case *ast.AnchorNode:
		before := e.nodes
		ast.Walk(e, n.Value)
		e.anchors[n.Name.String()] = e.nodes - before
		return nil
	case *ast.AliasNode:
		e.nodes += e.anchors[n.Value.String()]
		return nil
	}
	e.nodes++
	return e
}
