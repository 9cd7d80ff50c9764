package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/scan"
	"stockade.example/stockade/internal/scan/finding"
)

// A page writes lines that can neither drive a terminal nor forge other lines.
type page struct{ *bufio.Writer }

func (p page) line(format string, args ...any) {
	// A CI runner takes these for commands, the second anywhere in a line.
	text := strings.ReplaceAll(safetext.Line(fmt.Sprintf(format, args...)), "##[", `##\[`)
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", `\::`, 1)
	}
	fmt.Fprintln(p, strings.ReplaceAll(text, "##vso[", `##vso\[`))
}

// Text writes each finding with its path and its fix, and then what was and was not analysed.
func Text(w io.Writer, r *scan.Result) error {
	p := page{bufio.NewWriter(w)}
	for _, f := range r.Open() {
		p.finding(r, f)
	}
	if accepted := r.Accepted(); len(accepted) > 0 {
		p.line("Accepted:")
		for _, f := range accepted {
			p.line("  %s %s at %s:%d: %s", f.Severity, f.Rule, f.File, f.Line, f.Accepted)
		}
		p.line("")
	}
	p.tools(r.Tools)
	p.skipped(r.Skipped)
	p.line("%s", summary(r))
	for _, notice := range r.Notices {
		p.line("Note: %s.", notice)
	}
	return p.Flush()
}

func (p page) finding(r *scan.Result, f scan.Finding) {
	quote := func(indent, file string, line int) {
		if text := r.Quote(file, line); text != "" {
			p.line("%s| %s", indent, strings.ReplaceAll(text, "\t", " "))
		}
	}
	p.line("%s %s at %s:%d (%s, %s)", strings.ToUpper(string(f.Severity)), f.Rule, f.File, f.Line, f.CWE, f.OWASP)
	p.line("  %s", f.Message)
	if len(f.Trace) == 0 {
		quote("    ", f.File, f.Line)
	}
	for i, step := range f.Trace {
		p.line("%s", strings.TrimRight(fmt.Sprintf("  %2d. %s:%d  %s", i+1, step.File, step.Line, step.Note), " "))
		if i == 0 || step.File != f.Trace[i-1].File || step.Line != f.Trace[i-1].Line {
			quote("      ", step.File, step.Line)
		}
	}
	p.line("  Fix: %s", f.Fix)
	p.line("")
}

func (p page) tools(tools []finding.Tool) {
	if len(tools) == 0 {
		return
	}
	p.line("Tools:")
	for _, t := range tools {
		var effects []string
		for effect := range t.Effects {
			effects = append(effects, string(effect))
		}
		slices.Sort(effects)
		p.line("%s", strings.TrimSuffix(fmt.Sprintf("  %s (%s:%d): %s", safetext.Clip(t.Name, 128), t.File, t.Line, strings.Join(effects, ", ")), ": "))
	}
	p.line("")
}

func (p page) skipped(skipped []finding.Skip) {
	const named = 5
	if len(skipped) == 0 {
		return
	}
	var reasons []string
	files := map[string][]string{}
	for _, s := range skipped {
		if files[s.Reason] == nil {
			reasons = append(reasons, s.Reason)
		}
		files[s.Reason] = append(files[s.Reason], s.File)
	}
	p.line("Skipped:")
	for _, reason := range reasons {
		names, rest := files[reason], ""
		if len(names) > named {
			names, rest = names[:named], fmt.Sprintf(" and %d more, which --format json lists", len(names)-named)
		}
		p.line("  %s%s: %s", strings.Join(names, ", "), rest, reason)
	}
	p.line("")
}

func summary(r *scan.Result) string {
	open := r.Open()
	if len(open) == 0 && r.Incomplete != "" {
		return "No verdict: " + r.Incomplete + "."
	}
	if r.Kind == scan.Code && len(r.Findings)+len(r.Tools) == 0 {
		return "No tools in " + count(r.Files, "source file") + "."
	}
	var counts []string
	for _, severity := range slices.Backward(finding.Severities) {
		n := 0
		for _, f := range open {
			if f.Severity == severity {
				n++
			}
		}
		if n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, severity))
		}
	}
	found := "No findings"
	if len(open) > 0 {
		found = count(len(open), "finding") + " (" + strings.Join(counts, ", ") + ")"
	}
	scope := count(len(r.Tools), "tool")
	switch r.Kind {
	case scan.Code:
		scope = count(r.Files, "source file") + " with " + scope
	case scan.Config:
		scope = "the settings of " + count(r.Servers, "server")
	}
	if accepted := len(r.Findings) - len(open); accepted > 0 {
		scope += fmt.Sprintf(", besides %d accepted", accepted)
	}
	return found + " in " + scope + "."
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
