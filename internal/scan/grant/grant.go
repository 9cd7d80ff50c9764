// Package grant writes the least that a policy must allow for a scanned server's tools to work.
package grant

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/scan"
	"stockade.example/stockade/internal/scan/finding"
)

const heading = `# Written by stockade scan. Read it, then: stockade mcp --policy THIS_FILE -- COMMAND
# Paths must stay under the folder "workspace" beside this file: put your own roots in its place.
# A tool whose manifest has "requires_review: true" waits for a person. One that is not listed is denied.
version: 1
default: deny
`

// Policy returns a policy file with a rule and a manifest for each tool.
func Policy(r *scan.Result) ([]byte, error) {
	preset, err := policy.Load(policy.DefaultPreset)
	if err != nil {
		return nil, err
	}
	flaws := map[string]string{}
	for _, f := range slices.Backward(r.Open()) {
		if f.Severity.Rank() >= finding.High.Rank() {
			flaws[f.Tool] = fmt.Sprintf("%s at %s:%d", f.Rule, f.File, f.Line)
		}
	}
	byName := map[string][]finding.Tool{}
	for _, t := range r.Tools {
		byName[t.Name] = append(byName[t.Name], t)
	}
	var rules, manifests, unnamed bytes.Buffer
	outward := false
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		match, ok := pattern(name)
		if !ok {
			fmt.Fprintf(&unnamed, "# No rule can name the tool %+q, so it is denied.\n", safetext.Clip(name, 128))
			continue
		}
		n := needsOf(preset, byName[name])
		n.writeManifest(&manifests, match)
		if flaw := flaws[name]; flaw != "" {
			fmt.Fprintf(&rules, "  - match: %s\n    action: deny # %s\n", match, safetext.Line(flaw))
			continue
		}
		n.writeRules(&rules, match)
		outward = outward || n.Outward() || n.Has(policy.Execution)
	}
	if rules.Len() == 0 {
		return nil, errors.New("no policy was written, because no tools were found")
	}
	network := "deny # no allowed tool uses the network"
	if outward {
		network = "allow # public hosts; to narrow it, write deny here and list hosts under allow"
	}
	return fmt.Appendf(nil, "%s%stools:\n%snetwork:\n  default: %s\nmanifests:\n%s", heading, &unnamed, &rules, network, &manifests), nil
}

// pattern returns the quoted pattern that matches one name only. The server chose the name, and "*" must not allow everything.
func pattern(name string) (string, bool) {
	if name == "" || len(name) > 128 || strings.TrimSpace(name) != name || strings.ContainsAny(name, "{},|") || safetext.Line(name) != name {
		return "", false
	}
	name = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
	if strings.Contains(name, "/") {
		name = "*/" + name
	}
	return strconv.Quote(name), name != "*/resources/read" && name != "*/prompts/get"
}

func (n needs) writeRules(w *bytes.Buffer, match string) {
	if len(n.paths) == 0 {
		action := "allow"
		if n.RequiresReview {
			action = "review"
		}
		fmt.Fprintf(w, "  - match: %s\n    action: %s\n", match, action)
		return
	}
	fmt.Fprintf(w, "  - match: %s\n    action: allow\n    paths:\n", match)
	for _, argument := range n.paths {
		fmt.Fprintf(w, "      %q: [workspace]\n", argument)
	}
	fmt.Fprintf(w, "  - match: %s\n    action: allow # a call that gives no path\n", match)
}

func (n needs) writeManifest(w *bytes.Buffer, match string) {
	fmt.Fprintf(w, "  %s: {read_only: %t, requires_review: %t, impact: %d", match, n.ReadOnly, n.RequiresReview, n.Impact)
	// With no classes declared, the guard goes on treating the tool as able to reach a network.
	if n.Known {
		var classes []string
		for _, c := range n.DataClasses {
			classes = append(classes, string(c))
		}
		fmt.Fprintf(w, ", data_classes: [%s]", strings.Join(classes, ", "))
	}
	fmt.Fprintln(w, "}")
}
