package guard

import (
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
)

const ruleUnread = "body.uninspected"

// resolvedPath is where a record has the address of a Connection.
const resolvedPath = "address"

// judgeConnection judges the address behind a name that has already passed.
func (g *Guard) judgeConnection(p *policy.Policy, e Event) Decision {
	d := Decision{Findings: []Finding{}}
	in := inspection{Guard: g, policy: p, event: e, decision: &d, hosts: address.ParseTarget(e.URL).Hosts}
	for _, h := range in.hosts {
		in.soundRuling("url", p.Resolved(h, e.Address))
	}
	d.raise(Allow, ruleClean, "nothing was found", "")
	d.hosts, d.reached = in.hosts, []reach{{path: resolvedPath, host: address.Host{Name: e.Address.String()}}}
	g.scrubDecision(&d)
	d.assess(policy.Manifest{Known: true, Impact: policy.ImpactNetwork, DataClasses: []policy.DataClass{policy.Network}})
	return d
}

// judgeUnread records that some of a body was not inspected, and refuses such an upload if the policy says to.
func (in *inspection) judgeUnread() {
	e, verdict := in.event, Allow
	if e.Unread == "" {
		return
	}
	if e.Kind.outbound() {
		verdict = verdictOf(in.policy.Inspection.OpaqueUploads)
	}
	if verdict == Warn && e.Trail != nil && e.Trail.repeatsOpaque() {
		verdict = Allow // once is enough for a connection
	}
	what := "was not inspected in full: " + e.Unread
	if verdict > Allow {
		in.sound(alarm{Finding: inspect.Finding{Class: inspect.Secret, Rule: ruleUnread}, path: fixed("body"), verdict: verdict, what: what})
	}
	if d := in.decision; d.Verdict == Allow {
		d.Rule, d.Reason = ruleUnread, "body "+what
	}
}
