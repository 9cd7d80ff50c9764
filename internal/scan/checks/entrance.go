package checks

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/scan/ir"
)

// An entrance is what a project does about HTTP requests, taken as a whole: which middleware covers which route is not followed.
type entrance struct {
	transports []*node // where MCP is put on HTTP
	listeners  []listener
	// authenticates and checksOrigin say that some code in use looks at a credential, or at Host or Origin.
	authenticates, checksOrigin bool
	// refusesMissing says that a request with no credential is turned away.
	refusesMissing bool
	// refusals are the branches that do so, where no library does.
	refusals []*node
}

func (p *project) entrance() *entrance {
	e := &entrance{}
	for _, n := range slices.Concat(p.calls, p.fields) {
		header := n.header()
		if n.Op != ir.Field && isTransport(n) {
			e.transports = append(e.transports, n)
		}
		switch key := n.key(); {
		case n.Op != ir.Field && is(key, "requirebearerauth", "bearerauth", "requirebearertoken", "expressjwt", "basicauth", "httpbearer",
			"httpbasic", "apikeyheader", "oauth2passwordbearer", "requireauthmiddleware", "bearerauthbackend", "mcpauthrouter", "withmcpauth", "oauthprovider"),
			n.Op == ir.Call && n.path() == "passport.authenticate":
			e.authenticates, e.refusesMissing = true, e.refusesMissing || key != "basicauth"
		case is(key, "fastmcp", "mcpserver") && n.option("auth", "tokenverifier", "authserverprovider", "authenticate").Op != nothing.Op &&
			n.option("auth").Op != ir.Null:
			e.authenticates, e.refusesMissing = true, true
		case isCredentialHeader(header), n.Op == ir.Call && key == "header" && n.in(ir.Python) && n.fn.body.says("401", "403"):
			e.authenticates = e.authenticates || n.fn.inUse()
		case header == "origin", header == "host" && n.parent().Op != ir.Concat && n.parent().parent().Op != ir.Concat:
			e.checksOrigin = e.checksOrigin || n.fn.inUse() && n.fn.file.mentions("403", "421", "forbidden", "misdirected")
		case n.Op != ir.Field && is(key, "hostheadervalidation", "localhosthostvalidation", "newcrossoriginprotection", "withallowedhosts", "withsseallowedhosts"),
			key == "createmcpexpressapp" && (n.option("allowedhosts").exists() || !isEverywhere(n.option("host").text())),
			n.Op == ir.Call && n.option("allowedhosts").exists() && n.in(ir.Python) && !n.option("allowedhosts").always("*") && !turnsOffProtection(n),
			key == "transportsecuritysettings" && !turnsOffProtection(n):
			e.checksOrigin = true
		}
	}
	for _, s := range p.settings {
		if key, value := s.setting(); key == "enablednsrebindingprotection" && value.exists() && !value.always("false") {
			e.checksOrigin = true
		}
	}
	if e.authenticates && !e.refusesMissing {
		e.refusals = slices.DeleteFunc(slices.Clone(p.branches), func(b *node) bool { return !refusesMissing(b) && !admitsOnlyGiven(b) })
		e.refusesMissing = len(e.refusals) > 0
	}
	e.listeners = p.listeners(len(e.transports) > 0)
	return e
}

func isTransport(call *node) bool {
	key := call.key()
	if call.in(ir.Python) && is(key, "run", "runasync") && call.receiver().exists() {
		transport := call.option("transport")
		if !transport.exists() {
			return call.arg(0).Op == ir.Text && is(call.arg(0).Text, "sse", "http", "streamable-http")
		}
		return transport.Op != ir.Text || transport.Text != "stdio"
	}
	return ends(key, "sseservertransport", "streamablehttpservertransport") || is(key, "streamablehttpsessionmanager", "sseapp",
		"streamablehttpapp", "httpapp", "runsseasync", "runstreamablehttpasync", "runhttpasync", "newstreamablehttphandler",
		"newssehandler", "newsseserver", "newstreamablehttpserver")
}

// header returns the name, in lower case, of the header or query parameter of a request that n reads, or "".
func (n *node) header() string {
	var from, name *node
	switch up := n.parent(); {
	case n.Op == ir.Field && (up.Op == ir.Assign || up.Op == ir.Call) && up.Kids[0] == n.Node:
		return ""
	case n.Op == ir.Field && n.key() == "host" && n.kid(0).Op == ir.Name && is(n.kid(0).Text, "r", "req", "request"):
		return "host"
	case n.Op == ir.Field:
		from = n.kid(0)
	case n.Op == ir.Index:
		from, name = n.kid(0), n.kid(1)
	case n.Op == ir.Call && is(n.key(), "get", "header", "getheader") && (!n.in(ir.JavaScript) || !n.arg(1).exists()):
		from, name = n.receiver(), n.arg(0)
	default:
		return ""
	}
	request := is(from.name(), "req", "request", "r", "c")
	switch {
	case name != nil && request:
	case has(from.key(), "header") && !has(from.key(), "authheader") && !is(from.kid(0).name(), "res", "resp", "response", "w"):
	case is(from.key(), "query", "queryparams") && from.Op != ir.Name && n.Op != ir.Index:
	default:
		return ""
	}
	if name == nil {
		return strings.ToLower(n.Text)
	}
	return strings.ToLower(name.text())
}

func isCredentialHeader(name string) bool {
	return name != "" && (isCredential(name) || ends(pin.Plain(name), "auth", "apikey"))
}

// fromCaller reports whether n reads a credential that came with a request.
func fromCaller(n *node) bool { return isCredentialHeader(n.header()) }

// fromOperator reports whether n reads a credential from the environment.
func fromOperator(n *node) bool { return isCredential(n.variableRead()) }

// refuses reports whether a branch turns a request away.
func refuses(branch *node) bool {
	return branch.says("401", "403", "unauthori", "forbidden") || branch.contains(func(n *node) bool { return n.Op == ir.Throw })
}

// absent returns the values whose being empty is enough for a test to hold.
func absent(test *node) []*node {
	switch test.Op {
	case ir.Or:
		var all []*node
		for _, part := range test.from(0) {
			all = append(all, absent(part)...)
		}
		return all
	case ir.Not:
		if inner := test.kid(0); inner.Op == ir.Binary {
			// An empty value differs from the right one, too.
			if inner.Text == "==" && !isEmpty(inner.kid(1)) {
				return inner.from(0)
			}
			return nil
		}
		return test.from(0)
	case ir.Binary:
		if test.Text == "==" && isEmpty(test.kid(1)) {
			return []*node{test.kid(0)}
		}
	}
	return nil
}

func isEmpty(n *node) bool { return n.Op == ir.Null || n.Op == ir.Text && n.Text == "" }

func refusesMissing(branch *node) bool {
	if branch.Op != ir.If || !slices.ContainsFunc(absent(branch.kid(0)), func(v *node) bool {
		return v.derives(fromCaller) && (v.Op == ir.Call || !v.derives(fromOperator))
	}) {
		return false
	}
	// A test that is made only if the credential is there says nothing of one that is not.
	nested := slices.ContainsFunc(branch.conditions(), func(test *node) bool { return test.Op == ir.Name && test.derives(fromCaller) })
	return !nested && refuses(branch.kid(1)) && branch.fn.inUse()
}

// admitsOnlyGiven reports whether a branch passes on a request that has a credential, in a function that ends by refusing the rest.
func admitsOnlyGiven(branch *node) bool {
	returns := branch.fn.returns
	if branch.Op != ir.If || branch.kid(0).Op != ir.Name || len(returns) == 0 {
		return false
	}
	last := returns[len(returns)-1]
	return last.Line > branch.Line && len(last.conditions()) == 0 && refuses(last) && passesOn(branch.kid(1)) &&
		branch.kid(0).derives(fromCaller) && !branch.kid(0).derives(fromOperator) && branch.fn.inUse()
}

// refusesBefore reports whether a request with no credential is turned away before it can reach n.
func (e *entrance) refusesBefore(n *node) bool {
	return e.refusesMissing && (len(e.refusals) == 0 || slices.ContainsFunc(e.refusals, func(b *node) bool { return b.fn != n.fn || b.Line <= n.Line }))
}

func turnsOffProtection(call *node) bool {
	return call.option("enablednsrebindingprotection").always("false") || call.option("disablelocalhostprotection").always("true") ||
		ends(call.key(), "disablelocalhostprotection") && call.arg(0).always("true")
}
