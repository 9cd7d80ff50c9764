package policy

import (
	"fmt"
	"slices"
)

// warnings are about entries that are valid but probably not what was meant.
func (p *Policy) warnings() []string {
	warnings := shadowed(p.rules)
	for _, r := range p.rules {
		if p.fallback == Allow && r.action == Allow && r.when != nil && !slices.ContainsFunc(r.match, pattern.isRequest) {
			warnings = append(warnings, r.label+`: a call that fails the condition is still allowed by "default: allow"; write a deny rule for the opposite`)
		}
	}
	for _, x := range p.exemptions {
		if x.expired() {
			warnings = append(warnings, x.label+" has expired, and no longer applies")
		}
	}
	return warnings
}

// shadowed warns of patterns that a stronger rule always overrides.
func shadowed(rules []*rule) []string {
	var warnings []string
	for _, weak := range rules {
		for _, p := range weak.match {
			i := slices.IndexFunc(rules, func(strong *rule) bool {
				beats := strong.action == Deny && weak.action != Deny || strong.action == Review && weak.action == Allow
				return beats && strong.unconditional() && slices.ContainsFunc(strong.match, func(q pattern) bool { return q.covers(p) })
			})
			if i >= 0 {
				warnings = append(warnings, fmt.Sprintf("%s: %s for %q is shadowed by %s in %s, which always wins",
					weak.label, weak.action, p.text, rules[i].action, rules[i].label))
			}
		}
	}
	return warnings
}
