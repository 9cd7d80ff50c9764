package checks

import (
	"slices"

	"stockade.example/stockade/internal/scan/ir"
)

// registers reports whether a call, or a decorator, adds a tool, a resource or a prompt.
func (n *node) registers() bool {
	return is(n.key(), "tool", "registertool", "addtool", "addtools", "resource", "registerresource", "addresource",
		"prompt", "registerprompt", "addprompt", "calltool", "readresource", "getprompt", "setrequesthandler")
}

// answersModel reports whether what a function returns goes to the model.
func (f *function) answersModel() bool {
	if f.at == nil {
		return false
	}
	if slices.ContainsFunc(f.Decorators, func(d *ir.Node) bool { return f.at.child(d).registers() }) {
		return true
	}
	if slices.ContainsFunc(f.Params, func(p ir.Param) bool {
		return f.at.child(p.Type).says("calltoolrequest", "readresourcerequest")
	}) {
		return true
	}
	up := f.at.parent()
	return up.Op == ir.Call && up.registers() || up.Op == ir.Pair && is(up.Text, "execute", "handler") || f.registered
}

// noteRegistered marks the functions that are registered by name.
func (p *project) noteRegistered() {
	for _, call := range p.calls {
		if call.registers() || call.kid(0).Op == ir.Call && call.kid(0).registers() {
			for _, a := range call.args() {
				if f := a.target(); f != nil && a.Op != ir.Call {
					f.registered = true
				}
			}
		}
	}
}

// answersHTTP reports whether a function takes an HTTP request.
func (f *function) answersHTTP() bool {
	var names []string
	for _, p := range f.Params {
		if lastName(p.Type) == "ResponseWriter" || p.Type.Dotted() == "Request" {
			return true
		}
		names = append(names, lastName(p.Target))
	}
	holds := func(choices ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return is(name, choices...) })
	}
	return holds("req", "_req", "request", "_") && holds("res", "response", "reply") || holds("scope") && holds("receive") ||
		f.file.Language == ir.Python && holds("request") && !f.answersModel()
}

// title is a function's name, after its class's if it is a method.
func (f *function) title() string {
	if f.at != nil && f.at.parent().Op == ir.Member {
		return f.at.parent().parent().Text + "." + f.name
	}
	return f.name
}

// within returns the innermost function around n that matches, or nil.
func (n *node) within(match func(*function) bool) *function {
	for f := n.fn; f != nil && f.at != nil; f = f.outer {
		if match(f) {
			return f
		}
	}
	return nil
}

// calledFrom reports whether n is within a function that matches, or one that such a function calls.
func (n *node) calledFrom(match func(*function) bool) bool {
	callers := func(m *node) []*node { return few(m.fn.file.project.callers[m.fn.name]) }
	return n.search(func(m *node) []*node {
		if m.fn.name == "" {
			return nil
		}
		return callers(m)
	}, func(m *node) bool { return m.within(match) != nil }) != nil
}

// inUse reports whether anything could call a function. One that is written and never applied protects nothing.
func (f *function) inUse() bool {
	for f.outer != nil && f.outer.at != nil {
		f = f.outer
	}
	if f.at == nil || f.name == "" || len(f.Decorators) > 0 || f.Receiver != "" || f.file.project.uses[f.name] > 0 {
		return true
	}
	if up := f.at.parent(); up.Op == ir.Member {
		class := up.parent().Text
		return class == "" || f.file.project.uses[class] > 0
	}
	return f.at.parent().Op != ir.Declare
}

// class returns the name of the class of which f is a method, or "".
func (f *function) class() string {
	if f.at == nil || f.at.parent().Op != ir.Member {
		return ""
	}
	return f.at.parent().parent().Text
}

// optional is onlyIf, but also holds if every call of n's function, or every making of its class, comes after such a test.
func (n *node) optional(parts ...string) bool {
	guarded := func(name string) bool {
		calls := few(n.fn.file.project.callers[name])
		return name != "" && len(calls) > 0 && !slices.ContainsFunc(calls, func(call *node) bool { return !call.onlyIf(parts...) })
	}
	return n.onlyIf(parts...) || guarded(n.fn.name) || guarded(n.fn.class())
}

// servesTable reports whether a function is registered in a loop, as the handler of each tool in a table.
func (f *function) servesTable() bool {
	for n := f.at; n != nil && n.fn == f.outer; n = n.up {
		if n.Op == ir.Loop && n.kid(1).exists() {
			return true
		}
	}
	return f.outer.at != nil && f.outer.at.parent().key() == "foreach"
}
