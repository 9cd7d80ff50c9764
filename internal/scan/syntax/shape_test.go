//go:build cgo

package syntax

import (
	"bytes"
	"fmt"
	"slices"

	"stockade.example/stockade/internal/scan/ir"
)

// A slot says what may stand in one place of a Node.
type slot func(*ir.Node) bool

func anything(n *ir.Node) bool { return n != nil }

func one(ops ...ir.Op) slot {
	return func(n *ir.Node) bool { return n != nil && slices.Contains(ops, n.Op) }
}

func maybe(s slot) slot { return func(n *ir.Node) bool { return n == nil || s(n) } }

func value(n *ir.Node) bool {
	return one(ir.Assign, ir.Declare, ir.Yield)(n) || n != nil && n.Op <= ir.Collect && !one(ir.Pair, ir.Member, ir.Spread)(n)
}

func item(n *ir.Node) bool { return value(n) || one(ir.Spread)(n) }

func statement(n *ir.Node) bool {
	return n != nil && !one(ir.Pair, ir.Member, ir.Default, ir.Spread)(n)
}

func target(n *ir.Node) bool {
	if !one(ir.List, ir.Record)(n) {
		return one(ir.Name, ir.Field, ir.Index)(n)
	}
	for _, kid := range n.Kids {
		for one(ir.Pair, ir.Spread, ir.Default)(kid) && len(kid.Kids) > 0 {
			kid = kid.Kids[0]
		}
		if !target(kid) {
			return false
		}
	}
	return true
}

func or(a, b slot) slot { return func(n *ir.Node) bool { return a(n) || b(n) } }

// shapes gives each Op its fixed Kids, and then what any more may be.
var shapes = map[ir.Op]struct {
	fixed []slot
	more  slot
}{
	ir.Other:     {more: anything},
	ir.Regex:     {fixed: []slot{one(ir.Text)}},
	ir.Field:     {fixed: []slot{value}},
	ir.Index:     {fixed: []slot{value, value}},
	ir.Slice:     {fixed: []slot{value}, more: value},
	ir.Call:      {fixed: []slot{value}, more: or(item, one(ir.Pair))},
	ir.Concat:    {fixed: []slot{value}, more: value},
	ir.Binary:    {fixed: []slot{value, value}},
	ir.Not:       {fixed: []slot{value}},
	ir.And:       {fixed: []slot{value, value}},
	ir.Or:        {fixed: []slot{value, value}},
	ir.Cond:      {fixed: []slot{value, value, value}},
	ir.List:      {more: or(item, one(ir.Default))},
	ir.Record:    {more: one(ir.Pair, ir.Spread)},
	ir.Pair:      {fixed: []slot{or(value, one(ir.Default))}, more: value},
	ir.Spread:    {fixed: []slot{value}},
	ir.Class:     {fixed: []slot{one(ir.List)}, more: one(ir.Member)},
	ir.Member:    {fixed: []slot{maybe(value), maybe(value)}},
	ir.Make:      {fixed: []slot{value, one(ir.Record, ir.List)}},
	ir.Collect:   {fixed: []slot{statement}},
	ir.Block:     {more: statement},
	ir.Assign:    {fixed: []slot{target, value}},
	ir.Declare:   {fixed: []slot{target, maybe(value), maybe(value)}},
	ir.Default:   {fixed: []slot{target, value}},
	ir.ImportAll: {fixed: []slot{one(ir.Import)}},
	ir.If:        {fixed: []slot{value, one(ir.Block), maybe(one(ir.Block, ir.If))}},
	ir.Loop:      {fixed: []slot{maybe(target), maybe(value), one(ir.Block)}},
	ir.Return:    {fixed: []slot{maybe(value)}},
	ir.Yield:     {fixed: []slot{maybe(value)}},
	ir.Throw:     {fixed: []slot{maybe(value)}},
	ir.Try:       {fixed: []slot{one(ir.Block), maybe(one(ir.Block))}, more: one(ir.Block)},
}

// validate checks that a file is a tree of bounded depth and size in which every Node has the Kids that its Op promises.
func validate(f *ir.File, source []byte) error {
	lines := int32(bytes.Count(source, []byte("\n")) + 1)
	seen := map[*ir.Node]bool{}
	var problem error
	var check func(parent, n *ir.Node, fits slot, depth int)
	check = func(parent, n *ir.Node, fits slot, depth int) {
		switch {
		case problem != nil:
		case !fits(n):
			problem = fmt.Errorf("line %d: %.200s is out of place in %.200s", parent.Line, n, parent)
		case n == nil:
		case seen[n] || depth > MaxDepth+4 || n.Line < 1 || n.Line > lines || (n.Func != nil) != (n.Op == ir.Lambda):
			problem = fmt.Errorf("line %d, depth %d, shared %t: bad Node %.200s", n.Line, depth, seen[n], n)
		case len(n.Kids) < len(shapes[n.Op].fixed) || len(n.Kids) > len(shapes[n.Op].fixed) && shapes[n.Op].more == nil:
			problem = fmt.Errorf("line %d: wrong number of Kids in %.200s", n.Line, n)
		case n.Op == ir.Binary && !slices.Contains([]string{"==", "in", "<", ">", "/", "%", "|"}, n.Text):
			problem = fmt.Errorf("line %d: unknown operator in %.200s", n.Line, n)
		default:
			seen[n] = true
			for i, kid := range n.Kids {
				fits := shapes[n.Op].more
				if i < len(shapes[n.Op].fixed) {
					fits = shapes[n.Op].fixed[i]
				}
				check(n, kid, fits, depth+1)
			}
			if n.Func == nil {
				return
			}
			for _, d := range n.Func.Decorators {
				check(n, d, value, depth+1)
			}
			for _, p := range n.Func.Params {
				check(n, p.Target, target, depth+1)
				check(n, p.Type, maybe(value), depth+1)
				check(n, p.Default, maybe(value), depth+1)
			}
			check(n, n.Func.Body, one(ir.Block), depth+1)
		}
	}
	check(&ir.Node{}, f.Body, one(ir.Block), 0)
	if problem == nil && len(seen) > 10*len(source)+2000 {
		return fmt.Errorf("%d Nodes for %d bytes", len(seen), len(source))
	}
	return problem
}
