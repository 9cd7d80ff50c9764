package checks

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/words"
)

var (
	loggedSecret   = rule{"secret.logged", "CWE-532", "ASI03", "Log names and sizes, or redact the values first."}
	returnedSecret = rule{"secret.returned", "CWE-200", "ASI03", "Return only listed settings that are not secret."}

	logMethods = words.NewSet("log debug info warn warning error exception critical trace verbose " +
		"fatal print printf println fatalf debugf infof warnf errorf debugcontext infocontext")
	logNames = words.NewSet("log logs logfile audit")
	masking  = []string{"redact", "mask", "sanit", "scrub", "safe"}
	// carriers give back their arguments, or their receiver, in another form.
	carriers = words.NewSet(`stringify dumps dump str repr string dict list sorted format pformat inspect sprintf sprint sprintln join marshal marshalindent
		entries values items copy assign fromentries tostring tostr strip trim trimspace trimprefix removeprefix encode decode any
		newtoolresulttext newtoolresulterror newtoolresulterrorf newtoolresultjson textcontent calltoolresult error exception valueerror runtimeerror toolerror errorf`)
)

// carried returns a node that matches among those whose whole text n holds, or nil. Unlike origin,
// it stops at anything that could measure, cut or mask a value.
func (n *node) carried(match func(*node) bool) *node { return n.search((*node).contents, match) }

func (n *node) contents() []*node {
	switch n.Op {
	case ir.Name:
		if !has(n.key(), masking...) {
			return n.latest()
		}
	case ir.Field:
		if base := n.kid(0); is(base.name(), "self", "this") || base.value().Op != ir.Name && base.Op == ir.Name || isCredential(n.Text) {
			return slices.DeleteFunc(n.sources(), func(s *node) bool { return s.parent().Op == ir.Assign && s.key() != n.key() && !isCredential(n.Text) })
		}
	case ir.Concat, ir.List, ir.Spread, ir.Or, ir.Pair:
		return n.from(0)
	case ir.Record:
		return n.unmasked()
	case ir.Cond, ir.Make:
		return n.from(1)
	case ir.Binary:
		if n.Text == "%" {
			return n.from(0)
		}
	case ir.Collect:
		if loop := n.kid(0); loop.Op == ir.Loop && !loop.contains(func(m *node) bool { return m.Op == ir.If || m.Op == ir.Cond }) && loop.kid(1).key() == "items" &&
			!loop.kid(2).contains(func(m *node) bool { return m.Op == ir.Call || m.Op == ir.Slice }) {
			return []*node{loop.kid(1)}
		}
	case ir.Call:
		switch key := n.key(); {
		case has(key, masking...):
		case carriers[key] && (key != "stringify" || n.arg(1).target() == nil):
			return append(n.from(1), n.receiver())
		case is(key, "textresult", "text", "ok", "json", "result", "reply", "respond") && n.kid(0).Op == ir.Name:
			return n.from(1)
		default:
			return n.sources()
		}
	}
	return nil
}

// latest returns the values of a variable, less those that its function has surely replaced by then.
func (n *node) latest() []*node {
	values := n.variable()
	for i, v := range slices.Backward(values) {
		if v.fn == n.fn && v.Line < n.Line && len(v.conditions()) == 0 {
			return values[i:]
		}
	}
	return values
}

// unmasked returns the parts of a record, less a spread whose credentials later keys replace.
func (n *node) unmasked() []*node {
	parts := n.from(0)
	if slices.ContainsFunc(parts, func(p *node) bool { return p.Op == ir.Pair && isCredential(p.Text) }) {
		return slices.DeleteFunc(parts, func(p *node) bool { return p.Op == ir.Spread })
	}
	return parts
}

// secretIn names the credential that n gives away whole, or is "".
func secretIn(n *node) string {
	found := n.carried(func(m *node) bool {
		return m.isEnviron() || fromOperator(m) || fromCaller(m) || isRequestHeaders(m)
	})
	switch {
	case found == nil:
		return ""
	case found.isEnviron():
		return "the whole environment"
	case fromOperator(found):
		return "the credential " + quote(found.variableRead())
	case fromCaller(found):
		return "the caller's " + quote(found.header()) + " header"
	}
	return everyHeader
}

const everyHeader = "every header of a request"

func isRequestHeaders(n *node) bool {
	return n.Op == ir.Field && is(n.Text, "headers", "Header") && is(n.kid(0).name(), "req", "request", "r")
}

func isLog(call *node) bool {
	if call.Op != ir.Call {
		return false
	}
	key, to := call.key(), call.receiver().key()
	switch {
	case key == "write":
		return to == "stderr" || has(to, "log")
	case is(key, "appendfile", "appendfilesync"):
		return call.arg(0).derives(func(n *node) bool { return logNames.Any(words.Split(n.Text)) })
	case strings.HasPrefix(key, "fprint"):
		return call.arg(0).says("stderr", "log")
	case key == "errorf" && to == "fmt":
		return false
	}
	return logMethods[key] && (has(to, "log") || is(to, "console", "fmt", "ctx") || call.kid(0).Op == ir.Name && is(key, "print", "log", "debug"))
}

// logWrappers returns the functions that always log some of their parameters whole, with the places of those among the arguments.
func (p *project) logWrappers() map[*function][]int {
	wrappers := map[*function][]int{}
	for _, call := range p.calls {
		f := call.fn
		if f.name == "" || !isLog(call) || len(call.conditions()) > 0 {
			continue
		}
		for _, a := range call.from(1) {
			a.carried(func(n *node) bool {
				if values, owner := n.fn.lookup(n.Text); n.Op == ir.Name && owner == f && len(values) == 0 {
					if i := f.position(n.Text); i >= 0 && !slices.Contains(wrappers[f], i) {
						wrappers[f] = append(wrappers[f], i)
					}
				}
				return false
			})
		}
	}
	return wrappers
}

// logged returns the arguments that a call writes to a log.
func logged(call *node, wrappers map[*function][]int) (values []*node) {
	if isLog(call) {
		return call.from(1)
	}
	for _, i := range wrappers[call.target()] {
		values = append(values, call.arg(i))
	}
	return values
}

func (p *project) checkLeaks() {
	takes := p.credentialArgument()
	authenticated := slices.ContainsFunc(slices.Concat(p.calls, p.fields), fromCaller)
	wrappers := p.logWrappers()
	for _, call := range p.calls {
		for _, a := range logged(call, wrappers) {
			if what := secretIn(a); what != "" {
				// A program that is asked to show its settings is not logging.
				asked := call.onlyIf("debug", "verbose", "show", "print", "dryrun") || has(strings.ToLower(call.fn.name), "setup", "login", "show", "print")
				p.report(loggedSecret, highIf(!asked && (what != everyHeader || authenticated)), call.place(), "%s is written to the log", what)
			} else if a.carried(isToolArguments) != nil {
				if takes == "" {
					p.report(loggedSecret, finding.Low, call.place(), "a tool call's arguments are logged whole")
				} else {
					p.report(loggedSecret, finding.High, call.place(), "a tool call's arguments are logged whole, and %s is among them", quote(takes))
				}
			} else if arg := a.carried(isCredentialParameter); arg != nil {
				p.report(loggedSecret, finding.High, call.place(), "the argument %s is written to the log", quote(arg.name()))
			}
		}
	}
	for _, f := range p.functions {
		// A result is also known by its shape, wherever it is built.
		answers := f.answersModel()
		for _, value := range f.returns {
			if !answers && (value.Op != ir.Record || value.option("content").Op != ir.List) {
				continue
			}
			if what := secretIn(value); what != "" && what != everyHeader {
				p.report(returnedSecret, finding.High, value.place(), "%s is returned to the model", what)
			}
		}
	}
}

// credentialArgument returns the name of some tool's argument that is a credential, or "".
func (p *project) credentialArgument() string {
	for _, t := range p.Tools {
		for _, a := range t.Arguments {
			if isCredential(a.Name) {
				return a.Name
			}
		}
	}
	for _, t := range p.Tools {
		if slices.ContainsFunc(words.Split(t.Name), isCredential) {
			return t.Name
		}
	}
	for _, s := range p.settings {
		if s.Op == ir.Pair && s.parent().parent().key() == "properties" && isCredential(s.Text) {
			return s.Text
		}
	}
	return ""
}

// isToolArguments reports whether n is all the arguments of a call that could be to any tool.
func isToolArguments(n *node) bool {
	switch n.Op {
	case ir.Name:
		_, f := n.fn.lookup(n.Text)
		return is(n.Text, "arguments", "args", "kwargs") && f != nil && len(n.variable()) == 0 &&
			(has(strings.ToLower(f.name), "tool") || f.answersModel() && (n.in(ir.Python) || f.servesTable() || f.at.parent().says("password", "token", "apikey", "secret")))
	case ir.Field:
		return n.key() == "arguments" && is(n.kid(0).key(), "params", "message") ||
			n.Text == "params" && n.fn.answersModel() && n.fn.at.parent().arg(0).says("calltool")
	}
	return n.Op == ir.Call && is(n.key(), "getarguments", "getrawarguments")
}

// isCredentialParameter reports whether n is a tool's argument that holds a credential.
func isCredentialParameter(n *node) bool {
	variable := n
	if n.Op == ir.Field {
		variable = n.kid(0)
	}
	if variable.Op != ir.Name || !isCredential(n.Text) || strings.EqualFold(n.Text, "token") {
		return false
	}
	values, f := n.fn.lookup(variable.Text)
	return f != nil && len(values) == 0 && f.answersModel()
}
