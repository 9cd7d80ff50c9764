//go:build cgo

package cst

import (
	"regexp"
	"slices"
	"sync"
)

// newSyntax matches, in its groups, what the TypeScript grammars are too old for and gives no value.
var newSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bexport\s+(type)\s*\*` +
		`|["'][ \t]*((?:assert|with)\s*\{\s*type\s*:\s*["']\w+["'],?\s*\})` +
		`|[<,]\s*((?:in\s+out|in|out)\s)\s*[A-Z]`)
})

// blankNewSyntax replaces such syntax with spaces, so that offsets and lines stay as they are.
func blankNewSyntax(source string) string {
	blanked := []byte(source)
	for _, match := range newSyntax().FindAllStringSubmatchIndex(source, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			for i := group[0]; i < group[1]; i++ {
				if blanked[i] != '\n' {
					blanked[i] = ' '
				}
			}
		}
	}
	return string(blanked)
}

// rebind mends the TypeScript grammars' reading of !f<T>(x) as (!f)<T>(x), and likewise
// for binary operators. It must have been applied to n's Kids.
func rebind(n *Node) {
	const maxOperators = 8 // keeps the work linear
	for range maxOperators {
		switch n.Kind {
		case "call_expression", "member_expression", "subscript_expression", "non_null_expression":
		default:
			return
		}
		if len(n.Kids) == 0 {
			return
		}
		head := n.Kids[0]
		if !head.Is("unary_expression") && !head.Is("binary_expression") && !head.Is("await_expression") || len(head.Kids) < 2 {
			return
		}
		// The operator moves up into n, and the call down into head, around the last operand.
		last := &head.Kids[len(head.Kids)-1]
		operand := *last
		n.Kids[0], *last = operand, head
		n.Kind, head.Kind = head.Kind, n.Kind
		n.Kids, head.Kids = head.Kids, n.Kids
		head.Role, operand.Role = operand.Role, head.Role
		head.Line = operand.Line
		n = head
	}
}
