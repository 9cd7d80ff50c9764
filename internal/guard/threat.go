package guard

import (
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
)

// Threat labels the chief way in which an event could do harm.
type Threat string

// The threat labels.
const (
	UnknownCapability   Threat = "unknown-capability"
	HumanReviewRequired Threat = "human-review-required"
	DataEgress          Threat = "data-egress"
	CodeExecution       Threat = "code-execution"
	SensitivePath       Threat = "sensitive-path"
	PromptInjection     Threat = "prompt-injection"
	LowRisk             Threat = "low-risk"
)

// assess labels and scores a decision, given what the event's tool can do.
func (d *Decision) assess(m policy.Manifest) {
	switch {
	case d.Verdict == Review:
		d.Threat = HumanReviewRequired
	case d.Verdict == Deny && d.found(inspect.Shell):
		d.Threat = CodeExecution
	case d.Verdict == Deny && (d.found(inspect.Secret) || d.found(inspect.Flow)):
		d.Threat = DataEgress
	case d.Verdict > Allow && strings.HasPrefix(d.Rule, string(inspect.Injection)):
		d.Threat = PromptInjection
	case d.Rule == string(policy.RulePath), d.Rule == ruleOwnFiles:
		d.Threat = SensitivePath
	case m.Has(policy.Execution):
		d.Threat = CodeExecution
	case m.Has(policy.Egress), m.Has(policy.Network) && m.Impact >= policy.ImpactNetwork:
		d.Threat = DataEgress
	case !m.Known:
		d.Threat = UnknownCapability
	case m.Has(policy.Environment), d.found(inspect.Secret):
		d.Threat = SensitivePath
	default:
		d.Threat = LowRisk
	}

	d.Risk = m.Impact
	switch {
	case d.Verdict == Deny && len(d.Findings) > 0:
		d.Risk = policy.ImpactShell
	case d.Verdict >= Redact:
		d.Risk = max(d.Risk, policy.ImpactNetwork)
	case d.Verdict == Warn:
		d.Risk = max(d.Risk, policy.ImpactRead)
	}
}
