package scan

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"stockade.example/stockade/internal/jsonc"
	"stockade.example/stockade/internal/scan/checks"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/folder"
	"stockade.example/stockade/internal/scan/syntax/cst"
	"stockade.example/stockade/internal/scan/taint"
	"stockade.example/stockade/internal/scan/toollist"
)

const askServer = "check the tools' definitions with --run -- COMMAND or --upstream URL"

// project analyses code, and any tool lists beside it.
func project(ctx context.Context, p *folder.Project, o Options) (*Result, error) {
	traced := taint.Analyse(ctx, p.Code)
	if len(traced.Tools) == 0 {
		// What looked like the sources of a build may be only a few of them.
		if some, err := p.ReadBuilt(ctx); err != nil {
			return nil, err
		} else if some {
			traced = taint.Analyse(ctx, p.Code)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if o.Uncondensed {
		traced.Findings = traced.Uncondensed
	}
	listed, unlisted := savedLists(p.Texts)
	r := &Result{Kind: Code, Files: len(p.Code), Tools: withClaims(traced.Tools, listed), Skipped: slices.Concat(p.Skipped(), traced.Skipped, unlisted)}
	found := slices.Concat(traced.Findings, withoutRepeats(checks.Run(checks.Project{Code: p.Code, Texts: p.Texts, Tools: r.Tools}), listed))

	switch {
	case p.Stopped != "":
		r.Incomplete = "the scan is incomplete: " + p.Stopped + "; scan a smaller folder"
	case lacksParser(r.Skipped):
		r.Incomplete = cst.ErrNoCgo.Error() + "; " + cst.NoCgoFix
	case r.Files == 0 && len(listed) == 0:
		r.Incomplete = "nothing could be analysed: no Python, JavaScript, TypeScript or Go was read, and no tools.json; " + askServer
	case len(r.Tools) == 0 && p.MostlyUnread():
		r.Incomplete = "no tools were found, and most of the code is empty or could not be analysed in full; " + askServer
	case len(r.Tools) == 0 && len(traced.Skipped) > 0:
		r.Incomplete = "no tools were found before the limit on work was reached; scan a smaller folder, or " + askServer
	case len(r.Tools) == 0:
		r.Notices = []string{"no tools were found, so this is no all-clear: either it is no MCP server, or it registers them in a way that is not recognised"}
	case len(traced.Tools) == 0:
		r.Notices = []string{"no tools were found in code, so only their definitions in tools.json were checked"}
	case p.MostlyUnread():
		r.Notices = []string{"most of the code could not be analysed in full"}
	case len(traced.Skipped) > 0:
		r.Notices = []string{"some code was not followed to its end, so flaws in it may be missed"}
	}
	return r.finish(found, p.Texts), nil
}

// lacksParser reports whether some code went unread because this build cannot parse it.
func lacksParser(skipped []finding.Skip) bool {
	return slices.ContainsFunc(skipped, func(s finding.Skip) bool { return strings.HasSuffix(s.Reason, cst.ErrNoCgo.Error()) })
}

func savedLists(texts map[string][]byte) (tools []finding.Tool, skipped []finding.Skip) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if path.Base(name) != "tools.json" {
			continue
		}
		var listed []finding.Tool
		var unread []finding.Skip
		root, err := jsonc.Parse(texts[name])
		if err == nil {
			listed, unread, err = toollist.Read(name, root)
		}
		if err != nil {
			unread = []finding.Skip{{File: name, Reason: "no tools were read from it: " + err.Error()}}
		}
		tools, skipped = append(tools, listed...), append(skipped, unread...)
	}
	return tools, skipped
}

// withClaims returns both sets of tools, and holds those in code to what a list claims for them.
func withClaims(inCode, listed []finding.Tool) []finding.Tool {
	readOnly := map[string]bool{}
	for _, t := range listed {
		readOnly[t.Name] = readOnly[t.Name] || t.ReadOnly
	}
	all := slices.Concat(inCode, listed)
	for i := range inCode {
		all[i].ReadOnly = all[i].ReadOnly || readOnly[all[i].Name]
	}
	return all
}

// withoutRepeats keeps one of what is found both in a list and in the code that the list came from: the graver, or else the code's.
func withoutRepeats(found []finding.Finding, listed []finding.Tool) []finding.Finding {
	isList := map[string]bool{}
	for _, t := range listed {
		isList[t.File] = true
	}
	type flaw struct {
		rule, tool string
		inList     bool
	}
	gravest := map[flaw]int{}
	for _, f := range found {
		key := flaw{f.Rule, f.Tool, isList[f.File]}
		gravest[key] = max(gravest[key], f.Severity.Rank())
	}
	return slices.DeleteFunc(found, func(f finding.Finding) bool {
		other, repeated := gravest[flaw{f.Rule, f.Tool, !isList[f.File]}]
		return f.Tool != "" && repeated && (other > f.Severity.Rank() || other == f.Severity.Rank() && isList[f.File])
	})
}

// mergeTools folds each listed tool into those of its name in code.
func mergeTools(tools []finding.Tool) []finding.Tool {
	inCode, listed := map[string]bool{}, map[string]finding.Tool{}
	for _, t := range tools {
		if t.Definition == nil {
			inCode[t.Name] = true
		} else {
			listed[t.Name] = t
		}
	}
	merged := []finding.Tool{}
	for _, t := range tools {
		if t.Definition != nil && inCode[t.Name] {
			continue
		}
		if other, ok := listed[t.Name]; ok && t.Definition == nil {
			t.Definition, t.Description = other.Definition, cmp.Or(t.Description, other.Description)
			if len(t.Arguments) == 0 {
				t.Arguments = other.Arguments
			}
		}
		merged = append(merged, t)
	}
	return merged
}
