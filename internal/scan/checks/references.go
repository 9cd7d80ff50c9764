package checks

import (
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var followedRefs = rule{"schema.references", "CWE-918", "ASI04", "Turn external references off, or allow only listed hosts."}

// checkReferences finds an API description that can choose what the server fetches.
func (p *project) checkReferences() {
	for _, call := range p.calls {
		switch f := call.fn.file; {
		case is(call.name(), "dereference", "bundle") && has(strings.ToLower(call.path()), "parser") && !f.mentions("external"):
			p.report(followedRefs, finding.Medium, call.place(), "references in an API description are followed to any address or local file")
		case f.mentions("$ref") && sendsRequest(call) && call.arg(0).search((*node).addressParts, readsReference) != nil:
			limited := f.mentions("allowlist", "allowedhost", "allowed_host", ".hostname", ".origin", ".netloc")
			p.report(followedRefs, highIf(!limited), call.place(), "a $ref in a document chooses the address that is fetched")
		}
	}
}

func readsReference(n *node) bool {
	return n.Op == ir.Field && n.Text == "$ref" || n.Op == ir.Call && n.key() == "get" && n.arg(0).Text == "$ref"
}

// addressParts takes one step back from an address, to what can settle its host.
func (n *node) addressParts() []*node {
	switch {
	case n.Op == ir.Name:
		return n.sources()
	case n.Op == ir.Call && is(n.key(), "url", "urljoin", "urldefrag", "str", "string"):
		return n.args()
	case n.Op == ir.Call && is(n.key(), "split", "partition", "tostring", "strip", "rstrip", "trim"):
		return []*node{n.receiver()}
	case n.Op == ir.Field && n.Text == "href", n.Op == ir.Index, n.Op == ir.Concat:
		return []*node{n.kid(0)}
	case n.Op == ir.Field && is(n.kid(0).name(), "self", "this"):
		return n.sources()
	case n.Op == ir.Or:
		return n.from(0)
	}
	return nil
}
