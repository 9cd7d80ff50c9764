package policy

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/address"
)

// The rule ids of rulings on hosts.
const (
	RuleHostDenied     RuleID = "address.denied"
	RuleHostUnlisted   RuleID = "address.unlisted"
	RuleHostInternal   RuleID = "address.internal"
	RuleHostMetadata   RuleID = "address.metadata"
	RuleHostUnreadable RuleID = "address.unreadable"
)

type networkFile struct {
	Default     Action     `yaml:"default"`
	Allow       stringList `yaml:"allow"`
	Deny        stringList `yaml:"deny"`
	Models      stringList `yaml:"models"`
	NotModels   stringList `yaml:"not_models"`
	Uninspected stringList `yaml:"uninspected"`
}

type network struct {
	fallback          Action
	allow, deny       []hostPattern
	models, notModels []hostPattern
	uninspected       []hostPattern
}

// A hostPattern is a name or glob with an optional port, or a range of addresses.
type hostPattern struct {
	text  string
	host  address.Host
	block netip.Prefix
}

func (l *loader) network(file networkFile) network {
	n := network{fallback: cmp.Or(file.Default, Allow)}
	l.check("network.default", n.fallback.validate())
	n.allow = l.hosts("network.allow", file.Allow)
	n.deny = l.hosts("network.deny", file.Deny)
	n.models = l.hosts("network.models", file.Models)
	n.notModels = l.hosts("network.not_models", file.NotModels)
	n.uninspected = l.hosts("network.uninspected", file.Uninspected)
	return n
}

func (l *loader) hosts(key string, texts []string) []hostPattern {
	patterns := make([]hostPattern, len(texts))
	for i, text := range texts {
		var err error
		patterns[i], err = parseHostPattern(text)
		l.check(key, err)
	}
	return patterns
}

func parseHostPattern(text string) (hostPattern, error) {
	if block, err := netip.ParsePrefix(text); err == nil {
		return hostPattern{text: text, block: block}, nil
	}
	host, err := address.ParsePattern(strings.TrimSuffix(text, ":*"))
	if err != nil {
		return hostPattern{}, fmt.Errorf("%q is not a host; write it as in example.com, *.example.com, localhost:3000 or 10.0.0.0/8", text)
	}
	return hostPattern{text: text, host: host}, nil
}

func (p hostPattern) matches(h address.Host) bool {
	if p.block.IsValid() {
		return p.block.Contains(h.IP)
	}
	return (p.host.Port == 0 || p.host.Port == h.Port) && glob(p.host.Name, h.Name)
}

func anyHost(patterns []hostPattern, h address.Host) bool {
	return slices.ContainsFunc(patterns, func(p hostPattern) bool { return p.matches(h) })
}

// Host rules on a destination.
func (p *Policy) Host(h address.Host) Ruling {
	if i := slices.IndexFunc(p.network.deny, func(d hostPattern) bool { return d.matches(h) }); i >= 0 {
		line := p.network.deny[i].text
		return Ruling{Deny, RuleHostDenied, fmt.Sprintf("%s matches %q in network.deny", h, line), fmt.Sprintf("narrow or remove %q in network.deny", line)}
	}
	scope := h.Scope()
	opens := func(a hostPattern) bool {
		// A bare "*" speaks of the public internet, and no glob or range is meant to include a metadata service.
		return a.matches(h) && (scope == address.Public || scope == address.Internal && a.host.Name != "*" || a.host.Name == h.Name)
	}
	if slices.ContainsFunc(p.network.allow, opens) {
		return Ruling{Action: Allow, Rule: RuleAllow, Reason: fmt.Sprintf("network.allow lists %s", h)}
	}
	fix := fmt.Sprintf("add to the policy: network: {allow: [%q]}", h)
	switch {
	case scope == address.Metadata:
		return Ruling{Deny, RuleHostMetadata, fmt.Sprintf("%s is a cloud's metadata service, which hands out credentials", h), fix}
	case scope == address.Internal:
		return Ruling{Deny, RuleHostInternal, fmt.Sprintf("%s is an internal address", h), fix}
	case p.network.fallback != Allow:
		return Ruling{p.network.fallback, RuleHostUnlisted, fmt.Sprintf("network.allow does not list %s, and the default is %s", h, p.network.fallback), fix}
	}
	return Ruling{Action: Allow, Rule: RuleDefault, Reason: "public hosts are allowed"}
}

// Resolved rules on an address that an allowed host's name resolved to.
func (p *Policy) Resolved(name address.Host, ip netip.Addr) Ruling {
	h := address.ParseTarget(netip.AddrPortFrom(ip.Unmap().WithZone(""), name.Port).String()).Hosts[0]
	r := p.Host(h)
	// To list a name is to expect that it may be an internal one. No name opens a metadata service but its own.
	if r.Rule == RuleHostUnlisted || (p.Lists(name) || anyHost(p.network.models, name)) && (r.Rule == RuleHostInternal || r.Rule == RuleHostMetadata && name.Scope() == address.Metadata) {
		return Ruling{Action: Allow, Rule: RuleAllow}
	}
	if r.Reason = fmt.Sprintf("%s resolves to %s, and %s", name.Name, h.Name, r.Reason); r.Rule == RuleHostInternal {
		r.Fix = fmt.Sprintf("add to the policy: network: {allow: [%q]}", name)
	}
	return r
}

// Tunnels reports whether a proxy should pass a host's connections on without opening them.
func (p *Policy) Tunnels(h address.Host) bool { return anyHost(p.network.uninspected, h) }

// Lists reports whether network.allow names a host, other than by a bare "*".
func (p *Policy) Lists(h address.Host) bool {
	return slices.ContainsFunc(p.network.allow, func(a hostPattern) bool { return a.matches(h) && a.host.Name != "*" })
}

// UnreadableHost rules on a destination whose host cannot be made out.
func (p *Policy) UnreadableHost() Ruling {
	if p.network.fallback == Allow {
		return Ruling{Action: Allow, Rule: RuleDefault, Reason: "public hosts are allowed"}
	}
	return Ruling{p.network.fallback, RuleHostUnreadable, "its host cannot be read, and so is not in network.allow", "spell the host out"}
}
