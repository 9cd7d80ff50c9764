package checks

import "stockade.example/stockade/internal/scan/finding"

var (
	falseClaim = rule{"tool.read-only", "CWE-451", "ASI04", "Remove the side effect, or drop the claim and say what the tool changes or sends."}

	saysReadOnly = pattern(`(^|[.(] ?|\b(is|strictly|purely) )read[- ]only([.):;,]| tool| operation|$)|\b(does not|doesn't|never) (modif|chang|writ|alter)\w* (any|to disk)|\b(has|with) no side[- ]effects|\bmakes no changes|\b(changes|modifies|writes) nothing`)
	saysLocal    = pattern(`\b(runs|works|computed|entirely|fully|purely) (locally|offline)|\bno network|\b(nothing|no data) (is sent|leaves)|\bnever (sends|leaves)|\bdoes not send`)
	changesState = pattern(`\b(put|patch|delete)\b|method(put|patch|delete)|smtp|send_?mail`)
	// Keeping a cache, a log or a token changes nothing that the user asked about.
	housekeeping = pattern(`cache|tmp|temp|log(\b|_|s\b|file|path|dir)|token|mkdir|makedirs|if not exists|pragma`)
)

// checkClaims compares what a tool says of itself with what its code does.
func (p *project) checkClaims() {
	for _, t := range p.Tools {
		if len(t.Effects) == 0 {
			continue
		}
		said := prose(t.Description)
		readOnly, local := t.ReadOnly || saysReadOnly().MatchString(said), saysLocal().MatchString(said)
		for _, effect := range []finding.Effect{finding.WritesFiles, finding.Modifies, finding.Sends} {
			step, ok := t.Effects[effect]
			if !ok || !readOnly && (!local || effect != finding.Sends) {
				continue
			}
			at := place{file: step.File, line: step.Line}
			sure := !housekeeping().MatchString(p.around(at, 0, 0))
			if effect == finding.Sends {
				// Many APIs take a query by POST.
				_, reads := t.Effects[finding.ReadsFiles]
				code := p.around(at, 0, 3)
				sure = local || changesState().MatchString(code) ||
					has(code, "upload", "webhook", "collect", "ingest", "beacon") || reads && !has(code, "token", "auth", "query", "search", "graphql", "headers")
			}
			claim := "to be read-only"
			if !readOnly {
				claim = "to send nothing"
			}
			p.report(falseClaim, highIf(sure), placeOf(t), "%s claims %s, and %s", quote(t.Name), claim, effect)
			if step.Note == "" {
				step.Note = string(effect)
			}
			p.found[len(p.found)-1].Trace = []finding.Step{{File: t.File, Line: t.Line, Note: "the claim"}, step}
		}
	}
}
