// Package ir is the one small representation to which every scanned language is lowered.
//
// It keeps what decides where a value can go, and drops the rest. Statements
// and expressions are both Nodes. Variables belong to their function: there
// are no block scopes. A Kid is nil only where its Op says that it may be.
package ir

import "iter"

// A Language is what a file was written in.
type Language string

// The languages. TypeScript is JavaScript here.
const (
	Python     Language = "python"
	JavaScript Language = "javascript"
	Go         Language = "go"
)

// A File is one lowered source file.
type File struct {
	Path     string // from the scan's root, with forward slashes
	Language Language
	Body     *Node // a Block
	// Partial is the first line that could not be parsed or was nested too deeply, or 0.
	Partial int
}

// A Node is a statement or an expression.
type Node struct {
	Op   Op
	Line int32
	Text string
	Kids []*Node
	Func *Func // for Lambda
}

// An Op says what a Node is, and so what its Text and Kids are.
type Op uint8

// Expressions.
const (
	// Other is anything else, such as arithmetic. Its Kids are evaluated, and it passes on no text.
	Other Op = iota
	// Name is the variable Text. JavaScript's this and super are names too.
	Name
	// Text is a string literal, with its escapes undone.
	Text
	// Number has its digits in Text.
	Number
	True
	False
	// Null is also None, nil and undefined.
	Null
	// Regex is a literal /Text/. Its one Kid is a Text with the flags.
	Regex
	// Field is Kids[0].Text, also for ?. and for an index that is a string literal.
	Field
	// Index is Kids[0][Kids[1]].
	Index
	// Slice is Kids[0][a:b].
	Slice
	// Call calls Kids[0] with the other Kids. A keyword argument is a Pair. Text is "new" for a
	// construction, and "tag" for a tagged template, whose one argument is a Concat or Text.
	Call
	// Concat joins its Kids: a template, an f-string, or a chain of +, flattened.
	Concat
	// Binary is Kids[0] Text Kids[1], where Text is one of == in < > / % |. Other spellings
	// become these, with Not around them as needed: a !== b, a not in b, a >= b, a is None.
	// JavaScript's instanceof is Other, and typeof x is a Call of the Name typeof.
	Binary
	Not
	And
	// Or is also ??.
	Or
	// Cond is Kids[0] ? Kids[1] : Kids[2].
	Cond
	// List is also a tuple, a set, and Go's slice literals and multiple values.
	List
	// Record is an object, dict or map of Pairs and Spreads.
	Record
	// Pair gives the key Text the value Kids[0]. A computed key is in Kids[1].
	Pair
	// Spread is ...Kids[0] or *Kids[0]. Text is "**" for Python's double star.
	Spread
	// Lambda is any function, as a value.
	Lambda
	// Class is named Text. Kids[0] is a List of its bases, and the rest are Members.
	Class
	// Member is a class's field or method Text. Kids[0] is its value and Kids[1] its type; either may be nil.
	Member
	// Make is Go's composite literal of the type Kids[0]. Kids[1] is a Record, or a List if it has no keys.
	Make
	// Import is the module that the source spells Text: "os.path", "..tools", "./x.js", "node:fs", "os/exec".
	// It is also require("x") and import("x").
	Import
	// Collect is a comprehension: the list of what the Yields in the statement Kids[0] give.
	Collect
)

// Statements. Any expression is one too.
const (
	Block Op = iota + Collect + 1
	// Assign stores Kids[1] in the target Kids[0], and has that value. x += y is x = Concat(x, y).
	// A target is a Name, Field or Index, or a List or Record of targets, with Spreads and Defaults.
	Assign
	// Declare is an Assign that makes its Names local, as every assignment does in Python but to
	// globals and nonlocals. Kids[1] may be nil. Kids[2] is the declared type, or nil.
	Declare
	// Default is the target Kids[0], which is Kids[1] if it gets no value.
	Default
	// ImportAll takes every name of the Import Kids[0]: from x import *, export * from "x".
	ImportAll
	// If runs Kids[1] if Kids[0] holds, and otherwise Kids[2], which may be nil.
	// A switch or match is a chain of Ifs inside a Loop whose Text is "switch".
	If
	// Loop runs Kids[2] with the target Kids[0] bound to each item of Kids[1]. The first two are nil
	// in other loops, whose test is an If and a Break in the body. Text is "keys" for JavaScript's
	// for-in, and "range" for Go's, whose target is a List of the key and the value.
	Loop
	Break
	Continue
	// Return has Kids[0], which may be nil.
	Return
	// Yield has Kids[0], which may be nil.
	Yield
	// Throw has Kids[0], which may be nil. An assert is an If and a Throw.
	Throw
	// Try runs Kids[0], and then the finally block Kids[1], which may be nil. The other Kids are its handlers' Blocks.
	Try
)

// A Func is a function, method or lambda.
type Func struct {
	Name   string // empty if it has none
	Doc    string // Python's docstring
	Params []Param
	Body   *Node // a Block; an expression is returned from it
	// Decorators are outermost first. They are not applied by any Node.
	Decorators []*Node
	// Receiver is the name of the type whose method this is, in Go. Params[0] is then the receiver.
	Receiver string
	// Arrow says that this is the enclosing function's.
	Arrow bool
}

// A Param is one parameter.
type Param struct {
	Target  *Node  // as in Assign
	Type    *Node  // as an expression: Name, Field, Index for generics, Binary | for unions; or nil
	Default *Node  // or nil
	Rest    string // "*" if it takes the other arguments, "**" the other keywords
}

// All yields n and everything under it, in functions too.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	if !yield(n) {
		return false
	}
	for _, kid := range n.Kids {
		if !kid.walk(yield) {
			return false
		}
	}
	if n.Func == nil {
		return true
	}
	for _, d := range n.Func.Decorators {
		if !d.walk(yield) {
			return false
		}
	}
	for _, p := range n.Func.Params {
		if !p.Target.walk(yield) || !p.Type.walk(yield) || !p.Default.walk(yield) {
			return false
		}
	}
	return n.Func.Body.walk(yield)
}

// Dotted spells a Name or Import and the Fields after it, as in "os.path.join". It is "" for anything else.
func (n *Node) Dotted() string {
	switch {
	case n == nil:
	case n.Op == Name || n.Op == Import:
		return n.Text
	case n.Op == Field:
		if left := n.Kids[0].Dotted(); left != "" {
			return left + "." + n.Text
		}
	}
	return ""
}
