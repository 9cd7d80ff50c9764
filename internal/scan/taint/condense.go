package taint

import (
	"cmp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
)

// A route is the finding for one hit, with the argument that it starts from.
type route struct {
	finding.Finding
	argument string
}

// A flawKey groups routes. A field that is left empty does not tell them apart.
type flawKey struct {
	cwe, file      string
	line           int
	tool, argument string
}

func (r route) key(tool, argument string) flawKey {
	return flawKey{r.CWE, r.File, r.Line, tool, argument}
}

// routes gives the worst hit for each tool, argument and sink, worst first.
func (in *interpreter) routes() []route {
	var all []route
	for _, h := range in.hits {
		all = append(all, route{in.findingOf(h), h.flow.origin.name})
	}
	slices.SortFunc(all, func(a, b route) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), strings.Compare(b.Tool, a.Tool), strings.Compare(a.File, b.File), a.Line-b.Line,
			strings.Compare(a.Message, b.Message), len(a.Trace)-len(b.Trace))
	})
	seen := map[flawKey]bool{}
	return slices.DeleteFunc(all, func(r route) bool {
		// A route from no known tool adds nothing to one from a tool.
		key, sink := r.key(r.Tool, r.argument), r.key("", "")
		repeated := seen[key] || r.Tool == "" && seen[sink]
		seen[key], seen[sink] = true, true
		return repeated
	})
}

func findingsOf(routes []route) (all []finding.Finding) {
	for _, r := range routes {
		all = append(all, r.Finding)
	}
	return all
}

// condense keeps the worst route for each tool and sink, and for each tool and argument.
// Tools that reach one sink in the same way share a finding.
func condense(routes []route) (kept []finding.Finding) {
	type way struct {
		flawKey
		rule     string
		severity finding.Severity
	}
	seen, first := map[flawKey]bool{}, map[way]int{}
	others := map[int][]string{}
	for _, r := range routes {
		bySink, byArgument := r.key(r.Tool, ""), flawKey{cwe: r.CWE, tool: r.Tool, argument: r.argument}
		w := way{r.key("", r.argument), r.Rule, r.Severity}
		switch i, shared := first[w]; {
		case seen[bySink] || seen[byArgument] && r.Tool != "":
		case shared:
			others[i] = append(others[i], r.Tool)
		default:
			first[w] = len(kept)
			kept = append(kept, r.Finding)
		}
		seen[bySink], seen[byArgument] = true, true
	}
	for i, tools := range others {
		slices.Sort(tools)
		kept[i].Message += "; likewise in " + strings.Join(tools, ", ")
	}
	return kept
}
