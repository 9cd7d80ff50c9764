package guard

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/strictjson"
)

// A Replay puts the events of a log to a policy, in their order. It stores and records nothing.
//
// A call that the log holds whole is inspected afresh. For what it does not hold (results,
// bodies, secrets, a session's memory) the logged findings are sounded again, where they still stand.
type Replay struct {
	guard *Guard
	past  map[string]*pastSession
	// periodic and overcounted mean that a budget's count is only an upper bound.
	periodic, overcounted bool
}

// An Outcome sets a logged decision beside the replayed one. Both are as if enforced, with nobody to approve.
type Outcome struct {
	Was Verdict
	// Now means nothing unless Doubt is empty.
	Now Decision
	// Doubt says why the log cannot tell.
	Doubt string
}

// NewReplay returns a replay of a policy. The Log and Store of s are not used.
func NewReplay(p *policy.Policy, s Setup) *Replay {
	s.Log, s.Store = nil, nil
	rp, timeless := &Replay{past: map[string]*pastSession{}}, *p
	timeless.Budgets = slices.Clone(p.Budgets)
	for i, b := range p.Budgets {
		rp.periodic, timeless.Budgets[i].Period = rp.periodic || b.Period > 0, 0 // the clock is not the log's
	}
	rp.guard = New(&timeless, s)
	return rp
}

// Decide replays the next record.
func (rp *Replay) Decide(r audit.Record) Outcome {
	was, err := ParseVerdict(r.Enforced())
	if err != nil {
		return Outcome{Was: was, Doubt: "the record's verdict is unknown to this release"}
	}
	if slices.Contains([]string{RuleApproved, ruleRejected, ruleTooMany}, r.Rule) {
		was = Review
	}
	o := Outcome{Was: was}
	switch e, p := loggedEvent(r), rp.guard.Policy(); {
	case r.Rule == ruleMalformed:
		o.Now = Decision{Verdict: Deny, Rule: r.Rule, Reason: r.Reason}
	case r.Hides(audit.PartTool):
		o.Doubt = "the log withholds the tool's name"
	case e.Kind == Connection && (r.Abridged != nil || !e.Address.IsValid()):
		o.Doubt = doubtHosts
	case e.Kind == Connection:
		o.Now = rp.guard.judge(p, e)
	default:
		h := rp.guard.convene(p, e, definition{claims: policy.ClaimsOf(r.Claims)})
		if o.Doubt = rp.rehear(h, r, was); h.decision.Verdict < Deny {
			o.Doubt = cmp.Or(o.Doubt, rp.charge(h, r, o.Doubt))
		}
		o.Now = h.conclude()
	}
	rp.session(r).note(r)
	return o
}

// loggedEvent has no session, since one that was fed only what the log holds would remember wrongly.
func loggedEvent(r audit.Record) Event {
	e := Event{Kind: Kind(r.Kind), Server: r.Server, Tool: r.Tool, Remote: r.Remote, Part: r.Part, Dirs: r.Dirs}
	arguments, _ := strictjson.Parse(r.Arguments) // there may be none
	if e.Kind == ToolCall || e.Kind == PromptGet {
		e.Content = strictjson.NewObject(strictjson.Member{Name: "arguments", Value: arguments})
		e.Arguments = e.Content.Get("arguments")
	} else {
		e.URL = arguments.Get("uri").Text()
	}
	if e.Kind == Connection && len(r.Destinations) == 1 {
		e.Address, _ = netip.ParseAddr(r.Destinations[0].Host)
	}
	return e
}

func loggedHosts(r audit.Record) (hosts []address.Host) {
	for _, text := range r.Hosts {
		h, _ := address.ParseHost(text) // or else unknownHost
		hosts = append(hosts, h)
	}
	return hosts
}

// rehear stands in for run, and returns any doubt. It goes from what is sure to what is not, because a sure denial settles the matter.
func (rp *Replay) rehear(h hearing, r audit.Record, was Verdict) (doubt string) {
	e, d, p := h.event, h.decision, h.policy
	ofRules := doubtRules(p, e, r)
	if ofRules != "" {
		*d = Decision{Findings: []Finding{}}
	}
	whole := (e.Kind == ToolCall || e.Kind == PromptGet) && r.Abridged == nil
	ofSettings := doubtSettings(p, e, r, whole)
	if whole {
		h.run()
	} else if h.hosts = loggedHosts(r); e.Kind == HTTPRequest || ofSettings == "" {
		h.toModel = e.URL != "" && p.IsModel(address.ParseTarget(e.URL))
		h.rejudgeHosts(r)
	}
	if d.Verdict == Deny {
		return ""
	}
	standing := slices.DeleteFunc(slices.Clone(r.Findings), func(f audit.Finding) bool { return isRemade(f, r, whole) })
	if doubt := cmp.Or(ofSettings, rp.doubtFindings(h, r, standing)); doubt != "" {
		return doubt
	}
	for _, f := range standing {
		verdict, _ := ParseVerdict(f.Verdict)
		finding := inspect.Finding{Class: inspect.Class(f.Class), Rule: f.Rule, Score: f.Score}
		h.sound(alarm{Finding: finding, path: fixed(f.Path), verdict: verdict, what: "has this finding in the log"})
	}
	if h.toModel {
		d.waive("not enforced for a model endpoint")
	}
	if d.Verdict == Deny {
		return ""
	}
	return cmp.Or(ofRules, rp.doubtRest(h, r, was, whole))
}

func (in *inspection) rejudgeHosts(r audit.Record) {
	if in.toModel {
		return
	}
	for _, to := range r.Destinations {
		ruling := in.policy.UnreadableHost()
		host, err := address.ParseHost(to.Host)
		if err == nil {
			ruling = in.policy.Host(host)
		}
		// An exemption may turn on hosts or a path that the log withholds.
		unsure := r.Hides(audit.PartHosts) && in.policy.MayExempt(string(ruling.Rule))
		if !unsure && (ruling.Action != policy.Review || !r.Part) {
			in.soundHost(to.Path, host, ruling)
		}
	}
}

// isRemade reports whether a replay works a logged finding out for itself.
func isRemade(f audit.Finding, r audit.Record, whole bool) bool {
	switch class := inspect.Class(f.Class); {
	case class == inspect.Budget, slices.ContainsFunc(r.Destinations, func(to audit.Destination) bool { return to.Rule == f.Rule }):
		return true
	case class == inspect.Flow:
		return false
	}
	return whole && strings.HasPrefix(f.Path, audit.PartArguments)
}

// charge counts a call against the budgets, and returns any doubt. One that may not have passed is counted too.
func (rp *Replay) charge(h hearing, r audit.Record, doubt string) string {
	counts := h.event.Kind == ToolCall || h.event.Kind == HTTPRequest && !r.Part && !h.toModel
	if !counts || r.Session == "" || r.Call != 0 || len(h.policy.Budgets) == 0 {
		return ""
	}
	rp.overcounted = rp.overcounted || doubt != "" || h.decision.Verdict == Review
	in := *h.inspection
	in.event.Session, in.decision.Cause = r.Session, new(Cause)
	if err := in.spend(); err != nil {
		return "the budgets cannot be counted: " + err.Error()
	}
	if h.decision.Rule == ruleBudget && (rp.periodic || rp.overcounted) {
		return "it may be over a budget, which turns on the clock or on earlier calls in doubt"
	}
	return ""
}
