package policy

import (
	"slices"
	"strings"
)

// Needs is what a policy must know of a call to rule on it.
type Needs struct {
	// Arguments are dotted names. An empty one stands for all.
	Arguments []string
	// Dirs means that it resolves paths.
	Dirs bool
}

// NeedsOfTool returns what Tool, and the budgets, read of a call.
func (p *Policy) NeedsOfTool(server, tool string) (n Needs) {
	if p.Listing(server, tool).Action == Deny {
		return n // whatever the arguments
	}
	for _, r := range p.rulesFor(server, tool) {
		if r.when != nil {
			n.Arguments = append(n.Arguments, r.when.arguments...)
		}
		for _, limit := range r.paths {
			n.Arguments, n.Dirs = append(n.Arguments, limit.argument), true
		}
	}
	for _, b := range p.Budgets {
		for _, part := range b.each {
			if name, ok := strings.CutPrefix(part, "args."); ok {
				n.Arguments = append(n.Arguments, name)
			}
		}
	}
	return n
}

// NeedsOfRequest returns what Resource or Prompt may read of a request.
func (p *Policy) NeedsOfRequest(server, request string) Needs {
	bears := func(r *rule) bool {
		return slices.ContainsFunc(r.match, func(m pattern) bool {
			return glob(m.server, server) && (len(r.paths) > 0 || m.tool == request && r.when != nil)
		})
	}
	if slices.ContainsFunc(p.rules, bears) {
		return Needs{Arguments: []string{""}, Dirs: true}
	}
	return Needs{}
}

// MayExempt reports whether any exemption names a rule.
func (p *Policy) MayExempt(rule string) bool {
	return slices.ContainsFunc(p.exemptions, func(x exemption) bool { return x.names(rule) })
}

// DeniesAddresses reports whether a name could be refused for what it resolves to, though that is a public address.
func (p *Policy) DeniesAddresses() bool {
	return slices.ContainsFunc(p.network.deny, func(d hostPattern) bool { return d.block.IsValid() || d.host.IP.IsValid() })
}
