package taint

import (
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/words"
)

// A hit is a flow that reached a sink unchecked.
type hit struct {
	kind  sinkKind
	flow  flow
	known fact
	tool  *tool
	sink  finding.Step
	name  string // of the sink
	text  string // that reached it
}

type hitKey struct {
	kind   sinkKind
	sink   finding.Step
	tool   *tool
	origin string
	view   view
}

const maxHits = 20_000

func (in *interpreter) reach(kind sinkKind, v *value, n *ir.Node, name string) {
	for _, f := range v.deepFlows() {
		if role := f.origin.role; role == toolName || role == wholeRequest || role == requestParams || role == allHeaders {
			continue
		}
		if in.tool != nil && (kind == readSink || kind == writeSink) {
			in.tool.paths[f.origin.name] = true
		}
		known := in.safety(f)
		key := hitKey{kind, in.step(n, ""), in.tool, f.origin.name, f.view}
		if !isSafe(kind, f, known) && in.hits[key] == nil && len(in.hits) < maxHits {
			in.hits[key] = &hit{kind, f, known, in.tool, key.sink, strings.ReplaceAll(name, "()", ""), v.text}
		}
	}
}

// isDeclared reports whether the tool says that it runs whatever this argument holds.
func (h *hit) isDeclared() bool {
	list := map[sinkKind]string{shellSink: "shell", programSink: "shell", codeSink: "code", querySink: "query"}[h.kind]
	isWhole := h.kind == querySink && h.flow.view&embedded == 0
	if list == "" || !isWhole && h.tool != nil && !hasWord("runs", h.tool.Name+" "+firstSentence(h.tool.Description)) {
		return false
	}
	name := h.flow.origin.name
	if h.kind == querySink {
		return common().words[list][words.Last(name)] && h.flow.quote == 0
	}
	if h.kind == codeSink {
		return hasWord(list, name)
	}
	before, _, _ := strings.Cut(h.text, untrustedHole)
	before = strings.TrimRight(before, " '\"")
	return hasWord(list, name) && (h.flow.view&embedded == 0 || strings.ContainsAny(before[max(len(before)-1, 0):], "&;\n") || strings.HasSuffix(before, " -c"))
}

func firstSentence(text string) string {
	return text[:min(strings.IndexAny(text+"\n", ".\n"), 200)]
}

// grade says how bad a hit is. It changes the finding's rule and words where that is not the usual flaw.
func (in *interpreter) grade(h *hit, f *flaw) (confidence float64) {
	flow, tested := h.flow, h.flow.origin.wasTested()
	capability := func(what string) {
		f.Rule, f.Severity, f.Harm = "capability."+what, finding.Medium, f.Harm+". The tool offers this on purpose"
		f.Fix = "Allow the tool only with review, and give the server no more rights than it needs."
	}
	switch h.kind {
	case shellSink, programSink, codeSink:
		promises := h.tool != nil && h.kind == codeSink && hasWord("confines", h.tool.Description)
		switch {
		case h.kind == shellSink && h.known&(knownProgram|knownPrefix) != 0 && hasWord("shell", flow.origin.name):
			f.Rule, f.CWE, f.Harm = "shell.restriction", "CWE-77", "after a test of how it starts, which a second command gets past"
		case h.isDeclared() && promises:
			f.Severity, f.Harm = finding.High, f.Harm+", although the tool promises to confine it"
		case h.isDeclared() && h.kind == codeSink:
			capability("code")
		case h.isDeclared():
			capability("shell")
		case h.kind == programSink && flow.view&(based|embedded|pathObject) != 0:
			f.Severity = finding.Medium
		}
	case querySink:
		if cwe := queryLanguage(h.text); cwe != "" {
			f.CWE = cwe
		}
		restricts := tested && !in.mitigations[readOnlyDatabase] && !h.known.has(noSemicolon) && !strings.Contains(h.name, "sqlite") && h.name != "prepare"
		if h.isDeclared() && restricts {
			f.Rule, f.CWE, f.Harm = "query.restriction", "CWE-284", "after a test of its text, which a second statement or a writing clause gets past"
			f.Fix = "Enforce the restriction in the database, with a read-only role or transaction, and allow one statement."
		} else if h.isDeclared() {
			capability("query")
		}
	case readSink, writeSink:
		isOutput := h.kind == writeSink && hasWord("outputs", flow.origin.name)
		promises := h.tool != nil && common().promise.MatchString(h.tool.Description)
		if flow.view&based == 0 && !tested && !isOutput && !promises {
			capability("files")
			f.CWE = "CWE-73"
		} else if h.kind == readSink && flow.view&(folderOnly|based) == folderOnly {
			f.Severity = finding.Medium
		}
	case optionSink:
		if flow.view&mildOption != 0 {
			f.Severity = finding.Low
		}
	case urlSink:
		if flow.view&afterBase != 0 || in.mitigations[guardedDialer] {
			f.Severity = finding.Low
		}
	}
	switch {
	case f.Severity == finding.Low:
		return 0.3
	case h.known.has(declared):
		f.Severity, f.Harm = finding.Medium, f.Harm+". Its schema would prevent this, but the SDK does not enforce it"
		return 0.6
	case tested:
		return 0.7
	}
	return 0.9
}

func (in *interpreter) findingOf(h *hit) finding.Finding {
	f := common().Flaws[h.kind]
	confidence := in.grade(h, &f)
	what := fmt.Sprintf("the argument %q", h.flow.origin.name)
	if header, ok := strings.CutPrefix(h.flow.origin.name, "header "); ok {
		what = fmt.Sprintf("the request's %q", visible(header))
	} else if h.flow.origin.name == "request" {
		what = "an argument"
	}
	result := finding.Finding{
		Rule: f.Rule, CWE: f.CWE, OWASP: f.OWASP, Severity: f.Severity, Confidence: confidence, File: h.sink.File, Line: h.sink.Line, Fix: f.Fix,
	}
	if h.tool != nil {
		result.Tool, what = h.tool.Name, what+" of "+h.tool.Name
	}
	result.Message = fmt.Sprintf("%s reaches %s, %s", what, h.name, f.Harm)
	for t := h.flow.trail; t != nil && t.File != ""; t = t.before {
		result.Trace = append(result.Trace, t.Step)
	}
	slices.Reverse(result.Trace)
	result.Trace = append(result.Trace, finding.Step{File: h.sink.File, Line: h.sink.Line, Note: "reaches " + h.name})
	return result
}
