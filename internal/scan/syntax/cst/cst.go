// Package cst parses source with tree-sitter and copies the concrete syntax tree into Go's memory.
// It is the only package that needs cgo.
package cst

import (
	"errors"
	"iter"
)

// A Grammar is a syntax that can be parsed.
type Grammar int

// The grammars. TSX also reads JavaScript, with or without JSX.
const (
	Python Grammar = iota
	TypeScript
	TSX
)

// The reasons for which a file has no tree.
var (
	ErrNoCgo   = errors.New("this build cannot parse Python, JavaScript or TypeScript: it was made without cgo")
	ErrTooHard = errors.New("parsing it takes too much memory or time")
)

// NoCgoFix is the next step after ErrNoCgo.
const NoCgoFix = "use a release archive, or install a C compiler and build with CGO_ENABLED=1"

// A Tree is a parsed file.
type Tree struct {
	Root *Node
	// ErrorLine is the line of the first syntax error, or 0.
	ErrorLine int
}

// A Node is a rule or a token of the grammar. Comments and punctuation are left
// out, but for a comma that marks a hole in an array. Methods accept a nil Node.
type Node struct {
	Kind  string // "ERROR" around what could not be parsed
	Role  string // the name of the field that it fills in its parent
	Text  string
	Kids  []*Node
	Start int32 // the offset of Text in the source
	Line  int32
	Named bool // false for keywords and operators
}

// Is reports whether n is of that kind.
func (n *Node) Is(kind string) bool { return n != nil && n.Kind == kind }

// Source is n's text.
func (n *Node) Source() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Get returns the first kid in that role, or nil.
func (n *Node) Get(role string) *Node {
	if n != nil {
		for _, kid := range n.Kids {
			if kid.Role == role {
				return kid
			}
		}
	}
	return nil
}

// Find returns the first kid of that kind, or nil.
func (n *Node) Find(kind string) *Node {
	if n != nil {
		for _, kid := range n.Kids {
			if kid.Kind == kind {
				return kid
			}
		}
	}
	return nil
}

// Parts yields the named kids.
func (n *Node) Parts() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		for _, kid := range n.Kids {
			if kid.Named && !yield(kid) {
				return
			}
		}
	}
}

// First returns the first named kid that is not an error, or nil.
func (n *Node) First() *Node {
	if n != nil {
		for _, kid := range n.Kids {
			if kid.Named && kid.Kind != "ERROR" {
				return kid
			}
		}
	}
	return nil
}

// Last returns the last named kid that is not an error, or nil.
func (n *Node) Last() *Node {
	if n != nil {
		for i := len(n.Kids) - 1; i >= 0; i-- {
			if kid := n.Kids[i]; kid.Named && kid.Kind != "ERROR" {
				return kid
			}
		}
	}
	return nil
}
