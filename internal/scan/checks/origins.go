package checks

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var anyOrigin = rule{"http.origin", "CWE-942", "ASI03", "Allow only listed origins, compared whole, and require a credential."}

func (p *project) checkOrigins(e *entrance) {
	if len(e.listeners)+len(e.transports) == 0 {
		return
	}
	for _, n := range slices.Concat(p.calls, p.settings) {
		switch {
		case allowsAnyOrigin(n) && e.authenticates:
			p.report(anyOrigin, finding.Low, n.place(), "any web page that has a credential may call the server")
		case allowsAnyOrigin(n):
			// A check of Host does not help: the page names the server's own address.
			sure := !p.refusesOrigins(e) && !listener{at: n}.incidental()
			p.report(anyOrigin, highIf(sure), n.place(), "any web page may call the server and read its answers, with no credential")
		case matchesLoosely(n):
			p.report(anyOrigin, highIf(!e.authenticates), n.place(), "Origin or Host is matched only in part, so a name such as localhost.example.com passes")
		}
	}
}

// refusesOrigins reports whether requests are turned away for their Origin, whatever CORS allows.
func (p *project) refusesOrigins(e *entrance) bool {
	return e.checksOrigin && slices.ContainsFunc(p.files, func(f *file) bool {
		return f.mentions("headers.origin", `"origin")`, `'origin')`, `"origin"]`, `'origin']`, "allowedorigins", "allowed_origins", "crossoriginprotection")
	})
}

func readsOrigin(n *node) bool { return is(n.header(), "origin", "host") }

func allowsAnyOrigin(n *node) bool {
	wildcard := func(v *node) bool {
		return v.always("*") || v.always(".*") || v.value().header() == "origin" && len(n.conditions()) == 0
	}
	if n.Op != ir.Call && n.Op != ir.Make {
		key, value := n.setting()
		return key == "accesscontrolalloworigin" && wildcard(value) ||
			n.Op == ir.Pair && is(key, "alloworigins", "allowedorigins", "alloworiginregex") &&
				n.parent().says("cors", "allowmethods", "allowedmethods", "allowheaders") && wildcard(value)
	}
	switch key := n.key(); {
	case n.arg(0).Op == ir.Text && pin.Plain(n.arg(0).Text) == "accesscontrolalloworigin":
		return wildcard(n.arg(1))
	case key == "cors" && n.Op == ir.Call:
		origin := n.option("origin", "origins")
		if !origin.exists() {
			return len(n.Kids) == 1 || n.arg(0).value().Op == ir.Record || n.in(ir.Python) && len(n.Kids) == 2
		}
		return origin.always("*", "true")
	case key == "withcorsallowedorigins":
		return wildcard(n.arg(0))
	case is(key, "allowall", "default"):
		return n.receiver().name() == "cors"
	}
	return false
}

func matchesLoosely(n *node) bool {
	var whole, part *node
	switch key := n.key(); {
	case n.Op != ir.Call:
		return false
	case is(key, "startswith", "includes"):
		whole, part = n.receiver(), n.arg(0)
	case is(key, "hasprefix", "contains"):
		whole, part = n.arg(0), n.arg(1)
	case is(key, "match", "search", "test", "matchstring"):
		return matchesOpenEnded(n)
	default:
		return false
	}
	return slices.ContainsFunc(part.defaults(), func(s string) bool {
		return strings.HasSuffix(s, "localhost") || strings.HasSuffix(s, "127.0.0.1")
	}) && whole.derives(readsOrigin)
}

// openEnded matches a regular expression that stops at a local name, or at a port that it does not require.
var openEnded = pattern(`(localhost|127\\?\.0\\?\.0\\?\.1|::1\\?\])\)*(\((\?:)?:[^()]*\)\?)?$`)

// matchesOpenEnded reports whether a call tests Origin or Host with an expression that lets any text follow a local name.
func matchesOpenEnded(call *node) bool {
	operands := append(call.args(), call.receiver())
	return slices.ContainsFunc(operands, func(n *node) bool {
		if n = n.value(); n.Op == ir.Call && is(n.key(), "compile", "mustcompile", "regexp") {
			n = n.arg(0).value()
		}
		return (n.Op == ir.Regex || n.Op == ir.Text) && openEnded().MatchString(n.Text)
	}) && slices.ContainsFunc(operands, func(n *node) bool { return n.derives(readsOrigin) })
}
