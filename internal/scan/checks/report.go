package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/redact"
)

// A rule is one kind of flaw.
type rule struct{ id, cwe, owasp, fix string }

// A place is where a finding is.
type place struct {
	file string
	line int
	tool string
}

func placeOf(t finding.Tool) place { return place{t.File, t.Line, t.Name} }

func (p *project) report(r rule, severity finding.Severity, at place, format string, args ...any) {
	// A sample is not what a user installs and runs.
	if serious(severity) && at.tool == "" && isSample(at.file) {
		severity = finding.Medium
	}
	confidence := 0.6
	if serious(severity) {
		confidence = 0.85
	}
	p.found = append(p.found, finding.Finding{
		Rule: r.id, CWE: r.cwe, OWASP: r.owasp, Severity: severity, Confidence: confidence,
		File: at.file, Line: at.line, Tool: at.tool, Message: fmt.Sprintf(format, args...), Fix: r.fix,
		Trace: []finding.Step{},
	})
}

func serious(s finding.Severity) bool { return s == finding.High || s == finding.Critical }

// highIf grades what is a flaw only on some condition, and otherwise worth knowing.
func highIf(sure bool) finding.Severity {
	if sure {
		return finding.High
	}
	return finding.Medium
}

// sorted keeps the most severe finding of each rule at each place.
func (p *project) sorted() []finding.Finding {
	where := func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Rule, b.Rule))
	}
	slices.SortFunc(p.found, func(a, b finding.Finding) int {
		return cmp.Or(where(a, b), b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(p.found, func(a, b finding.Finding) bool { return where(a, b) == 0 })
}

// quote shows a project's own text in a message.
func quote(s string) string { return quotePassage(s, 0, len(s)) }

// quotePassage is quote for text[start:end]. Secrets are hidden first, while they are whole.
func quotePassage(text string, start, end int) string {
	s := safetext.Clip(redact.Passage(text, start, min(end, start+4000)), 400)
	s = strings.ReplaceAll(s, unknown, "…")
	return `"` + safetext.Line(safetext.Clip(strings.Join(strings.Fields(s), " "), 120)) + `"`
}
