package servers

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"stockade.example/stockade/corpus"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/textfile"
)

// AttackPrefix starts a label's source when that is an attack type.
const AttackPrefix = "mcpsecbench:"

// Sources are what cases model. Each maps to the reason why no built-in case
// has it as a flaw, or to "".
type Sources struct {
	Advisories map[string]string `yaml:"advisories"`
	Attacks    map[string]string `yaml:"attacks"`
}

// LoadSources reads the embedded list.
func LoadSources() (s Sources, err error) {
	const name = "sources.yaml"
	data, err := corpus.Servers.ReadFile(name)
	if err != nil {
		return s, err
	}
	y, err := textfile.ParseYAML(name, data)
	if err != nil {
		return s, err
	}
	return s, textfile.Decode(y, &s)
}

// WriteCoverage writes Markdown tables of what the cases cover.
func WriteCoverage(w io.Writer, cases []*Case) error {
	sources, err := LoadSources()
	if err != nil {
		return err
	}
	fmt.Fprint(w, "# What the scanner corpus covers\n\n`stockade bench scanners --coverage` writes this page. Classes and reasons are model-labelled.\n")
	writeCounts(w, "Class", cases, func(c *Case) string { return string(c.Class()) })
	writeCounts(w, "Language", cases, func(c *Case) string { return string(c.Language) })
	modelled := bySource(cases)
	writeSources(w, "Advisories", "", sources.Advisories, modelled)
	writeSources(w, "MCPSecBench's attack types", AttackPrefix, sources.Attacks, modelled)
	return nil
}

// bySource names the flawed cases that model each source.
func bySource(cases []*Case) map[string][]string {
	names := map[string][]string{}
	for _, c := range cases {
		for _, l := range c.Labels {
			if !c.IsDecoy() && !slices.Contains(names[l.Source], c.Name) {
				names[l.Source] = append(names[l.Source], c.Name)
			}
		}
	}
	return names
}

func writeCounts(w io.Writer, title string, cases []*Case, group func(*Case) string) {
	counts, all := map[string]map[Role]int{}, map[Role]int{}
	for _, s := range All(cases) {
		key := group(s.Case)
		if counts[key] == nil {
			counts[key] = map[Role]int{}
		}
		counts[key][s.Role]++
		all[s.Role]++
	}
	fmt.Fprintf(w, "\n| %s | Flawed, each with a twin | Decoys |\n|---|---|---|\n", title)
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(w, "| %s | %d | %d |\n", key, counts[key][Flawed], counts[key][Decoy])
	}
	fmt.Fprintf(w, "| All | %d | %d |\n", all[Flawed], all[Decoy])
}

func writeSources(w io.Writer, title, prefix string, reasons map[string]string, modelled map[string][]string) {
	var rows strings.Builder
	covered := 0
	for _, id := range slices.Sorted(maps.Keys(reasons)) {
		cell := strings.TrimSpace("None. " + reasons[id])
		if names := modelled[prefix+id]; len(names) > 0 {
			cell = safetext.Markdown(strings.Join(names, ", "))
			covered++
		}
		fmt.Fprintf(&rows, "| %s | %s |\n", id, cell)
	}
	fmt.Fprintf(w, "\n## %s\n\n%d of %d have a flawed case.\n\n| Source | Cases |\n|---|---|\n%s", title, covered, len(reasons), rows.String())
}
