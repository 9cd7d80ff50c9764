package checks

import (
	"slices"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/scan/ir"
)

const (
	// unknown stands for the part of a string that the code does not settle.
	unknown = "\x00"
	// maxSources is how many values one name may have before it is too common to follow.
	maxSources = 8
	// maxSteps bounds one question about a value.
	maxSteps = 300
)

func few[T any](list []T) []T {
	if len(list) > maxSources {
		return nil
	}
	return list
}

// value follows a variable to its first value. Anything else is its own value.
func (n *node) value() *node {
	for range 4 {
		if n.Op != ir.Name {
			break
		}
		values := n.variable()
		if len(values) == 0 {
			break
		}
		n = values[0]
	}
	return n
}

// variable returns what is assigned to a Name, in this file or the one that it comes from.
func (n *node) variable() []*node {
	values, owner := n.fn.lookup(n.Text)
	globals := n.fn.file.project.globals
	switch {
	case owner == nil && n.in(ir.Go):
		return few(globals[n.Text])
	case len(values) == 1 && imported(values[0].Node) && len(few(globals[values[0].Text])) > 0:
		return globals[values[0].Text]
	}
	return values[:min(len(values), maxSources)]
}

// target returns the project's function that a call calls or a name names, or nil.
func (n *node) target() *function {
	if n.Op == ir.Call {
		n = n.kid(0)
	}
	if f := n.value().function(); f != nil || n.Op != ir.Field {
		return f
	}
	// Without types, a method is known only by a name that is its alone, and no library's.
	if named := n.fn.file.project.named[n.Text]; len(named) == 1 && (pin.Distinctive(n.Text) || is(n.kid(0).name(), "self", "this")) {
		return named[0]
	}
	return nil
}

// position returns the place among a call's arguments of the parameter with a name. It is negative if there is none.
func (f *function) position(name string) int {
	i := slices.IndexFunc(f.Params, func(p ir.Param) bool { return lastName(p.Target) == name })
	if i >= 0 && (f.Receiver != "" || is(lastName(f.Params[0].Target), "self", "cls")) {
		i--
	}
	return i
}

// passed returns what callers give for the parameter that a Name is.
func (n *node) passed() (values []*node) {
	_, f := n.fn.lookup(n.Text)
	if f == nil || f.name == "" {
		return nil
	}
	i := f.position(n.Text)
	if i < 0 {
		return nil
	}
	calls, constructs := few(f.file.project.callers[f.name]), is(f.name, "__init__", "constructor") && f.class() != ""
	if constructs {
		calls = f.file.project.makings(f.class())
	}
	for _, call := range calls {
		a := call.arg(i)
		if !a.exists() && call.in(ir.Python) {
			a = call.option(n.key())
		}
		if a.exists() && (constructs || call.target() == f) {
			values = append(values, a)
		}
	}
	return values
}

// makings returns the calls that make an instance of a class.
func (p *project) makings(class string) []*node {
	own := slices.DeleteFunc(slices.Clone(few(p.callers["cls"])), func(call *node) bool { return call.fn.class() != class })
	return append(own, few(p.callers[class])...)
}

// sources takes one step back from a variable, a field or a call, to the expressions that give its value.
// The slice is the caller's to change.
func (n *node) sources() []*node {
	p := n.fn.file.project
	switch n.Op {
	case ir.Name:
		return slices.Concat(n.variable(), n.passed())
	case ir.Field:
		base := n.kid(0).value()
		if base.Op == ir.Call {
			if f := base.target(); f != nil && len(f.returns) > 0 {
				base = f.returns[len(f.returns)-1].value()
			}
		}
		if base.Op == ir.List { // Go's value and error
			base = base.kid(0).value()
		}
		if v := base.option(n.key()); v.exists() {
			return slices.Concat([]*node{v}, few(p.members[n.key()]))
		}
		if imported(base.Node) {
			return slices.Clone(few(p.globals[n.Text]))
		}
		if n.variableRead() == "" {
			return slices.Clone(few(p.members[n.key()]))
		}
	case ir.Call:
		if f := n.target(); f != nil {
			return slices.Clone(f.returns[:min(len(f.returns), maxSources)])
		}
	}
	return nil
}

// search returns the first node that matches among n and those that step leads to, or nil.
func (n *node) search(step func(*node) []*node, match func(*node) bool) *node {
	seen := map[*ir.Node]bool{n.Node: true}
	for queue := []*node{n}; len(queue) > 0; queue = queue[1:] {
		if match(queue[0]) {
			return queue[0]
		}
		if len(seen) >= maxSteps {
			continue
		}
		for _, next := range step(queue[0]) {
			if len(seen) < maxSteps && !seen[next.Node] {
				seen[next.Node], queue = true, append(queue, next)
			}
		}
	}
	return nil
}

// origin returns a node that matches among all from which n is computed, or nil.
func (n *node) origin(match func(*node) bool) *node { return n.search((*node).inputs, match) }

func (n *node) derives(match func(*node) bool) bool { return n.origin(match) != nil }

func (n *node) inputs() []*node {
	switch {
	case n.Op == ir.Call && n.target() == nil:
		return append(n.from(1), n.receiver())
	case n.Op == ir.Call:
		return append(n.sources(), n.from(1)...)
	case n.Op == ir.Cond:
		return n.from(1)
	}
	return append(n.sources(), n.from(0)...)
}
