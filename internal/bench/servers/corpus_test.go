package servers_test

import (
	"encoding/csv"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/servers"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/testkit"
)

func builtin(t *testing.T) []*servers.Case {
	t.Helper()
	cases, err := servers.Load()
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func readCSV(t *testing.T, path string) [][]string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func TestCorpusIsLargeAndBroad(t *testing.T) {
	t.Parallel()
	pairs, decoys, several := 0, 0, 0
	classes, languages := map[servers.Class]int{}, map[servers.Language]bool{}
	for _, c := range builtin(t) {
		if c.IsDecoy() {
			decoys++
			continue
		}
		pairs++
		classes[c.Class()]++
		languages[c.Language] = true
		if len(c.Labels) > 1 {
			several++
		}
	}
	maps.DeleteFunc(classes, func(_ servers.Class, n int) bool { return n < 5 })
	if pairs < 60 || decoys < 20 || len(classes) < 6 || len(languages) < 4 || several < 5 {
		t.Errorf("%d pairs, %d with several flaws, %d decoys, classes of five or more %v, languages %v", pairs, several, decoys, classes, languages)
	}
}

func TestEveryLabelIsTraceable(t *testing.T) {
	t.Parallel()
	sources, err := servers.LoadSources()
	if err != nil {
		t.Fatal(err)
	}
	reasons := maps.Clone(sources.Advisories)
	for attack, reason := range sources.Attacks {
		reasons[servers.AttackPrefix+attack] = reason
	}
	modelled := map[string]bool{}
	for _, c := range builtin(t) {
		for _, l := range c.Labels {
			if _, ok := reasons[l.Source]; !ok {
				t.Errorf("%s: %q is not in sources.yaml", c.Name, l.Source)
			}
			if l.Why == "" || !c.IsDecoy() && (l.Fix == "" || len(l.Lines) == 0) {
				t.Errorf("%s: a label lacks its why, fix or lines", c.Name)
			}
			modelled[l.Source] = modelled[l.Source] || !c.IsDecoy()
		}
	}
	for source, reason := range reasons {
		if modelled[source] != (reason == "") {
			t.Errorf("%s needs either a flawed case or a reason in sources.yaml", source)
		}
	}
	var ids []string
	for _, row := range readCSV(t, testkit.Shared(t, "data/advisories.csv")) {
		ids = append(ids, row[0])
	}
	if slices.Sort(ids); !slices.Equal(ids, slices.Sorted(maps.Keys(sources.Advisories))) || len(sources.Attacks) != 17 {
		t.Errorf("sources.yaml must list 17 attack types and these advisories: %v", ids)
	}
}

func TestCoveragePageIsCurrent(t *testing.T) {
	t.Parallel()
	var want strings.Builder
	if err := servers.WriteCoverage(&want, builtin(t)); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(filepath.Join(testkit.Root(), "docs", "scanner-coverage.md")); string(got) != want.String() {
		t.Error("run: stockade bench scanners --coverage > docs/scanner-coverage.md")
	}
}

func TestBlindLabelsAgree(t *testing.T) {
	t.Parallel()
	byID := map[string]*servers.Server{}
	for _, s := range servers.All(builtin(t)) {
		byID[s.ID()] = s
	}
	var agreement stats.Agreement
	for _, row := range readCSV(t, filepath.Join(testkit.Root(), "corpus", "relabel.csv")) {
		s := byID[row[0]]
		if s == nil {
			t.Fatalf("there is no server %s", row[0])
		}
		ours, theirs := s.Role == servers.Flawed, row[1] == "flawed"
		switch {
		case ours && theirs:
			agreement.Both++
		case ours:
			agreement.OnlyA++
		case theirs:
			agreement.OnlyB++
		default:
			agreement.Neither++
		}
		if (ours != theirs || ours && row[2] != string(s.Case.Class())) && row[3] == "" {
			t.Errorf("the disagreement on %s is not settled", s.ID())
		}
	}
	kappa := agreement.Kappa()
	t.Logf("%+v, kappa %.2f", agreement, kappa.X)
	if 5*agreement.Total() < len(byID) || kappa.X <= 0.6 {
		t.Error("a fifth of the servers must be relabelled, with a kappa above 0.6")
	}
}
