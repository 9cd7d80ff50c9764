// Package guard turns Events into Decisions. It is the only place where a
// verdict is made: relays hold no rules, and inspectors give no verdicts.
package guard

import (
	"fmt"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/strictjson"
)

// Rules that are the guard's own.
const (
	ruleClean     = "inspect.clean"
	ruleMalformed = "protocol.malformed"
	ruleAudit     = "audit.unavailable"
)

// A Recorder keeps decisions. Append returns only once the record is written.
type Recorder interface {
	Append(audit.Record) error
}

// A Guard is safe for concurrent use.
type Guard struct {
	policy  *policy.Policy
	log     Recorder
	tools   toolMemory
	secrets *secret.Scanner
}

// New returns a guard for a policy. It treats the values of secret variables
// in environ as secrets. With a nil log it stores nothing.
func New(p *policy.Policy, environ []string, log Recorder) *Guard {
	return &Guard{policy: p, log: log, secrets: secret.NewScanner(environ)}
}

// Decide judges an event and records the decision before returning it.
func (g *Guard) Decide(e Event) Decision {
	d := g.judge(e)
	g.scrubDecision(&d)
	if g.policy.Observe && e.Kind != Malformed {
		d.waive("observed, not enforced")
	}
	if g.log == nil || !worthRecording(e, d) {
		return d
	}
	// What is coming in has already happened, so holding it back would only lose it.
	if err := g.log.Append(g.record(e, d)); err != nil && e.Kind.outbound() && !d.Verdict.Refuses() {
		d.raise(Deny, ruleAudit, "the audit log cannot be written: "+err.Error(), "free some space or mend the log's permissions, then retry")
	}
	return d
}

func (g *Guard) judge(e Event) Decision {
	d := Decision{Findings: []Finding{}}
	call := policy.Call{Server: e.Server, Tool: e.Tool, Arguments: e.Arguments, Dirs: e.Dirs}
	m := policy.Manifest{Known: true, ReadOnly: true}
	var claims policy.Claims
	switch e.Kind {
	case Malformed:
		m.Known = false
		d.raise(Deny, ruleMalformed, e.Fault.Error(), "")
	case ToolCall:
		known := g.tools.recall(e)
		m = g.policy.Manifest(call, known.claims)
		d.Manifest = &m
		d.follow(g.policy.Tool(call))
		if known.withheld != "" {
			d.raise(Deny, known.withheld, "the tool is withheld, because its definition tries to give orders to the agent",
				fmt.Sprintf("if you trust it, add to the policy: exemptions: [{rule: %s, tool: %q, reason: WHY}]", known.withheld, e.Tool))
		}
	case ToolDefinition:
		claims = policy.ReadClaims(e.Schema, e.Annotations)
		m = g.policy.Manifest(call, claims)
		d.Manifest = &m
		d.follow(g.policy.Listing(e.Server, e.Tool))
	case ResourceRead:
		m.Impact = policy.ImpactRead
		call.Arguments = policy.ResourceArguments(strictjson.Quote(e.URL))
		d.follow(g.policy.Resource(call))
	case PromptGet:
		m.Impact = policy.ImpactSearch
		d.follow(g.policy.Prompt(call))
	case HTTPRequest:
		m.Impact, m.DataClasses = policy.ImpactNetwork, []policy.DataClass{policy.Network}
	}
	in := inspection{Guard: g, event: e, manifest: m, decision: &d}
	in.run()
	if e.Kind == ToolDefinition {
		g.tools.remember(e, definition{claims, in.withheld})
	}
	d.raise(Allow, ruleClean, "nothing was found", "")
	d.assess(m)
	return d
}
