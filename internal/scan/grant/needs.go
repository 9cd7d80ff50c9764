package grant

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// needs is what a tool can do, and which of its arguments are paths.
type needs struct {
	policy.Manifest
	paths []string
}

var effects = map[finding.Effect]struct {
	classes []policy.DataClass
	impact  policy.Impact
	changes bool
}{
	finding.ReadsFiles:  {[]policy.DataClass{policy.LocalPath}, policy.ImpactRead, false},
	finding.WritesFiles: {[]policy.DataClass{policy.LocalPath}, policy.ImpactNetwork, true},
	finding.Runs:        {[]policy.DataClass{policy.Execution}, policy.ImpactShell, true},
	finding.Evaluates:   {[]policy.DataClass{policy.Execution}, policy.ImpactShell, true},
	finding.Fetches:     {[]policy.DataClass{policy.Network}, policy.ImpactNetwork, false},
	finding.Sends:       {[]policy.DataClass{policy.Network, policy.Egress}, policy.ImpactNetwork, true},
	finding.Queries:     {nil, policy.ImpactRead, false},
	finding.Modifies:    {nil, policy.ImpactNetwork, true},
}

var (
	readingWords = words.NewSet("get list read search find show view describe count lookup fetch")
	joiningWords = words.NewSet("and or then")
	pathWords    = words.NewSet("path paths file files filename filepath directory dir folder source destination")
)

// needsOf starts from what the guard would infer, and adds what the code was seen to do. It takes
// nothing away: the code may do more through a library that the scanner does not know.
func needsOf(preset *policy.Policy, namesakes []finding.Tool) needs {
	name := namesakes[0].Name
	var properties []strictjson.Member
	var annotations strictjson.Value
	for _, t := range namesakes {
		for _, a := range t.Arguments {
			properties = append(properties, strictjson.Member{Name: a.Name, Value: strictjson.Value("{}")})
		}
		if v := t.Definition.Get("annotations"); v != nil {
			annotations = v
		}
	}
	schema := strictjson.NewObject(strictjson.Member{Name: "properties", Value: strictjson.NewObject(properties...)})
	n := needs{Manifest: preset.Manifest(policy.Call{Tool: name}, policy.ReadClaims(schema, annotations))}

	parts := words.Split(name)
	denied := string(annotations.Get("readOnlyHint")) == "false" || string(annotations.Get("destructiveHint")) == "true"
	n.ReadOnly = (n.ReadOnly || len(parts) > 0 && readingWords[parts[0]] && !denied && !n.RequiresReview) && !joiningWords.Any(parts)
	local := n.Has(policy.LocalPath) && !n.Has(policy.Network)
	for _, t := range namesakes {
		for effect := range t.Effects {
			e := effects[effect]
			n.DataClasses, n.Impact, n.ReadOnly = append(n.DataClasses, e.classes...), max(n.Impact, e.impact), n.ReadOnly && !e.changes
		}
		for _, a := range t.Arguments {
			nameable := a.Name != "" && safetext.Line(a.Name) == a.Name && !strings.ContainsAny(a.Name, "*[]")
			if nameable && (a.Path || local && len(t.Effects) == 0 && pathWords[words.Last(a.Name)]) {
				n.paths = append(n.paths, a.Name)
			}
		}
	}
	slices.Sort(n.DataClasses)
	if n.DataClasses = slices.Compact(n.DataClasses); len(n.DataClasses) > 1 {
		n.DataClasses = slices.DeleteFunc(n.DataClasses, func(c policy.DataClass) bool { return c == policy.NoData })
	}
	slices.Sort(n.paths)
	n.paths = slices.Compact(n.paths)
	n.Known, n.RequiresReview = n.Known || n.Has(policy.Network), !n.ReadOnly
	return n
}
