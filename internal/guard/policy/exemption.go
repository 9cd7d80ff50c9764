package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"stockade.example/stockade/internal/inspect/address"
)

// RuleExemption is the rule of a decision that only an exemption let through.
const RuleExemption RuleID = "policy.exemption"

// exemptible are the families of rule that an exemption can name.
var exemptible = []string{"secret", "unwrap", "shell", "address", "injection", "flow", "drift", "self", "body"}

type exemptionFile struct {
	Rule     stringList `yaml:"rule"`
	Tool     stringList `yaml:"tool"`
	Argument stringList `yaml:"argument"`
	Host     stringList `yaml:"host"`
	Reason   string     `yaml:"reason"`
	Expires  string     `yaml:"expires"`
}

type exemption struct {
	label, reason    string
	rules, arguments []string
	tools            []pattern
	hosts            []hostPattern
	until            time.Time // zero if it never expires
}

func (l *loader) exemption(key string, file exemptionFile) exemption {
	x := exemption{label: l.label(key), reason: file.Reason, rules: file.Rule, hosts: l.hosts(key+".host", file.Host)}
	if len(file.Rule) == 0 {
		l.check(key, errors.New("names no rule; copy it from the refusal, as in secret.github-token"))
	}
	for _, rule := range file.Rule {
		if family, name, _ := strings.Cut(rule, "."); name == "" || !slices.Contains(exemptible, family) {
			l.check(key+".rule", fmt.Errorf("%q is not an inspection rule; those start with one of %v and a dot", rule, exemptible))
		}
	}
	if strings.TrimSpace(file.Reason) == "" {
		l.check(key, errors.New("has no reason; say why this is safe"))
	}
	l.filled(key+".tool", len(file.Tool))
	l.filled(key+".argument", len(file.Argument))
	l.filled(key+".host", len(file.Host))
	l.filled(key+".expires", len(file.Expires))
	x.tools = l.patterns(key+".tool", file.Tool)
	for _, argument := range file.Argument {
		x.arguments = append(x.arguments, ArgumentName(argument))
	}
	if file.Expires != "" {
		day, err := time.Parse(time.DateOnly, file.Expires)
		if err != nil {
			l.check(key+".expires", fmt.Errorf("%q is not a date; write it as in 2027-01-31", file.Expires))
		}
		x.until = day.AddDate(0, 0, 1)
	}
	return x
}

func (x exemption) expired() bool { return !x.until.IsZero() && !time.Now().Before(x.until) }

// A Site is where a finding was made.
type Site struct {
	Rule, Server, Tool string
	// Path is called only if an exemption needs it.
	Path  func() string
	Hosts []address.Host // all that the event may reach
}

// Exempts returns the exemption that covers a finding, in words, or "".
func (p *Policy) Exempts(s Site) string {
	for _, x := range p.exemptions {
		if x.covers(s) {
			return fmt.Sprintf("%s is exempt by %s: %s", s.Rule, x.label, x.reason)
		}
	}
	return ""
}

func (x exemption) names(rule string) bool {
	return slices.ContainsFunc(x.rules, func(pattern string) bool { return glob(pattern, rule) })
}

func (x exemption) covers(s Site) bool {
	unlisted := func(h address.Host) bool { return !anyHost(x.hosts, h) }
	switch {
	case !x.names(s.Rule),
		x.tools != nil && !slices.ContainsFunc(x.tools, func(p pattern) bool { return p.names(s.Server, s.Tool) }),
		len(x.hosts) > 0 && (len(s.Hosts) == 0 || slices.ContainsFunc(s.Hosts, unlisted)),
		x.expired():
		return false
	case x.arguments == nil:
		return true
	}
	name := ArgumentName(s.Path())
	return slices.ContainsFunc(x.arguments, func(a string) bool { return glob(a, name) || glob(a+".*", name) })
}

// ArgumentName turns a finding's path into the name that an exemption uses:
// "arguments.edits[2].text" becomes "edits.text".
func ArgumentName(path string) string {
	parts := strings.Split(strings.TrimPrefix(path, "arguments."), "[")
	for i, part := range parts[1:] {
		rest, isIndex := strings.CutPrefix(strings.TrimLeft(part, "0123456789"), "]")
		if parts[i+1] = rest; !isIndex {
			parts[i+1] = "[" + part
		}
	}
	return strings.Join(parts, "")
}
