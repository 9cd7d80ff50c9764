package guard

import (
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/injection"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/strictjson"
)

// inbound takes secrets and injected orders out of what is about to reach the agent.
func (in *inspection) inbound(forInjection bool) {
	e := in.event
	var edits []strictjson.Edit
	detector, detect := in.detector()
	lesson := in.beginLesson()
	defer lesson.end()
	for leaf := range e.Content.Leaves(e.Skip...) {
		key, text := in.keyOf(leaf), leaf.Bytes()
		var orders *injection.Reading
		if detect && forInjection {
			orders = new(detector.Begin(text))
		}
		var cuts []inspect.Finding
		if matches := in.scan(text, key, orders); len(matches) > 0 {
			cuts = in.toRedact(leaf, text, matches, &lesson)
		}
		var flagged []inspect.Finding
		if orders != nil {
			if found := orders.Findings(); len(found) > 0 {
				var toCut []inspect.Finding
				flagged, toCut = in.routeInjection(leaf, found)
				cuts = joinCuts(cuts, toCut)
			}
		}
		lesson.read(leaf, text, flagged)
		if len(cuts) > 0 {
			edits = append(edits, strictjson.Edit{Old: leaf.Raw, New: redact(leaf, text, cuts, len(edits))})
		}
	}
	if edits != nil && in.decision.Verdict == Redact {
		in.decision.Redacted = e.Content.Edit(edits...)
	}
}

func (in *inspection) toRedact(leaf *strictjson.Leaf, text []byte, matches []secret.Match, lesson *lesson) []inspect.Finding {
	path, urls := in.pathOf(leaf), urlReader{text: text}
	cuts := make([]inspect.Finding, 0, len(matches))
	for _, m := range matches {
		if m.Kind == secret.Example && verdictOf(in.policy.Inspection.Examples).Refuses() {
			m.Kind = secret.Private
		}
		switch m.Kind {
		case secret.Example, secret.Wallet, secret.Marker:
		case secret.Unread:
			in.sound(alarm{Finding: m.Finding, path: path, verdict: Warn, what: unreadText})
		default:
			// Redacting a download link would break it.
			if urls.signs(m) {
				continue
			}
			if lesson.secret(text[m.Start:m.End], m.Rule); in.sound(alarm{Finding: m.Finding, path: path, verdict: Redact, what: "held a secret, which was replaced by a marker"}) {
				cuts = append(cuts, m.Finding)
			}
		}
	}
	return cuts
}

// pathOf returns the path of the leaf being visited, which is worked out at most once.
func (in *inspection) pathOf(leaf *strictjson.Leaf) func() string {
	path := ""
	return func() string {
		if path == "" {
			path = leaf.Path(in.event.Root)
		}
		return path
	}
}
