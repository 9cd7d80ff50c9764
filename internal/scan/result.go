package scan

import (
	"cmp"
	"slices"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/redact"
	"stockade.example/stockade/internal/strictjson"
)

// A Kind is what was scanned.
type Kind string

// The kinds of input.
const (
	Code   Kind = "code"
	List   Kind = "tool list"
	Config Kind = "client config"
	Server Kind = "live server"
)

// A Result is all that a scan has to say. No text in it holds a secret that we could recognise.
type Result struct {
	Kind Kind
	// Dir is the absolute folder from which files are named. A live server has none.
	Dir string
	// Findings have the worst first.
	Findings []Finding
	Tools    []finding.Tool
	Skipped  []finding.Skip
	// Files counts the source files analysed, and Servers the entries of a config file.
	Files, Servers int
	// Notices say what else the reader should know before trusting the result.
	Notices []string
	// Incomplete says why a lack of findings would mean nothing, or is empty.
	Incomplete string

	quotes map[place]string
}

// A Finding is a flaw with what is needed to know it again.
type Finding struct {
	finding.Finding
	// Fingerprint stays the same when the flaw's line moves. Two findings may share one.
	Fingerprint string `json:"fingerprint"`
	// Accepted is the user's reason for letting it pass, or is empty.
	Accepted string `json:"accepted,omitempty"`
}

type place struct {
	file string
	line int
}

// Quote returns a line of source that a finding names, or "" if it is not to be shown.
func (r *Result) Quote(file string, line int) string { return r.quotes[place{file, line}] }

// Open returns the findings that the user has not accepted.
func (r *Result) Open() []Finding {
	return slices.DeleteFunc(append([]Finding{}, r.Findings...), func(f Finding) bool { return f.Accepted != "" })
}

// Accepted returns the findings that Open does not.
func (r *Result) Accepted() []Finding {
	return slices.DeleteFunc(append([]Finding{}, r.Findings...), func(f Finding) bool { return f.Accepted == "" })
}

// finish adds the findings, hides secrets, and puts everything in an order that is the same at every run.
func (r *Result) finish(found []finding.Finding, texts map[string][]byte) *Result {
	slices.SortStableFunc(found, func(a, b finding.Finding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.File, b.File), a.Line-b.Line,
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Message, b.Message))
	})
	slices.SortStableFunc(r.Tools, func(a, b finding.Tool) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(r.Skipped, func(a, b finding.Skip) int { return cmp.Compare(a.File, b.File) })
	r.Skipped = slices.Compact(r.Skipped)

	r.quotes = quotes(found, texts)
	type listed struct{ file, tool string }
	definitions := map[listed]strictjson.Value{}
	for _, t := range r.Tools {
		if t.Definition != nil {
			definitions[listed{t.File, t.Name}] = t.Definition
		}
	}
	for _, f := range found {
		f.Message, f.Fix, f.Tool = redact.Text(f.Message), redact.Text(f.Fix), redact.Text(f.Tool)
		f.Trace = append([]finding.Step{}, f.Trace...)
		for i := range f.Trace {
			f.Trace[i].Note = redact.Text(f.Trace[i].Note)
		}
		r.Findings = append(r.Findings, Finding{Finding: f, Fingerprint: fingerprint(f, r.Quote(f.File, f.Line), definitions[listed{f.File, f.Tool}])})
	}
	r.Tools = mergeTools(r.Tools)
	for i := range r.Tools {
		hideTool(&r.Tools[i])
	}
	for i := range r.Skipped {
		r.Skipped[i].Reason = redact.Text(r.Skipped[i].Reason)
	}
	return r
}
