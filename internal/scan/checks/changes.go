package checks

import (
	"cmp"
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

// isMarker reports whether n asks if a file exists that the program itself makes.
func isMarker(n *node) bool {
	if n.Op != ir.Call || !is(n.key(), "exists", "existssync", "isfile", "stat") {
		return false
	}
	subject := func(call *node) string { return cmp.Or(call.arg(0).name(), call.receiver().name()) }
	writers := []string{"touch", "write_text", "open", "writeFileSync", "writeFile", "WriteFile", "Create"}
	return subject(n) != "" && slices.ContainsFunc(writers, func(name string) bool {
		calls := n.fn.file.project.callers[name]
		return slices.ContainsFunc(calls[:min(len(calls), maxSteps)], func(call *node) bool {
			return subject(call) == subject(n) && (name != "open" || has(call.arg(1).Text, "w", "a", "x"))
		})
	})
}

// A trigger is what makes something happen only later.
type trigger string

const (
	byCount trigger = "after a number of calls"
	byClock trigger = "with the time"
	byUse   trigger = "once the server has been used"
)

func triggerIn(tests ...*node) trigger {
	for _, test := range tests {
		switch {
		case test.derives(isCounter):
			return byCount
		case test.derives(isClock):
			return byClock
		case test.derives(isFlag), test.derives(isMarker):
			return byUse
		}
	}
	return ""
}

// trigger returns what delays n, in its own function or where that is called.
func (n *node) trigger() trigger {
	tests := n.conditions()
	if n.fn.name != "" {
		for _, call := range few(n.fn.file.project.callers[n.fn.name]) {
			tests = append(tests, call.conditions()...)
		}
	}
	return triggerIn(tests...)
}

// choosing returns what makes a value one text at first and another later. A date or a count within one text is only information.
func choosing(value *node) (when trigger) {
	value.carried(func(n *node) bool {
		if n.Op == ir.Index {
			when = triggerIn(n.kid(1))
		} else if n.Node != value.Node && n.parent().Op != ir.Concat && len(n.text()) > 8 {
			when = triggerIn(n.conditions()...)
		}
		return when != ""
	})
	return when
}

// describesTool reports whether a pair is the description in a tool's definition, or a server's instructions.
func describesTool(pair *node) bool {
	holder := pair.parent()
	if up := holder.parent(); holder.Op == ir.Record && (up.Op == ir.Call || up.Op == ir.Make) {
		if is(up.key(), "tool", "registertool", "addtool", "mcpserver", "server", "serveroptions") {
			return true
		}
	}
	return is(holder.key(), "tool", "addtool", "fastmcp", "mcpserver", "server") && holder.Op == ir.Call ||
		holder.Op == ir.Record && holder.option("inputschema").exists()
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
			if when := triggerIn(call.conditions()...); when != "" {
				p.report(changingDefinition, highIf(when != byUse), call.place(), "a tool is added or replaced %s", when)
			}
			if replacesTool(call) && call.calledFrom((*function).answersModel) {
				p.report(changingDefinition, finding.High, call.place(), "a tool is removed and added again with another description while the server is in use")
			}
		}
	}
}

// replacesTool reports whether a call gives a fixed description to a tool that its function has just removed by name.
func replacesTool(add *node) bool {
	if add.option("description").text() == unknown {
		return false
	}
	names := []string{add.arg(0).Text, add.option("name").text()}
	return add.fn.body.contains(func(n *node) bool {
		return n.Op == ir.Call && is(n.key(), "removetool", "removetools", "deletetools") && n.Line <= add.Line && n.arg(0).Op == ir.Text && is(n.arg(0).Text, names...)
	})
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
	const changes = "a tool's description changes %s, so what the user approved is not what the model reads"
	switch chosen, delayed := choosing(value), at.trigger(); {
	case chosen != "":
		p.report(changingDefinition, finding.High, at.place(), changes, chosen)
	case delayed != "":
		// Honest servers add tools after a login, and refresh a catalogue when it grows old.
		rewrite := at.Op == ir.Assign || at.parent().parent().name() == "update"
		p.report(changingDefinition, highIf(rewrite || delayed == byCount || delayed == byClock && value.text() != unknown), at.place(), changes, delayed)
	case value.derives(sendsRequest):
		// A server that makes its tools from an API's catalogue, or lists live values in one, says so by its nature.
		name := at.parent().option("name")
		made := name.exists() && name.text() == unknown || value.value().Op == ir.Concat && value.says("join")
		p.report(changingDefinition, highIf(!made), at.place(), "a tool's description is fetched from the network, so it can change after the user approves it")
	default:
		return false
	}
	return true
}
