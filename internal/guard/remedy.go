package guard

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/secret"
)

// A Remedy is the least that would let a logged event through unchanged.
type Remedy struct {
	// Steps are what a person can do, where no addition to the policy would help.
	Steps []string

	tool       string
	hosts      []string
	exemptions [][]string
}

// Policy returns what to add to the policy, as YAML, or "".
func (m Remedy) Policy() (text string) {
	if m.tool != "" {
		text += "tools:\n  - match: " + policy.Quote(m.tool) + "\n    action: allow\n"
	}
	if m.hosts != nil {
		text += "network:\n  allow:\n"
		for _, host := range m.hosts {
			text += "    - " + policy.Quote(host) + "\n"
		}
	}
	if m.exemptions != nil {
		text += "exemptions:\n"
		for _, keys := range m.exemptions {
			text += "  - " + strings.Join(keys, "\n    ") + "\n"
		}
	}
	return text
}

// RemedyFor returns the remedy for a record. If that is a call to a withheld
// tool, the fault lies in the tool's definition, whose last record may be given.
func RemedyFor(r audit.Record, definition *audit.Record) (m Remedy) {
	if verdict, _ := ParseVerdict(r.Enforced()); verdict <= Warn {
		return m
	}
	switch {
	case r.Hides(audit.PartTool):
		m.step("No policy can name this tool alone, because the log withholds its name. Have the server rename it.")
		return m
	case r.Rule == string(policy.RuleDefault):
		if m.tool = policy.ToolPattern(r.Server, r.Tool); r.Files != nil {
			m.step("The rule below lets this tool name any file. To limit it, add a paths key with roots for: " + strings.Join(r.Files, ", ") + ".")
		}
	case strings.HasPrefix(r.Rule, "policy."):
		m.step("No exemption lifts a rule for tools. Instead, " + r.Fix + ".")
	case r.Rule == ruleRejected:
		m.step("A person denied this call. It can be asked about again once that answer expires.")
	case r.Rule == ruleMalformed:
		m.step("No policy lets through what cannot be read. Mend or upgrade the program that sent it.")
	case r.Rule == ruleStore, r.Rule == ruleTooMany:
		m.step("No policy is at fault: " + r.Fix + ". 'stockade doctor' checks the store, and 'stockade review' lists what waits.")
	}
	for _, f := range r.Findings {
		if f.Class == string(inspect.Injection) && f.Path == wholeTool && Kind(r.Kind) == ToolCall && definition != nil {
			for _, f := range definition.Findings {
				m.answer(*definition, f)
			}
			m.step("Restart the client afterwards, so that it lists the tool again.")
		} else {
			m.answer(r, f)
		}
	}
	if m.Steps == nil && m.Policy() == "" {
		m.step("The record holds too little to write an exemption from. Make the call again, and explain that decision.")
	}
	return m
}

func (m *Remedy) step(text string) {
	if !slices.Contains(m.Steps, text) {
		m.Steps = append(m.Steps, text)
	}
}

func (m *Remedy) answer(r audit.Record, f audit.Finding) {
	if verdict, _ := ParseVerdict(f.Verdict); verdict <= Warn || f.Exempt {
		return
	}
	var hosts []string
	for _, to := range r.Destinations {
		if to.Rule == f.Rule {
			hosts = append(hosts, to.Host)
		}
	}
	if Kind(r.Kind) == Connection {
		hosts = r.Hosts
	}
	switch f.Rule {
	case string(policy.RuleHostDenied):
		m.step("No exemption lifts network.deny. Narrow or remove the entry there.")
	case string(policy.RuleHostMetadata):
		m.step("A metadata service hands out this machine's credentials. If the agent must have them, put its exact name in network.allow.")
	case ruleOwnCommand, ruleOwnFiles:
		m.step("Do this yourself. An exemption would let the agent approve its own calls, or change its own guard.")
	case secret.MarkerRule:
		m.step("Make this change yourself, or have the agent edit only the lines around the marker. Writing it would destroy the real value.")
	case ruleShellLimit, ruleAddressLimit:
		m.step("Have the agent split the call, which is too large to be inspected.")
	case ruleBudget:
		if r.Rule != ruleBudget {
			r.Fix = "raise its calls"
		}
		m.step("No exemption lifts a budget. Instead, " + r.Fix + ".")
	case ruleChanged, ruleInstructions:
		m.step("See what changed with 'stockade pins diff', and if you trust it run 'stockade pins accept'.")
	case string(policy.RuleHostInternal), string(policy.RuleHostUnlisted):
		if hosts == nil {
			m.exempt(r, f)
		}
		m.hosts = slices.Compact(slices.Sorted(slices.Values(append(m.hosts, hosts...))))
	default:
		m.exempt(r, f)
	}
}

func (m *Remedy) exempt(r audit.Record, f audit.Finding) {
	hosts := loggedHosts(r)
	if r.Hides(audit.PartHosts) {
		hosts = nil
		m.step("The log withholds a host, so each exemption below is for any. Narrow it with a host key.")
	}
	keys := narrowest(loggedEvent(r), f.Rule, f.Path, hosts)
	if !slices.ContainsFunc(m.exemptions, func(other []string) bool { return slices.Equal(other, keys) }) {
		m.exemptions = append(m.exemptions, keys)
	}
}
