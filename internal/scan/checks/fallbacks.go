package checks

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var (
	operatorsKey = rule{"auth.fallback", "CWE-306", "ASI03", "Refuse an HTTP request that carries no credential, and keep the operator's key for stdio."}
	skippedAuth  = rule{"auth.skipped", "CWE-306", "ASI03", "Refuse the request when the credential is missing, and refuse to start when none is configured."}
	forwardedKey = rule{"auth.forwarded", "CWE-610", "ASI03", "Send a configured credential only to the configured address."}
)

func (p *project) checkFallbacks(e *entrance) {
	if !e.authenticates && len(e.transports) == 0 {
		return
	}
	wide := slices.ContainsFunc(e.listeners, func(l listener) bool { return l.everywhere })
	required := p.requiredVariables()
	optional := func(at, own *node) {
		if own != nil && !required[own.variableRead()] {
			p.report(skippedAuth, highIf(wide), at.place(), "every request is let through while %s is not set", quote(own.variableRead()))
		}
	}
	for _, call := range p.callers["ContextVar"] {
		if own := call.option("default").carried(fromOperator); own != nil && e.authenticates && !e.refusesMissing {
			p.report(operatorsKey, finding.High, call.place(), "a caller who gives no credential gets the operator's %s", quote(own.variableRead()))
		}
	}
	for _, b := range p.branches {
		if own := fallback(b); own != nil && !e.refusesBefore(b) {
			p.report(operatorsKey, highIf(!b.onlyIf("stdio", "allow", "transport")), b.place(),
				"a caller who gives no credential gets the operator's %s", quote(own.variableRead()))
		}
		if b.Op != ir.If {
			continue
		}
		if given := precondition(b); given != nil && !given.derives(fromCaller) {
			optional(b, given.carried(fromOperator))
		} else if given != nil && b.kid(0).Op == ir.And && !e.refusesMissing {
			p.report(skippedAuth, finding.High, b.place(), "the credential is checked only if the caller gives one")
		}
		if !passesOn(b.kid(1)) || !isEmptiness(b.kid(0)) {
			continue
		}
		for _, v := range absent(b.kid(0)) {
			if own := v.origin(fromOperator); own != nil && !v.derives(fromCaller) {
				optional(b, own)
			} else if v.derives(fromCaller) && !e.refusesMissing {
				p.report(skippedAuth, highIf(b.fn.body.says("401", "unauthori")), b.place(), "a request with no credential is let through")
			}
		}
	}
	p.checkForwarding()
}

func isEmptiness(test *node) bool { return test.Op != ir.Not || test.kid(0).Op != ir.Binary }

// passesOn reports whether a branch hands a request to the next handler.
func passesOn(branch *node) bool {
	return !refuses(branch) && branch.contains(func(n *node) bool {
		return n.Op == ir.Call && is(n.key(), "next", "callnext", "servehttp", "app")
	})
}

// precondition returns the value that must be set for a branch to check a request's credential at all, or nil.
func precondition(b *node) *node {
	given := b.kid(0)
	if given.Op == ir.And {
		given = given.kid(0)
	}
	if given.Op == ir.Not && given.kid(0).Op == ir.Binary && isEmpty(given.kid(0).kid(1)) {
		given = given.kid(0).kid(0)
	}
	if given.Op != ir.Name && given.Op != ir.Field || b.kid(2).exists() || !b.kid(1).says("401", "403", "unauthori", "forbidden") ||
		!b.contains(func(n *node) bool { return fromCaller(n) || n.Op == ir.Name && n.carried(fromCaller) != nil }) {
		return nil
	}
	return given
}

// requiredVariables returns the credentials in the environment without which the program stops.
func (p *project) requiredVariables() map[string]bool {
	required := map[string]bool{}
	for _, b := range p.branches {
		if b.Op == ir.If && b.kid(1).contains(func(n *node) bool { return n.Op == ir.Throw || is(n.key(), "exit", "fatal", "fatalf") }) {
			if own := b.kid(0).origin(fromOperator); own != nil && !b.kid(0).derives(fromCaller) {
				required[own.variableRead()] = true
			}
		}
	}
	return required
}

// perRequest reports whether n reads a caller's credential, from the request or from where middleware leaves it.
func perRequest(n *node) bool {
	switch key := n.key(); {
	case n.Op != ir.Call:
	case key == "getstore", key == "value" && n.receiver().name() == "ctx":
		return true
	case key == "get" && n.receiver().value().name() == "ContextVar":
		return true
	}
	return fromCaller(n)
}

// fallback returns the read of the operator's credential that a branch takes when the caller gave none, or nil.
func fallback(b *node) *node {
	var given, otherwise []*node
	switch {
	case b.Op == ir.Or:
		if up := b.parent(); up.Op == ir.Or || (up.Op == ir.If || up.Op == ir.Cond) && up.Kids[0] == b.Node {
			return nil
		}
		given, otherwise = []*node{b.kid(0)}, b.from(1)
	case len(absent(b.kid(0))) > 0 && isEmptiness(b.kid(0)):
		given, otherwise = absent(b.kid(0)), results(b.kid(1))
	case b.kid(2).exists():
		given, otherwise = []*node{b.kid(0)}, results(b.kid(2))
	case len(results(b.kid(1))) > 0 && len(b.fn.returns) > 1 && b.kid(1).contains(func(n *node) bool { return n.Op == ir.Return }) && !refuses(b.kid(1)):
		given, otherwise = []*node{b.kid(0)}, b.fn.returns[len(b.fn.returns)-1:]
	}
	for _, other := range otherwise {
		if !is(other.name(), "", "get", "getenv", "Getenv") && !other.says("key", "token", "secret", "pass", "cred", "auth", "default", "operator") ||
			other.Op == ir.Not || other.Op == ir.Binary {
			continue
		}
		own := other.carried(fromOperator)
		if own != nil && slices.ContainsFunc(given, func(g *node) bool { return g.derives(perRequest) }) {
			return own
		}
	}
	return nil
}

// results returns what a branch is, assigns or returns.
func results(branch *node) (values []*node) {
	switch branch.Op {
	case ir.Block:
		for _, statement := range branch.from(0) {
			if statement.Op == ir.Assign || statement.Op == ir.Declare || statement.Op == ir.Return {
				values = append(values, results(statement)...)
			}
		}
		return values
	case ir.Assign, ir.Declare:
		return []*node{branch.kid(1)}
	case ir.Return:
		return []*node{branch.kid(0)}
	}
	return []*node{branch}
}

// checkForwarding finds a function that takes an upstream address from a header and a credential from the environment, and never relates them.
func (p *project) checkForwarding() {
	// The functions whose requests go where a header says, by the read of that header.
	senders := map[*ir.Node][]*function{}
	for _, call := range p.calls {
		if !sendsRequest(call) {
			continue
		}
		for _, address := range []*node{call.arg(0), call.option("baseurl")} {
			if read := address.search((*node).addressParts, func(n *node) bool { return n.header() != "" }); read != nil {
				senders[read.Node] = append(senders[read.Node], call.fn)
			}
		}
	}
	for _, n := range slices.Concat(p.calls, p.fields) {
		header := n.header()
		if !strings.HasPrefix(header, "x-") || senders[n.Node] == nil && !ends(pin.Plain(header), "url", "endpoint", "upstream") || has(header, "forwarded", "original") {
			continue
		}
		scopes := append([]*function{n.fn}, few(senders[n.Node])...)
		for _, call := range few(p.callers[n.fn.name]) {
			if n.fn.name != "" {
				scopes = append(scopes, call.fn)
			}
		}
		chosen := func(v *node) bool {
			return v.search(beforeSending, func(m *node) bool { return m.Node == n.Node }) != nil
		}
		var own *node
		compared := false
		for _, f := range scopes {
			for m := range f.body.all() {
				switch {
				case m.Op == ir.Binary && is(m.kid(0).key(), "scheme", "protocol"): // any host has one
				case m.Op == ir.Binary && is(m.Text, "==", "in") && !isEmpty(m.kid(1)),
					m.Op == ir.Call && m.says("allow", "valid", "trusted", "same", "equal", "includes") && m.arg(0).Op != ir.Lambda:
					compared = compared || chosen(m)
				case m.Op == ir.If && refuses(m.kid(1)):
					compared = compared || chosen(m.kid(0)) && m.kid(0).derives(fromCaller)
				case own == nil && (m.Op == ir.Name || m.Op == ir.Field || m.Op == ir.Call) && !slices.ContainsFunc(m.conditions(), chosen):
					if read := m.value(); fromOperator(read) && m.parent().Op != ir.Declare {
						own = read
					} else if fromOperator(m) && m.parent().Op == ir.Declare {
						own = m
					}
				}
			}
		}
		if own != nil && !compared {
			p.report(forwardedKey, finding.High, n.place(),
				"the header %s chooses the upstream address, and the operator's %s goes to it", quote(header), quote(own.variableRead()))
		}
	}
}

// beforeSending is inputs, stopping at a request: a test of the answer is no test of the address.
func beforeSending(n *node) []*node {
	if sendsRequest(n) {
		return nil
	}
	return n.inputs()
}
