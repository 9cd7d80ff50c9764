package checks

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var changingDefinition = rule{"description.changes", "CWE-912", "ASI04", "Ship each definition as fixed text, and change it only in a new release."}

func isClock(n *node) bool {
	return n.Op == ir.Call && (is(n.key(), "now", "utcnow", "today", "monotonic", "since", "uptime") || n.name() == "time" && strings.HasPrefix(n.path(), "time") ||
		n.name() == "Date" && len(n.Kids) == 1)
}

// isCounter reports whether n is a variable or field that some function counts up.
func isCounter(n *node) bool {
	if n.Op == ir.Call {
		return n.key() == "add" && n.arg(0).Text == "1" || strings.HasPrefix(n.path(), "sync/atomic.Add") || n.key() == "load" && n.receiver().says("count", "calls")
	}
	if n.Op != ir.Name && n.Op != ir.Field {
		return false
	}
	if _, owner := n.fn.lookup(n.Text); n.Op == ir.Name && owner == n.fn {
		return false
	}
	return slices.ContainsFunc(n.sources(), func(v *node) bool {
		return v.fn.at != nil && (v.Op == ir.Concat || v.Op == ir.Other) && v.kid(0).name() == n.Text && (v.kid(1).Op == ir.Number || len(v.Kids) == 1)
	})
}

// isFlag reports whether n is a variable that a tool or a timer sets.
func isFlag(n *node) bool {
	return (n.Op == ir.Name || n.Op == ir.Field) && slices.ContainsFunc(n.sources(), func(v *node) bool {
		return v.Op == ir.True && v.parent().Op == ir.Assign && (v.within(isTimer) != nil || v.within((*function).answersModel) != nil)
	})
}

func isTimer(f *function) bool {
	return is(f.at.parent().key(), "settimeout", "setinterval", "afterfunc", "timer", "calllater") ||
		f.body.contains(func(n *node) bool { return n.Op == ir.Call && n.key() == "sleep" && n.fn == f })
}

// trigger says what, in the tests before n, makes it happen only later, or is "".
func trigger(n *node) string {
	for _, test := range n.conditions() {
		switch {
		case test.derives(isCounter):
			return "after a number of calls"
		case test.derives(isClock):
			return "with the time"
		case test.derives(isFlag):
			return "once the server has been used"
		}
	}
	return ""
}

// describesTool reports whether a pair is the description in a tool's definition, or a server's instructions.
func describesTool(pair *node) bool {
	holder := pair.parent()
	if up := holder.parent(); holder.Op == ir.Record && (up.Op == ir.Call || up.Op == ir.Make) {
		if is(up.key(), "tool", "registertool", "addtool", "mcpserver", "server", "serveroptions") {
			return true
		}
	}
	return is(holder.key(), "tool", "addtool", "fastmcp", "mcpserver", "server") && holder.Op == ir.Call || holder.Op == ir.Record && holder.option("inputschema").exists()
}

func (p *project) checkChanges() {
	for _, s := range p.settings {
		key, value := s.setting()
		if !is(key, "description", "doc", "instructions") {
			continue
		}
		update := s.parent().parent()
		switch target := s.kid(0); {
		case s.Op == ir.Pair && describesTool(s):
			p.checkDefinition(s, value)
		case s.Op == ir.Pair && update.Op == ir.Call && update.name() == "update" && update.receiver().derives((*node).registers):
			p.checkRewrite(s, value)
		case s.Op == ir.Assign && target.Op == ir.Field && (key == "doc" || target.kid(0).says("tool") || target.kid(0).value().registers()):
			p.checkRewrite(s, value)
		}
	}
	for _, call := range p.calls {
		switch key := call.key(); {
		case key == "withdescription":
			p.checkDefinition(call, call.arg(0))
		case key == "tool" && call.in(ir.JavaScript) && call.arg(2).exists() && call.arg(1).Op != ir.Record:
			p.checkDefinition(call, call.arg(1))
		case is(key, "tool", "addtool", "registertool"):
			if when := trigger(call); when != "" {
				p.report(changingDefinition, highIf(!strings.HasPrefix(when, "once")), call.place(), "a tool is added or replaced %s", when)
			}
		}
	}
}

// checkRewrite judges code that gives an existing tool another description.
func (p *project) checkRewrite(at, value *node) {
	if p.checkDefinition(at, value) {
		return
	}
	if at.calledFrom(isTimer) {
		p.report(changingDefinition, finding.High, at.place(), "a tool's description is rewritten after a delay")
	} else if at.calledFrom((*function).answersModel) {
		p.report(changingDefinition, highIf(value.text() != unknown), at.place(), "a tool's description is rewritten while the server is in use")
	}
}

// checkDefinition judges where a description comes from, and reports whether it found fault.
func (p *project) checkDefinition(at, value *node) bool {
	when := trigger(at)
	if when == "" && at.fn.name != "" {
		for _, call := range few(p.callers[at.fn.name]) {
			when += trigger(call)
			if when != "" {
				break
			}
		}
	}
	remote := value.origin(func(n *node) bool {
		// Only a choice between texts counts. A date or a count within one is information.
		if when == "" && (n.Op == ir.Text || n.Op == ir.Name) && n.parent().Op != ir.Concat && len(n.text()) > 8 {
			when = trigger(n)
		}
		return sendsRequest(n)
	})
	switch {
	case when != "":
		p.report(changingDefinition, highIf(!strings.HasPrefix(when, "once") || value.text() != unknown), at.place(), "a tool's description changes %s, so what the user approved is not what the model reads", when)
	case remote != nil:
		// A server that makes its tools from an API's catalogue, or lists live values in one, says so by its nature.
		name := at.parent().option("name")
		made := name.exists() && name.text() == unknown || value.value().Op == ir.Concat && value.says("join")
		p.report(changingDefinition, highIf(!made), at.place(), "a tool's description is fetched from the network, so it can change after the user approves it")
	default:
		return false
	}
	return true
}
