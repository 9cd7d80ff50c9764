package guard

import (
	"cmp"
	"fmt"
	"strings"

	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/injection"
	"stockade.example/stockade/internal/strictjson"
)

// detector returns the injection scanner for the event's channel, unless the policy has turned it off.
func (in *inspection) detector() (injection.Scanner, bool) {
	settings := in.policy.Injection
	if settings.Warn >= 1 || in.event.Kind == Malformed {
		return injection.Scanner{}, false
	}
	channel := dataset.ToolResult
	switch in.event.Kind {
	case Prompt:
		channel = dataset.Prompt
	case ToolDefinition, Instructions:
		channel = dataset.ToolDescription
	}
	if in.card != nil {
		channel = dataset.ToolDescription
	}
	return settings.Model().Scanner(channel, len(in.event.Content), settings.Warn), true
}

// riskyShare moves the bar for cutting this far toward that for a warning, for
// a tool that brings in strangers' text or can do much harm.
const riskyShare = 0.25

// cutScore is the score from which a passage is cut, or a tool withheld.
func (in *inspection) cutScore() float64 {
	e, settings := in.event, in.policy.Injection
	m := in.manifest
	if e.Kind == ToolResult {
		m = in.policy.Manifest(policy.Call{Server: e.Server, Tool: e.Tool}, in.tools.recall(e).claims)
	}
	if risky := e.Kind == HTTPResponse || m.Outward() || m.Has(policy.Execution); risky && settings.Redact < 1 {
		return settings.Redact - riskyShare*(settings.Redact-settings.Warn)
	}
	return settings.Redact
}

// routeInjection sounds an alarm for each suspicious passage. It returns those that are not exempt, and those to cut.
func (in *inspection) routeInjection(leaf *strictjson.Leaf, found []inspect.Finding) (flagged, cuts []inspect.Finding) {
	if in.cutFrom == 0 {
		in.cutFrom = in.cutScore()
	}
	path := in.pathOf(leaf)
	if leaf.IsKey && in.event.Kind == ServerMessage && in.event.Root == "" {
		// A member beside the body gets the message refused. The agent reads why, and a key's path would repeat the order.
		path = fixed("a key of the message")
	}
	for _, f := range found {
		a := alarm{Finding: f, path: path, verdict: Redact, what: "tried to give orders to the agent, and that passage was replaced by a marker"}
		switch {
		case f.Score < in.cutFrom || in.cutFrom >= 1:
			a.verdict, a.what = Warn, "may be trying to give orders to the agent"
		case in.event.Kind == ToolDefinition:
			a.verdict, a.what = Deny, "tries to give orders to the agent, so the tool is withheld"
		case in.card != nil:
			a.verdict, a.what, a.path = Deny, "tries to give orders to the agent, so the agent card is withheld", fixed(cardPlace(path()))
		}
		if !in.sound(a) {
			continue
		}
		if flagged = append(flagged, f); a.verdict == Deny {
			in.withheld = cmp.Or(in.withheld, f.Rule)
		} else if a.verdict == Redact {
			cuts = append(cuts, f)
		}
	}
	return flagged, keepingJSON(leaf.Bytes(), cuts)
}

func (e Event) toolSubject() string { return e.identity() + "/" + e.Tool }

// shareWithheld tells the session whether a definition is poisoned, for a replica that gets only the call.
func (in *inspection) shareWithheld() {
	var note session.Note
	if subject := in.event.toolSubject(); in.withheld != "" {
		note.Mark(session.Poisoned, subject)
	} else if in.memory != nil && in.memory.Marked(session.Poisoned, subject) != nil {
		note.Unmark(session.Poisoned, subject)
	}
	if !note.Empty() && in.recall() != nil {
		note.Origin = in.origin("")
		in.memory.Keep(&note)
	}
}

// refuseWithheld denies a call, if a rule found its tool to be poisoned.
func (in *inspection) refuseWithheld(rule string) {
	if rule != "" {
		in.decision.list(Finding{Class: inspect.Injection, Rule: rule, Path: wholeTool, Score: 1, verdict: Deny})
		in.decision.raise(Deny, rule, "the tool is withheld, because its definition tries to give orders to the agent",
			fmt.Sprintf("if you trust it, add to the policy: exemptions: [{%s}]", strings.Join(narrowest(in.event, rule, wholeTool, nil), ", ")))
	}
}
