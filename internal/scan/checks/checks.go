// Package checks finds the flaws of an MCP server that are no path from an argument to a sink:
// what it tells the model, what it installs and runs, whom it lets in, and what it gives away.
//
// A check reports High only where it sees both the flaw and the absence of the usual fixes.
package checks

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/redact"
	"stockade.example/stockade/internal/words"
)

// A Project is all that was read of one server.
type Project struct {
	Code []*ir.File
	// Texts holds every text file that was read, code too, by its path with forward slashes.
	Texts map[string][]byte
	Tools []finding.Tool
}

// Run makes every check. Its findings are in order of place.
func Run(in Project) []finding.Finding {
	p := index(in)
	deps := p.dependencies()
	p.inParallel( // the slowest first
		func(p *project) { p.checkEntrance(deps) },
		(*project).checkDescriptions,
		(*project).checkTexts,
		(*project).checkSecrets,
		(*project).checkLeaks,
		(*project).checkFetchedCode,
		(*project).checkChanges,
		(*project).checkParameters,
		(*project).checkToolNames,
		(*project).checkClaims,
		(*project).checkPreviews,
		(*project).checkSchemas,
		(*project).checkServerNames,
		(*project).checkHooks,
		(*project).checkReferences,
		(*project).checkTLS,
		(*project).checkCleartext,
		(*project).checkBodies,
	)
	p.checkDependencies(deps) // last, since an advisory may need another rule's finding
	return p.sorted()
}

// inParallel runs checks side by side. They share the index, which none may change.
func (p *project) inParallel(checks ...func(*project)) {
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	copies := make([]project, len(checks))
	for i, check := range checks {
		copies[i] = *p
		copies[i].lines, copies[i].found = map[string][]int{}, nil
		running.Go(func() error {
			check(&copies[i])
			return nil
		})
	}
	_ = running.Wait() // no check fails
	for i := range copies {
		p.found = append(p.found, copies[i].found...)
	}
}

// checkEntrance makes the checks of whom a server lets in.
func (p *project) checkEntrance(deps []dependency) {
	door := p.entrance()
	p.checkConfiguration(door)
	p.checkListeners(door, deps)
	p.checkOrigins(door)
	p.checkFallbacks(door)
	p.checkSharing(door, deps)
	p.checkSessions(door)
}

// Tools makes the checks that need only the definitions of tools.
func Tools(tools []finding.Tool) []finding.Finding {
	p := index(Project{Tools: tools})
	p.checkDescriptions()
	p.checkParameters()
	p.checkToolNames()
	p.checkClaims()
	return p.sorted()
}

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

var (
	testFolders   = words.NewSet("test tests __tests__ __mocks__ testdata fixtures e2e spec")
	sampleFolders = words.NewSet("example examples sample samples demo demos docs doc benchmarks")
)

func isTest(file string) bool {
	base := path.Base(file)
	return testFolders.Any(strings.Split(path.Dir(file), "/")) || strings.HasPrefix(base, "test_") ||
		has(base, "_test.", ".test.", ".spec.", "conftest.py")
}

func isSample(file string) bool {
	return sampleFolders.Any(strings.Split(path.Dir(file), "/")) || has(path.Base(file), ".example", ".sample", ".template")
}

// has reports whether s holds any of the parts.
func has(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// is reports whether s is one of the choices.
func is(s string, choices ...string) bool { return slices.Contains(choices, s) }

// ends reports whether s has one of the suffixes.
func ends(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
