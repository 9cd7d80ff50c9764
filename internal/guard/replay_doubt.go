package guard

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
)

// Each function here returns why a log cannot tell what a policy would have decided, or "".

const (
	doubtHosts  = "the log withholds a host"
	doubtMemory = "it turns on what the session had read, which the log does not hold"
)

// A pastSession is what the log has shown of a session so far.
type pastSession struct {
	readCredentials bool
	reached         map[string]bool
	// diverged means that the policy would have taught it something else.
	diverged bool
}

func (rp *Replay) session(r audit.Record) *pastSession {
	if rp.past[r.Session] == nil {
		rp.past[r.Session] = &pastSession{reached: map[string]bool{}}
	}
	return rp.past[r.Session]
}

func (s *pastSession) note(r audit.Record) {
	if verdict, _ := ParseVerdict(r.Verdict); verdict.Refuses() || r.Session == "" {
		return
	}
	s.readCredentials = s.readCredentials || slices.Contains(r.Reads, "credentials")
	for _, h := range loggedHosts(r) {
		s.reached[h.Name] = true
	}
}

func doubtRules(p *policy.Policy, e Event, r audit.Record) string {
	var needs policy.Needs
	switch e.Kind {
	case ToolCall:
		needs = p.NeedsOfTool(e.Server, e.Tool)
	case ResourceRead:
		needs = p.NeedsOfRequest(e.Server, policy.ResourceRequest)
	case PromptGet:
		needs = p.NeedsOfRequest(e.Server, policy.PromptRequest)
	}
	for _, name := range needs.Arguments {
		// A key that is missing might differ only in case from one that a rule reads.
		if part := strings.TrimSuffix(audit.PartArguments+"."+name, "."); r.Hides(part) || r.HidesKeys() {
			return "a rule reads " + part + ", and the log redacts or cuts short what it needs"
		}
	}
	if needs.Dirs && r.Hides(audit.PartDirs) {
		return "a rule has path roots, and the log withholds a folder that paths start from"
	}
	return ""
}

func doubtSettings(p *policy.Policy, e Event, r audit.Record, whole bool) string {
	then := policy.ParseSettings(r.Settings)
	beyondArguments := slices.ContainsFunc(r.Findings, func(f audit.Finding) bool {
		return f.Class == string(inspect.Secret) && !strings.HasPrefix(f.Path, audit.PartArguments)
	})
	switch {
	case then.Memory != p.Settings.Memory:
		return "the policy differs in flows, injection, pins, manifests or the like, which act on text that the log does not hold"
	case then.Switches != p.Settings.Switches && (e.Kind.outbound() || e.Kind == HTTPResponse) && (!whole || beyondArguments):
		return "the policy differs in inspection, and the log does not hold all that was sent"
	}
	return ""
}

// doubtFindings asks whether logged findings would stand as they are.
func (rp *Replay) doubtFindings(h hearing, r audit.Record, standing []audit.Finding) string {
	p := h.policy
	for _, f := range standing {
		site := policy.Site{Rule: f.Rule, Server: r.Server, Tool: r.Tool, Path: fixed(f.Path), Hosts: h.hosts}
		class := inspect.Class(f.Class)
		switch changed := f.Exempt != (p.Exempts(site) != ""); {
		case p.MayExempt(f.Rule) && (r.Hides(audit.PartHosts) || strings.Contains(f.Path, "[redacted")):
			return "an exemption names " + f.Rule + ", and the log withholds where that was found"
		// Whether one of these is exempt changes what else is looked for.
		case changed && (class == inspect.Secret || class == inspect.Injection || class == inspect.Drift):
			if class == inspect.Injection && r.Session != "" {
				rp.session(r).diverged = true
			}
			return "the exemptions differ on " + f.Rule + ", and the log does not hold the text that it was found in"
		case class == inspect.Flow && rp.session(r).diverged, f.Rule == ruleNewPlace && slices.ContainsFunc(h.hosts, p.Lists):
			return doubtMemory
		}
	}
	return ""
}

// doubtRest asks whether something that the log lacks could make a verdict stricter.
func (rp *Replay) doubtRest(h hearing, r audit.Record, was Verdict, whole bool) string {
	e, p, past := h.event, h.policy, rp.session(r)
	// If such a host was not asked about, the earlier policy listed it.
	isNew := func(host address.Host) bool { return host != unknownHost && !past.reached[host.Name] && !p.Lists(host) }
	asked := slices.ContainsFunc(r.Findings, func(f audit.Finding) bool { return f.Rule == ruleNewPlace })
	isNamed := func(host address.Host) bool { return !host.IP.IsValid() }
	switch {
	case r.Rule == ruleStore:
		return "the store could not be used at the time"
	case r.Hides(audit.PartHosts):
		return doubtHosts
	case len(r.Findings) == maxFindings:
		return "it had more findings than a record holds"
	case e.Kind == ToolDefinition && was == Deny && strings.HasPrefix(r.Rule, "policy."):
		return "the tool was hidden, and so was never held against its pin"
	case e.Kind == HTTPRequest && h.toModel != (r.Destinations == nil):
		return "it may or may not count as a request to a model"
	case e.Kind == HTTPRequest && p.DeniesAddresses() && slices.ContainsFunc(h.hosts, isNamed):
		return "network.deny has addresses, and the log does not say what the name resolved to"
	case !whole && namesAny(e, r, p.Files):
		return "it may name the policy's own file"
	case r.To != nil && (past.diverged || was == Deny && r.HidesKeys() || past.readCredentials && !asked && slices.ContainsFunc(h.hosts, isNew)):
		return doubtMemory
	}
	return ""
}

func namesAny(e Event, r audit.Record, files []string) bool {
	var paths []string
	for _, name := range r.Files {
		for _, v := range policy.ArgumentValues(e.Arguments, name) {
			paths = append(paths, v.Text())
		}
	}
	return policy.MayTouch(files, paths, e.Dirs)
}
