// Package guard turns Events into Decisions. It is the only place where a
// verdict is made: relays hold no rules, and inspectors give no verdicts.
package guard

import (
	"fmt"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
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
	policy *policy.Policy
	log    Recorder
	claims claimsMemory
}

// New returns a guard for a policy. With a nil log it stores nothing.
func New(p *policy.Policy, log Recorder) *Guard {
	return &Guard{policy: p, log: log}
}

// Decide judges an event and records the decision before returning it.
func (g *Guard) Decide(e Event) Decision {
	d := g.judge(e)
	d.scrub()
	if g.policy.Observe && d.Verdict > Warn && e.Kind != Malformed {
		d.Verdict, d.Reason = Warn, fmt.Sprintf("observed, not enforced (%s): %s", d.Verdict, d.Reason)
	}
	if g.log == nil || !worthRecording(e, d) {
		return d
	}
	// What is coming in has already happened, so holding it back would only lose it.
	if err := g.log.Append(record(e, d)); err != nil && e.Kind.outbound() && !d.Verdict.Refuses() {
		d.raise(Deny, ruleAudit, "the audit log cannot be written: "+err.Error(), "free some space or mend the log's permissions, then retry")
	}
	return d
}

func (g *Guard) judge(e Event) Decision {
	d := Decision{Findings: []Finding{}}
	call := policy.Call{Server: e.Server, Tool: e.Tool, Arguments: e.Arguments, Dirs: e.Dirs}
	m := policy.Manifest{Known: true, ReadOnly: true}
	switch e.Kind {
	case Malformed:
		m.Known = false
		d.raise(Deny, ruleMalformed, e.Fault.Error(), "")
	case ToolCall:
		m = g.policy.Manifest(call, g.claims.recall(e))
		d.Manifest = &m
		d.follow(g.policy.Tool(call))
	case ToolDefinition:
		claims := policy.ReadClaims(e.Schema, e.Annotations)
		g.claims.remember(e, claims)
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
		g.judgeHost(e.URL, &d)
	}
	if e.Kind.outbound() {
		inspectOutbound(e, m, &d)
	}
	d.raise(Allow, ruleClean, "nothing was found", "")
	d.assess(m)
	return d
}

func (g *Guard) judgeHost(url string, d *Decision) {
	host, err := address.ParseURL(url)
	if err != nil {
		d.raise(Deny, ruleMalformed, err.Error(), "")
		return
	}
	ruling := g.policy.Host(host)
	if d.follow(ruling); ruling.Action != policy.Allow {
		d.Findings = append(d.Findings, Finding{inspect.Address, string(ruling.Rule), "url", 1})
	}
}
