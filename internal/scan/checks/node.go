package checks

import (
	"iter"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// A node is an ir.Node that knows where it stands. Nodes are made as they are asked for, so compare their Nodes.
type node struct {
	*ir.Node
	up *node
	fn *function
	// label is set in the nodes that the index lists.
	label *label
}

// nothing stands for a missing node, so that a chain of questions needs no test at each step.
var nothing = &ir.Node{}

func (n *node) exists() bool { return n.Node != nothing }

func (n *node) child(c *ir.Node) *node {
	if c == nil {
		c = nothing
	}
	return &node{Node: c, up: n, fn: n.fn}
}

func (n *node) kid(i int) *node {
	if i < 0 || i >= len(n.Kids) {
		return n.child(nil)
	}
	return n.child(n.Kids[i])
}

// from returns the kids from the ith on, up to maxSteps: a huge table may be asked about from many places.
func (n *node) from(i int) (kids []*node) {
	for ; i < min(len(n.Kids), maxSteps); i++ {
		kids = append(kids, n.kid(i))
	}
	return kids
}

func (n *node) parent() *node {
	if n.up == nil {
		return n.child(nil)
	}
	return n.up
}

func (n *node) place() place { return place{file: n.fn.file.Path, line: int(n.Line)} }

func (n *node) in(l ir.Language) bool { return n.fn.file.Language == l }

// args returns a call's positional arguments.
func (n *node) args() []*node {
	return slices.DeleteFunc(n.from(1), func(a *node) bool { return a.Op == ir.Pair })
}

func (n *node) arg(i int) *node {
	if a := n.kid(i + 1); a.Op != ir.Pair {
		return a
	}
	return n.child(nil)
}

// name is the last name in a variable, a field, or what is called or made.
func (n *node) name() string {
	if n.label != nil {
		return n.label.name
	}
	return lastName(n.Node)
}

func lastName(n *ir.Node) string {
	switch {
	case n == nil:
	case n.Op == ir.Name || n.Op == ir.Field || n.Op == ir.Pair || n.Op == ir.Member:
		return n.Text
	case (n.Op == ir.Call || n.Op == ir.Make) && len(n.Kids) > 0:
		return lastName(n.Kids[0])
	}
	return ""
}

// key is name without its case and separators, which the three languages choose differently.
func (n *node) key() string {
	if n.label != nil {
		return n.label.key
	}
	return n.fn.file.project.plain(n.name())
}

// receiver is the x of x.f().
func (n *node) receiver() *node {
	if callee := n.kid(0); n.Op == ir.Call && callee.Op == ir.Field {
		return callee.kid(0)
	}
	return n.child(nil)
}

// path spells a name, or what a call calls, with imports undone: "subprocess.run", "net/http.Get".
func (n *node) path() string {
	if n.Op == ir.Call || n.Op == ir.Make {
		n = n.kid(0)
	}
	dotted := n.Dotted()
	first, _, _ := strings.Cut(dotted, ".")
	if values, _ := n.fn.lookup(first); len(values) > 0 && imported(values[0].Node) {
		dotted = values[0].Dotted() + dotted[len(first):]
	}
	return strings.Replace(strings.TrimPrefix(dotted, "node:"), ".default", "", 1)
}

func imported(n *ir.Node) bool {
	for n.Op == ir.Field {
		n = n.Kids[0]
	}
	return n.Op == ir.Import
}

// option returns the value of one of the keys among a call's keywords, or in a record that it is given.
func (n *node) option(keys ...string) *node {
	parts := []*node{n}
	if n.Op == ir.Call || n.Op == ir.Make {
		parts = n.from(1)
	}
	for _, part := range parts {
		pairs := []*node{part}
		if part.Op == ir.Name {
			part = part.value()
		}
		switch part.Op {
		case ir.Make:
			pairs = part.kid(1).from(0)
		case ir.Record:
			pairs = part.from(0)
		}
		for _, pair := range pairs {
			if pair.Op == ir.Pair && is(pair.key(), keys...) {
				return pair.kid(0)
			}
		}
	}
	return n.child(nil)
}

// maxSearch bounds one search of a subtree, so that nested code costs no more than flat code.
const maxSearch = 3000

// all yields n and what is under it, in functions too, up to maxSearch nodes.
func (n *node) all() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		left := maxSearch
		var walk func(*node) bool
		walk = func(n *node) bool {
			if left--; left < 0 || !yield(n) {
				return false
			}
			for i := range n.Kids {
				if !walk(n.kid(i)) {
					return false
				}
			}
			if f := n.function(); f != nil {
				return walk(f.body)
			}
			return true
		}
		walk(n)
	}
}

func (n *node) contains(match func(*node) bool) bool {
	for m := range n.all() {
		if match(m) {
			return true
		}
	}
	return false
}

// shortText is the longest string that may be a name.
const shortText = 64

// says reports whether a name or a short string under n holds one of the parts, whatever its case and separators.
func (n *node) says(parts ...string) bool {
	left := maxSearch
	for m := range n.All() {
		if left--; left < 0 {
			break
		}
		if m.Text != "" && len(m.Text) <= shortText && has(n.fn.file.project.plain(m.Text), parts...) {
			return true
		}
	}
	return false
}

// function returns the function that a Lambda is, or nil.
func (n *node) function() *function {
	if n.Func == nil {
		return nil
	}
	return n.fn.file.functions[n.Func]
}

// conditions returns the nearest tests that decide whether n is reached, within its function.
func (n *node) conditions() (tests []*node) {
	for ; n.up != nil && n.up.fn == n.fn && len(tests) < 6; n = n.up {
		if op := n.up.Op; (op == ir.If || op == ir.Cond || op == ir.And) && n.up.Kids[0] != n.Node {
			tests = append(tests, n.up.kid(0))
		}
	}
	return tests
}

// onlyIf reports whether n is reached only after a test that says one of the parts.
func (n *node) onlyIf(parts ...string) bool {
	return slices.ContainsFunc(n.conditions(), func(test *node) bool { return test.says(parts...) })
}

// setting returns the key and the value of a pair, a member or an assignment.
func (n *node) setting() (string, *node) {
	if n.Op == ir.Assign || n.Op == ir.Declare {
		return n.kid(0).key(), n.kid(1)
	}
	return n.key(), n.kid(0)
}
