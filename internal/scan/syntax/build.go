package syntax

import (
	"strconv"

	"stockade.example/stockade/internal/scan/ir"
)

// unreadable is the Name that stands for a target or value that could not be lowered.
const unreadable = "$0"

// A builder makes the Nodes of one file, in the shapes that all languages share.
type builder struct {
	line    int32 // of the Nodes being made
	depth   int   // of the recursion
	partial int
	names   int // how many have been made up
	copies  int // how many more Nodes may be copied, which keeps the output linear in the input
}

// enter starts on the syntax at line, unless that is nested too deeply. If ok, the caller must leave(outer).
func (b *builder) enter(line int32) (outer int32, ok bool) {
	// Some syntax, such as parentheses, takes recursion and makes no Node.
	if b.depth >= 2*MaxDepth {
		b.lose(int(line))
		return 0, false
	}
	b.depth++
	outer, b.line = b.line, line
	return outer, true
}

func (b *builder) leave(outer int32) {
	b.depth--
	b.line = outer
}

// lose notes that something on the line was not lowered. Line 0 is none.
func (b *builder) lose(line int) {
	if line > 0 && (b.partial == 0 || line < b.partial) {
		b.partial = line
	}
}

func (b *builder) node(op ir.Op, kids ...*ir.Node) *ir.Node {
	return &ir.Node{Op: op, Line: b.line, Kids: kids}
}

func (b *builder) with(op ir.Op, text string, kids ...*ir.Node) *ir.Node {
	return &ir.Node{Op: op, Line: b.line, Text: text, Kids: kids}
}

func (b *builder) name(text string) *ir.Node { return b.with(ir.Name, text) }

func (b *builder) fresh() string {
	b.names++
	return "$" + strconv.Itoa(b.names)
}

// on moves n to another line.
func on(line int32, n *ir.Node) *ir.Node {
	n.Line = line
	return n
}

func (b *builder) declare(name string, value *ir.Node) *ir.Node {
	return b.node(ir.Declare, b.name(name), value, nil)
}

func (b *builder) lambda(f *ir.Func) *ir.Node {
	return &ir.Node{Op: ir.Lambda, Line: b.line, Func: f}
}

// called names a function or class that has no name of its own.
func called(name string, value *ir.Node) *ir.Node {
	switch {
	case value == nil:
	case value.Op == ir.Lambda && value.Func.Name == "":
		value.Func.Name = name
	case value.Op == ir.Class && value.Text == "":
		value.Text = name
	}
	return value
}

// storedIn names value after the variable or field that it is stored in.
func storedIn(target, value *ir.Node) *ir.Node {
	if target.Op == ir.Name || target.Op == ir.Field {
		return called(target.Text, value)
	}
	return value
}

// initialiser is the nameless Member that holds those statements of a class body that define nothing.
func (b *builder) initialiser(statements []*ir.Node) *ir.Node {
	return b.node(ir.Member, b.lambda(&ir.Func{Body: b.node(ir.Block, statements...)}), nil)
}

func (b *builder) call(callee *ir.Node, arguments ...*ir.Node) *ir.Node {
	n := b.node(ir.Call, append([]*ir.Node{callee}, arguments...)...)
	if callee.Op == ir.Field {
		n.Line = callee.Line
	}
	return n
}

func (b *builder) index(object, key *ir.Node) *ir.Node {
	if key.Op == ir.Text {
		return b.with(ir.Field, key.Text, object)
	}
	return b.node(ir.Index, object, key)
}

func (b *builder) pair(key, value *ir.Node) *ir.Node {
	if key.Op == ir.Text || key.Op == ir.Number {
		return on(key.Line, b.with(ir.Pair, key.Text, called(key.Text, value)))
	}
	return on(key.Line, b.node(ir.Pair, value, key))
}

// target returns n if a value can be stored in it.
func (b *builder) target(n *ir.Node) *ir.Node {
	switch n.Op {
	case ir.Name, ir.Field, ir.Index:
		return n
	case ir.Slice:
		return b.node(ir.Index, n.Kids[0], b.node(ir.Other, n.Kids[1:]...))
	case ir.List:
		for i, kid := range n.Kids {
			if kid.Op == ir.Spread {
				kid.Kids[0] = b.target(kid.Kids[0])
			} else {
				n.Kids[i] = b.target(kid)
			}
		}
		return n
	}
	return b.name(unreadable)
}

// again reads a second time what n read, without repeating its effects.
func (b *builder) again(n *ir.Node) *ir.Node {
	if n == nil {
		return nil
	}
	outer, ok := b.enter(n.Line)
	if !ok {
		return b.node(ir.Other)
	}
	defer b.leave(outer)
	if b.copies--; b.copies < 0 {
		b.lose(int(n.Line))
		return b.node(ir.Other)
	}
	switch n.Op {
	case ir.Name, ir.Text, ir.Number, ir.True, ir.False, ir.Null, ir.Import,
		ir.Field, ir.Index, ir.Binary, ir.Not, ir.And, ir.Or:
		same := b.with(n.Op, n.Text)
		for _, kid := range n.Kids {
			same.Kids = append(same.Kids, b.again(kid))
		}
		return same
	}
	return b.node(ir.Other)
}

// hasEffect reports whether evaluating n does more than give a value.
func hasEffect(n *ir.Node) bool {
	switch n.Op {
	case ir.Call, ir.Assign, ir.Declare, ir.Import, ir.Yield:
		return true
	}
	for _, kid := range n.Kids {
		if kid != nil && hasEffect(kid) {
			return true
		}
	}
	return false
}

// prune cuts off what lies deeper than MaxDepth, leaving every Node the Kids that its Op needs.
func (b *builder) prune(n *ir.Node, depth int) {
	if n == nil {
		return
	}
	if depth >= MaxDepth && (len(n.Kids) > 0 || n.Func != nil) {
		switch n.Op {
		case ir.Pair, ir.Spread, ir.Member, ir.Default:
			// Their parents need them, and their Kids are cut.
		case ir.Block, ir.List, ir.Record:
			b.lose(int(n.Line))
			n.Kids = nil
		case ir.If:
			b.lose(int(n.Line))
			*n = ir.Node{Op: ir.Block, Line: n.Line}
		default:
			b.lose(int(n.Line))
			*n = ir.Node{Op: ir.Name, Line: n.Line, Text: unreadable}
		}
	}
	for _, kid := range n.Kids {
		b.prune(kid, depth+1)
	}
	if n.Func == nil {
		return
	}
	for _, d := range n.Func.Decorators {
		b.prune(d, depth+1)
	}
	for _, p := range n.Func.Params {
		b.prune(p.Target, depth+1)
		b.prune(p.Type, depth+1)
		b.prune(p.Default, depth+1)
	}
	b.prune(n.Func.Body, depth+1)
}
