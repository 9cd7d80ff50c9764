package guard

import (
	"cmp"
	"errors"
	"slices"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/strictjson"
)

// The rules that hold a server to what it said before.
const (
	ruleChanged      = "drift.changed"
	ruleInstructions = "drift.instructions"
	ruleNewTool      = "drift.new-tool"
	rulePinLimit     = "drift.limit"
)

// How to accept a change is not for the agent to know.
const askToAccept = "ask the user to look at the change, and to accept it if they trust it"

// A standing is what this process knows of a tool's pin. It never changes once it is remembered.
type standing struct {
	// shown is the definition that the server gave this process, for as long as a call might need it.
	shown *pin.Definition
	// verified means that calls may pass.
	verified bool
	// watched means that a server which lists its tools later could still show this one to be an impostor.
	watched bool
}

// judgeDrift holds an event against the pins. For a tool's definition, it returns what calls should know.
func (in *inspection) judgeDrift(known *standing) *standing {
	switch e := in.event; {
	case in.card != nil:
		in.judgeCard()
	case !in.hasPins():
	case e.Kind == ToolDefinition:
		seen := in.see()
		return in.verify(standing{shown: &seen.shown, watched: known != nil && known.watched}, seen.pinning)
	case e.Kind == ToolCall && known == nil:
		in.tools.revise(e, nil, in.verify(standing{}, in.judgePin(nil)))
	case e.Kind == ToolCall && (!known.verified || known.watched):
		in.tools.revise(e, known, in.verify(*known, in.judgePin(known.shown)))
	case e.Handshake:
		in.judgeInstructions()
	case e.EndsListing:
		// If this fails, the list counts as finished after a while.
		_ = in.pins.EndListing(in.pinOwner(e.identity()))
	}
	return nil
}

func (in *inspection) hasPins() bool { return in.event.Session != "" || in.shared }

func (e Event) identity() string { return cmp.Or(e.Identity, e.Server) }

// pinOwner returns the name under which a server's pins are kept. With no shared store, each session has its own.
func (in *inspection) pinOwner(identity string) string {
	if in.shared {
		return identity
	}
	return string(strictjson.Quote(in.event.Session)) + identity
}

func (in *inspection) pinOf(identity, tool string) pin.Key {
	return pin.Tool(in.pinOwner(identity), in.scrub(tool))
}

// verify goes on from the pin of a definition or a call to its name.
func (in *inspection) verify(s standing, p pinning) *standing {
	e, settings := in.event, in.policy.Pins
	held, added, err := p.held, p.added, p.err
	if p.passes() {
		held, err = in.judgeName(s.shown != nil)
	}
	if err != nil {
		switch {
		case e.Kind == ToolDefinition:
			in.decision.raise(Warn, ruleStore, "the tool will be checked against its pin when it is called: "+err.Error(), "")
		case !s.verified && (settings.Changed == policy.Deny || settings.Shadowing == policy.Deny):
			in.decision.raise(Deny, ruleStore, "the tool cannot be checked against its pin: "+err.Error(), "retry once the store is back")
		}
		s.verified = s.verified && !held
		return &s
	}
	s.verified, s.watched = !held, s.watched || added || pin.Disguise(e.Tool) > 0
	if added && !held && settings.Changed != policy.Allow {
		in.soundDrift(ruleNewTool, "tool", Warn, "is new on a server that was pinned earlier, and is now pinned too", "")
	}
	if s.verified && !s.watched {
		s.shown = nil
	}
	return &s
}

// A pinning is what came of holding a tool against its pin.
type pinning struct {
	hidden      bool // a definition that was refused before it came to this
	held, added bool
	err         error
}

func (p pinning) passes() bool { return p.err == nil && !p.held && !p.hidden }

// judgePin compares a definition with its pin. With none, it goes by what other processes were last shown.
func (in *inspection) judgePin(shown *pin.Definition) (p pinning) {
	p.hidden = in.event.Kind == ToolDefinition && in.decision.Verdict.Refuses()
	key, changed := in.pinOf(in.event.identity(), in.event.Tool), verdictOf(in.policy.Pins.Changed)
	var r pin.Record
	var first bool
	var err error
	if shown == nil {
		r, err = in.pins.Read(key)
	} else {
		r, first, err = in.pins.See(key, *shown)
	}
	switch {
	case errors.Is(err, pin.ErrFull):
		p.held = in.soundDrift(rulePinLimit, "tool", changed, "cannot be pinned: "+err.Error(), "")
	case err != nil:
		p.err = err
	case r.Shadows != "":
		p.held = in.soundLateShadow(r.Shadows)
	case r.Pending != nil:
		p.held = in.soundDrift(ruleChanged, "tool", changed, "has changed since it was pinned"+in.whereToLook(), askToAccept)
	}
	p.added = err == nil && first && r.Added
	return p
}

// whereToLook is for the person: the reasons for an inbound verdict go to the log and to standard error.
func (in *inspection) whereToLook() string {
	if in.event.Kind == ToolCall {
		return ""
	}
	return "; see 'stockade pins diff'"
}

// soundDrift sounds an alarm, and reports whether it holds anything back.
func (in *inspection) soundDrift(rule, path string, verdict Verdict, what, fix string) bool {
	if e := in.event; e.Kind != Instructions {
		what = in.pinOf("", e.Tool).Item + " " + what
	}
	a := alarm{Finding: inspect.Finding{Class: inspect.Drift, Rule: rule, Score: 1}, path: fixed(path), verdict: verdict, what: what, fix: fix}
	return verdict > Allow && in.sound(a) && verdict > Warn
}

// withoutSecrets redacts what the store must not hold, whatever the policy lets the agent see.
func (in *inspection) withoutSecrets(v strictjson.Value) strictjson.Value {
	in.unwrapping = unwrap.NewAllowance(len(v)) // inspection may have spent the first
	// A change in any of these must still be seen.
	public := []secret.Kind{secret.Example, secret.Wallet, secret.Marker, secret.Unread}
	var edits []strictjson.Edit
	for leaf := range v.Leaves() {
		var cuts []inspect.Finding
		key, text := in.keyOf(leaf), leaf.Bytes()
		for _, m := range in.scan(text, key, nil) {
			if !slices.Contains(public, m.Kind) {
				cuts = append(cuts, m.Finding)
			}
		}
		if cuts != nil {
			edits = append(edits, strictjson.Edit{Old: leaf.Raw, New: redact(leaf, text, cuts, len(edits))})
		}
	}
	return v.Edit(edits...)
}
