// Package guard turns Events into Decisions. It is the only place where a
// verdict is made: relays hold no rules, and inspectors give no verdicts.
package guard

import (
	"slices"
	"sync/atomic"
	"time"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect/injection"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/strictjson"
)

// Rules that are the guard's own.
const (
	ruleClean     = "inspect.clean"
	ruleMalformed = "protocol.malformed"
	ruleAudit     = "audit.unavailable"
)

// A Recorder keeps decisions. Add returns only once the record is written.
type Recorder interface {
	Add(audit.Record) (id uint64, err error)
}

// A Guard is safe for concurrent use.
type Guard struct {
	current  atomic.Pointer[policy.Policy]
	log      Recorder
	decided  func(Kind, Verdict, time.Duration)
	store    *store.Store
	sessions *session.Sessions
	// asks is whether there is a person who could answer a request for approval.
	asks bool
	// shared is whether the store outlives the guard.
	shared    bool
	pins      pin.Book
	alwaysOwn []string
	public    []string
	tools     toolMemory
	causes    causeMemory
	trails    trailMemory
	heads     headMemory
	hidden    hiddenURLs
	secrets   *secret.Scanner
}

// Setup is what a guard works with, beside its policy.
type Setup struct {
	// Environ holds the variables whose values, if they are secrets, are treated as such.
	Environ []string
	// With no Log, nothing is recorded.
	Log Recorder
	// With no Store, sessions last as long as the guard, and nobody is asked for approval.
	Store *store.Store
	// Own lists Stockade's files and folders, by absolute paths, which no call may reach for.
	Own []string
	// Public lists files among Own that a call may name in full, unless it writes to them.
	Public []string
	// Decided, if it is set, is told of each decision and the time that it took.
	Decided func(Kind, Verdict, time.Duration)
}

// New returns a guard for a policy.
func New(p *policy.Policy, s Setup) *Guard {
	g := &Guard{log: s.Log, decided: s.Decided, store: s.Store, asks: s.Store != nil, alwaysOwn: s.Own, public: s.Public, secrets: secret.NewScanner(s.Environ)}
	g.SetPolicy(p)
	if g.store == nil {
		g.store = store.Memory()
	}
	g.sessions, g.pins, g.shared = session.New(g.store), pin.Book{Store: g.store}, s.Store != nil
	return g
}

// Policy returns the policy in force.
func (g *Guard) Policy() *policy.Policy { return g.current.Load() }

// SetPolicy puts a policy in force for every later event. What the guard remembers stays.
func (g *Guard) SetPolicy(p *policy.Policy) { g.current.Store(p) }

// Decide judges an event and records the decision before returning it.
func (g *Guard) Decide(e Event) Decision {
	start, p := time.Now(), g.Policy()
	d := g.settle(p, e, g.judge(p, g.trails.asMessage(e)))
	if g.decided != nil {
		g.decided(e.Kind, d.Verdict, time.Since(start))
	}
	return d
}

// settle waives a decision if the policy only observes, and records it.
func (g *Guard) settle(p *policy.Policy, e Event, d Decision) Decision {
	if p.Observe && e.Kind != Malformed {
		d.observed = d.Verdict
		d.waive("observed, not enforced")
	}
	if g.log == nil || !worthRecording(e, d) {
		return d
	}
	var err error
	if d.ID, err = g.log.Add(g.record(p, e, d)); d.Cause != nil {
		d.Cause.logged.Store(d.ID)
	}
	// What is coming in has already happened, so holding it back would only lose it.
	if err != nil && e.Kind.outbound() && !d.Verdict.Refuses() {
		d.raise(Deny, ruleAudit, "the audit log cannot be written: "+err.Error(), "free some space or mend the log's permissions, then retry")
	}
	return d
}

// Answer records what a person said to the request that a Decision named.
func (g *Guard) Answer(reviewID string, a session.Answer) error { return a.Give(g.store, reviewID) }

func (g *Guard) judge(p *policy.Policy, e Event) Decision {
	if e.Kind == Connection {
		return g.judgeConnection(p, e)
	}
	return g.hear(p, e).conclude()
}

// A hearing is an event that has been inspected, but not yet held against the pins or admitted.
type hearing struct {
	*inspection
	claims policy.Claims
	known  definition
}

func (g *Guard) hear(p *policy.Policy, e Event) hearing {
	var known definition
	if e.Kind == ToolCall {
		known = g.tools.recall(e)
	}
	h := g.convene(p, e, known)
	h.run()
	return h
}

// convene applies the policy's rules for tools, and leaves the inspection to be run.
func (g *Guard) convene(p *policy.Policy, e Event, known definition) hearing {
	d := Decision{Findings: []Finding{}}
	call := policy.Call{Server: e.Server, Tool: e.Tool, Arguments: e.Arguments, Dirs: e.Dirs}
	m := policy.Manifest{Known: true, ReadOnly: true}
	var claims policy.Claims
	switch e.Kind {
	case Malformed:
		m.Known = false
		d.raise(Deny, ruleMalformed, e.Fault.Error(), "")
	case ToolCall:
		m = p.Manifest(call, known.claims)
		d.Manifest, d.claims = &m, known.claims
		d.follow(p.Tool(call))
	case ToolDefinition:
		claims = policy.ReadClaims(e.Schema, e.Annotations)
		m = p.Manifest(call, claims)
		d.Manifest = &m
		d.follow(p.Listing(e.Server, e.Tool))
	case ResourceRead:
		m.Impact = policy.ImpactRead
		call.Arguments = policy.ResourceArguments(strictjson.Quote(e.URL))
		d.follow(p.Resource(call))
	case PromptGet:
		m.Impact = policy.ImpactSearch
		d.follow(p.Prompt(call))
	case HTTPRequest:
		m.Impact, m.DataClasses = policy.ImpactNetwork, []policy.DataClass{policy.Network}
	}
	in := inspection{Guard: g, policy: p, own: slices.Concat(g.alwaysOwn, p.Files), event: e, manifest: m, decision: &d}
	return hearing{&in, claims, known}
}

func (h hearing) conclude() Decision {
	e, d := h.event, h.decision
	if e.Kind == ToolDefinition {
		pinned := h.judgeDrift(h.tools.recall(e).pinned)
		h.tools.remember(e, definition{claims: h.claims, listed: true, withheld: h.withheld, pinned: pinned})
		h.shareWithheld()
	} else {
		h.refuseWithheld(h.known.withheld)
		h.judgeDrift(h.known.pinned)
		if e.Kind == ToolCall && !h.known.listed && h.marked(session.Poisoned, e.toolSubject()) != nil {
			h.refuseWithheld(injection.RuleInstructions)
		}
	}
	d.raise(Allow, ruleClean, "nothing was found", "")
	if e.Kind.outbound() {
		h.admit()
	}
	d.hosts, d.files = h.hosts, h.files
	h.scrubDecision(d)
	d.assess(h.manifest)
	return *d
}
