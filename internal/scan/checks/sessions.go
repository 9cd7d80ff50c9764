package checks

import (
	"slices"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var (
	sharedTransport  = rule{"session.shared", "CWE-362", "ASI07", "Make a server and a transport for each client, and keep a caller's state with its request."}
	unboundSession   = rule{"session.unbound", "CWE-639", "ASI07", "Record who opened each session, and refuse it to anyone else."}
	guessableSession = rule{"session.guessable", "CWE-340", "ASI07", "Take session ids from a cryptographic generator."}
)

// outlives reports whether a variable or field is there before and after one request's handler.
func (n *node) outlives(handler *function) bool {
	if n.Op == ir.Field {
		return n.kid(0).name() == "this"
	}
	_, owner := n.fn.lookup(n.Text)
	for f := n.fn; f != handler.outer; f = f.outer {
		if f == owner {
			return false
		}
	}
	return n.Op == ir.Name
}

// checkSharing finds what belongs to one client and is kept where all of them reach it.
// Only the TypeScript SDK ties a server to one transport; the others are made to be shared.
func (p *project) checkSharing(e *entrance, deps []dependency) {
	if len(e.transports) == 0 {
		return
	}
	for _, t := range e.transports {
		if handler := t.within((*function).answersHTTP); handler != nil && t.in(ir.JavaScript) && t.parent().Op == ir.Assign && t.parent().kid(0).outlives(handler) {
			p.report(sharedTransport, finding.High, t.place(),
				"each client's transport replaces the last in %s, so answers go to the wrong client", quote(t.parent().kid(0).Dotted()))
		}
	}
	// From this version on, connecting a server that is connected already throws.
	refusesSecond := slices.ContainsFunc(deps, func(d dependency) bool { return d.name == "@modelcontextprotocol/sdk" && d.atLeast("1.26.0") })
	for _, call := range p.calls {
		if !call.in(ir.JavaScript) || !is(call.name(), "connect", "handleRequest") {
			continue
		}
		handler := call.within((*function).answersHTTP)
		if handler == nil || !call.receiver().outlives(handler) {
			continue
		}
		if made := call.receiver().origin(isTransport); call.name() == "handleRequest" && made != nil && made.within((*function).answersHTTP) == nil {
			// With session ids, the transport refuses a second client.
			generator := made.option("sessionidgenerator")
			p.report(sharedTransport, highIf(generator.Op == ir.Null || !generator.exists() && made.arg(0).Op != ir.Name), call.place(),
				"one transport serves every client, so answers can go to the wrong one")
		} else if call.name() == "connect" && call.arg(0).derives(isTransport) {
			if refusesSecond {
				p.report(sharedTransport, finding.Medium, call.place(),
					"the one server %s is connected to every client's transport, so a second client at a time fails", quote(call.receiver().Dotted()))
				continue
			}
			p.report(sharedTransport, finding.High, call.place(),
				"the one server %s is connected to every client's transport, so answers can go to the wrong one", quote(call.receiver().Dotted()))
		}
	}
	for _, s := range p.settings {
		if target := s.kid(0); s.Op == ir.Assign && s.fn.at != nil && (target.Op == ir.Name || target.Op == ir.Field && target.kid(0).isEnviron()) {
			if _, owner := s.fn.lookup(target.Text); (owner == nil || owner.at == nil) && s.kid(1).derives(fromCaller) && s.kid(1).Op != ir.Concat {
				p.report(sharedTransport, finding.High, s.place(), "one caller's credential is kept in %s, which every caller shares", quote(target.Dotted()))
			}
		}
	}
}

func readsSessionID(n *node) bool { return ends(pin.Plain(n.header()), "sessionid") }

func (p *project) checkSessions(e *entrance) {
	for _, s := range p.settings {
		if key, value := s.setting(); is(key, "sessionidgenerator", "getsessionid") && value.target() != nil {
			returns := value.target().returns
			strong := func(n *node) bool {
				return has(n.key(), "uuid", "randombytes", "getrandomvalues", "nanoid") || has(n.path(), "crypto")
			}
			weak := func(n *node) bool {
				return isClock(n) || isCounter(n) || has(n.path(), "Math.random", "math/rand") || n.Op == ir.Assign
			}
			for _, r := range returns {
				if !r.derives(strong) && r.derives(weak) {
					p.report(guessableSession, finding.High, s.place(), "session ids come from a counter, the clock or a weak generator, so another client can guess them")
				}
			}
		}
	}
	// With one shared credential there are no users to keep apart.
	if !e.authenticates || !slices.ContainsFunc(p.files, func(f *file) bool {
		return f.mentions("req.user", "req.auth", "locals.user", "state.user", "userid", "user_id", ".sub", "tenant", "user =", "user :=", "user, ok")
	}) {
		return
	}
	owner := []string{"owner", "user", "principal", "subject", "tenant", "clientid", "identity", "caller"}
	var lookups []*node
	for _, f := range p.functions {
		if !f.answersHTTP() {
			continue
		}
		for n := range f.body.all() {
			var keys []*node
			switch {
			case n.Op == ir.Index && n.parent().Op != ir.Assign:
				keys = n.from(1)
			case n.Op == ir.Call && is(n.key(), "get", "load", "find", "lookup", "getsession", "findsession", "gettransport") && n.header() == "":
				keys = n.args()
			}
			owned := func(key *node) bool { return key.derives(func(m *node) bool { return has(m.key(), owner...) }) }
			if len(keys) > 0 && n.kid(0).says("session", "transport", "stream") && keys[0].derives(readsSessionID) && !slices.ContainsFunc(keys, owned) {
				lookups = append(lookups, n)
			}
		}
	}
	if len(lookups) == 0 {
		return
	}
	for _, b := range p.branches {
		if b.kid(0).contains(func(n *node) bool {
			compares := n.Op == ir.Binary && n.Text == "==" && !isEmpty(n.kid(1)) && n.kid(1).Op != ir.Text ||
				n.Op == ir.Call && has(n.key(), "equal", "compare", "own", "belongs")
			return compares && (n.says(owner...) || n.says("sub", "token", "auth") && n.says("session", "entry"))
		}) {
			return
		}
	}
	p.report(unboundSession, finding.High, lookups[0].place(), "a session is found by its id alone, so any user who learns the id can take it over")
}
