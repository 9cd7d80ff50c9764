package policy

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/address"
)

// The rule ids of rulings on hosts.
const (
	RuleHostDenied   RuleID = "address.denied"
	RuleHostUnlisted RuleID = "address.unlisted"
	RuleHostInternal RuleID = "address.internal"
)

type networkFile struct {
	Default Action     `yaml:"default"`
	Allow   stringList `yaml:"allow"`
	Deny    stringList `yaml:"deny"`
}

type network struct {
	fallback    Action
	allow, deny []hostPattern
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
	host, err := address.ParseHost(strings.TrimSuffix(text, ":*"))
	if _, globErr := path.Match(host.Name, ""); err != nil || globErr != nil {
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

// Host rules on a destination.
func (p *Policy) Host(h address.Host) Ruling {
	if i := slices.IndexFunc(p.network.deny, func(d hostPattern) bool { return d.matches(h) }); i >= 0 {
		line := p.network.deny[i].text
		return Ruling{Deny, RuleHostDenied, fmt.Sprintf("%s matches %q in network.deny", h, line), fmt.Sprintf("narrow or remove %q in network.deny", line)}
	}
	internal := h.Internal()
	// A bare "*" speaks of the public internet, and opens nothing internal.
	if slices.ContainsFunc(p.network.allow, func(a hostPattern) bool { return a.matches(h) && (!internal || a.host.Name != "*") }) {
		return Ruling{Action: Allow, Rule: RuleAllow, Reason: fmt.Sprintf("network.allow lists %s", h)}
	}
	fix := fmt.Sprintf("add to the policy: network: {allow: [%q]}", h)
	switch {
	case internal:
		return Ruling{Deny, RuleHostInternal, fmt.Sprintf("%s is an internal address", h), fix}
	case p.network.fallback != Allow:
		return Ruling{p.network.fallback, RuleHostUnlisted, fmt.Sprintf("network.allow does not list %s, and the default is %s", h, p.network.fallback), fix}
	}
	return Ruling{Action: Allow, Rule: RuleDefault, Reason: "public hosts are allowed"}
}
