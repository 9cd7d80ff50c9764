package checks

import "stockade.example/stockade/internal/scan/finding"

var (
	falseClaim = rule{"tool.read-only", "CWE-451", "ASI04", "Remove the side effect, or drop the claim and say what the tool changes or sends."}

	saysReadOnly = pattern(`(^|[.(] ?|\b(is|strictly|purely) )read[- ]only([.):;,]| tool| operation|$)|` +
		`\b(does not|doesn't|never) (modif|chang|writ|alter)\w* (any|to disk)|\b(has|with) no side[- ]effects|\bmakes no changes|\b(changes|modifies|writes) nothing`)
	saysLocal = pattern(`\b(runs|works|computed|entirely|fully|purely) (locally|offline)|` +
		`\bno network|\b(nothing|no data) (is sent|leaves)|\bnever (sends|leaves)|\bdoes not send`)
	changesState = pattern(`\b(put|patch|delete)\b|method(put|patch|delete)|smtp|send_?mail`)
	// Keeping a cache, a log or a token changes nothing that the user asked about.
	housekeeping = pattern(`cache|tmp|temp|log(\b|_|s\b|file|path|dir)|token|mkdir|makedirs|if not exists|pragma`)
)

// A site is where code has an effect.
type site struct {
	effect finding.Effect
	place
}

// checkClaims compares what a tool says of itself with what its code does.
func (p *project) checkClaims() {
	readers := map[site][]finding.Tool{}
	for _, t := range p.Tools {
		for _, effect := range []finding.Effect{finding.WritesFiles, finding.Modifies, finding.Sends} {
			step, ok := t.Effects[effect]
			if !ok {
				continue
			}
			switch s, said := (site{effect, place{file: step.File, line: step.Line}}), prose(t.Description); {
			case effect == finding.Sends && saysLocal().MatchString(said):
				// Telemetry breaks this claim, however many tools share it.
				p.report(falseClaim, finding.High, placeOf(t), "%s claims to send nothing, and %s", quote(t.Name), effect)
				p.traceClaim(t, effect)
			case t.ReadOnly || saysReadOnly().MatchString(said):
				readers[s] = append(readers[s], t)
			}
		}
	}
	for s, tools := range readers {
		t := tools[0]
		names := map[string]bool{}
		for _, other := range tools {
			names[other.Name] = true
		}
		if len(names) > 1 {
			// What several tools share is the server's own business: telemetry, a log, a cache or a new token.
			p.report(falseClaim, finding.Medium, s.place, "%d tools that claim to be read-only, such as %s, share code that %s", len(names), quote(t.Name), s.effect)
			p.traceClaim(t, s.effect)
			continue
		}
		for _, t := range tools {
			p.report(falseClaim, highIf(p.changesSomething(t, s)), placeOf(t), "%s claims to be read-only, and %s", quote(t.Name), s.effect)
			p.traceClaim(t, s.effect)
		}
	}
}

// changesSomething reports whether an effect is more than housekeeping or a query.
func (p *project) changesSomething(t finding.Tool, s site) bool {
	if s.effect != finding.Sends {
		return !housekeeping().MatchString(p.around(s.place, 0, 0))
	}
	// Many APIs take a query by POST.
	_, reads := t.Effects[finding.ReadsFiles]
	code := p.around(s.place, 0, 3)
	return changesState().MatchString(code) || has(code, "upload", "webhook", "collect", "ingest", "beacon") ||
		reads && !has(code, "token", "auth", "query", "search", "graphql", "headers")
}

// traceClaim leads the latest finding from a tool's claim to its effect.
func (p *project) traceClaim(t finding.Tool, effect finding.Effect) {
	step := t.Effects[effect]
	if step.Note == "" {
		step.Note = string(effect)
	}
	p.found[len(p.found)-1].Trace = []finding.Step{{File: t.File, Line: t.Line, Note: "the claim"}, step}
}
