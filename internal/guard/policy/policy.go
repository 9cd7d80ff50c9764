// Package policy loads and validates policies, and matches calls and hosts
// against them. It says what the policy rules; the guard makes the verdict.
package policy

import (
	"fmt"
	"slices"
	"time"

	"stockade.example/stockade/internal/strictjson"
)

// Action is what a rule does with what it matches.
type Action string

// The actions, from weakest to strongest.
const (
	Allow  Action = "allow"
	Review Action = "review"
	Deny   Action = "deny"
)

func (a Action) validate() error {
	if a != Allow && a != Review && a != Deny {
		return fmt.Errorf("must be allow, review or deny, not %q", a)
	}
	return nil
}

// RuleID names the part of a policy that gave a Ruling.
type RuleID string

// The rule ids.
const (
	RuleDefault   RuleID = "policy.default"
	RuleAllow     RuleID = "policy.allow"
	RuleReview    RuleID = "policy.review"
	RuleDeny      RuleID = "policy.deny"
	RulePath      RuleID = "policy.path"
	RuleCondition RuleID = "policy.condition"
	RuleAmbiguous RuleID = "policy.ambiguous-argument"
	RuleManifest  RuleID = "policy.manifest"
)

// A Ruling is the policy's answer to one question.
type Ruling struct {
	Action Action
	Rule   RuleID
	Reason string
	Fix    string // the narrowest change that would let it through
}

// A Policy is immutable once loaded, and safe for concurrent use.
type Policy struct {
	// Name is the preset's name or the file's path.
	Name string
	// Observe means that verdicts are recorded and not enforced.
	Observe bool
	// MessageBytes limits one message on any transport.
	MessageBytes int
	// BodyBytes is how much of an HTTP body is inspected.
	BodyBytes int
	// Inspection says what to do with doubtful findings.
	Inspection Inspection
	Injection  Injection
	Flows      Flows
	Pins       Pins
	Budgets    []Budget
	// ReviewLife is how long a request for approval lasts, and then how long its answer does.
	ReviewLife time.Duration
	Settings   Settings
	// Files are those that the policy was read from, by their absolute paths.
	Files []string
	// Warnings are about rules that are valid but probably not what was meant.
	Warnings []string

	fallback   Action
	rules      []*rule
	network    network
	manifests  []declaration
	exemptions []exemption
}

// A Call is a request to use a tool, a resource or a prompt.
type Call struct {
	Server, Tool string
	Arguments    strictjson.Value
	// Dirs are the folders from which the server might resolve a relative
	// path. With none, it is the working directory.
	Dirs []string
}

// NamesServers reports whether any rule depends on the server's name.
func (p *Policy) NamesServers() bool {
	return slices.ContainsFunc(p.rules, func(r *rule) bool {
		return slices.ContainsFunc(r.match, func(m pattern) bool { return m.server != "*" })
	})
}
