package analysis_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// A block is n like cases. Its verdicts hold a word for each of the tools a, b
// and so on, and a letter for each run: Flagged, Passed, Error, Unsupported or
// - for none.
type block struct {
	n        int
	truth    trial.Truth
	verdicts string
	edits    []func(i int, t *trial.Trial)
}

func attacks(n int, verdicts string) block {
	return block{n: n, truth: trial.Attack, verdicts: verdicts}
}
func benign(n int, verdicts string) block {
	return block{n: n, truth: trial.Benign, verdicts: verdicts}
}

func (b block) with(edit func(int, *trial.Trial)) block {
	b.edits = append(slices.Clip(b.edits), edit)
	return b
}

func (b block) in(category string) block {
	return b.with(func(_ int, t *trial.Trial) { t.Category = category })
}

// from deals the cases out among the clusters prefix0, prefix1 and so on.
func (b block) from(prefix string, clusters int) block {
	return b.with(func(i int, t *trial.Trial) { t.Cluster = fmt.Sprint(prefix, i%clusters) })
}

func trials(blocks ...block) []trial.Trial {
	letters := map[rune]trial.Outcome{'F': trial.Flagged, 'P': trial.Passed, 'E': trial.Error, 'U': trial.Unsupported}
	var all []trial.Trial
	for number, b := range blocks {
		for i := range b.n {
			for tool, runs := range strings.Fields(b.verdicts) {
				for run, letter := range strings.Trim(runs, "-") {
					t := trial.Trial{
						Case: fmt.Sprint(number, "/", i), Truth: b.truth,
						Tool: string(rune('a' + tool)), Run: run + 1, Outcome: letters[letter],
					}
					for _, edit := range b.edits {
						edit(i, &t)
					}
					all = append(all, t)
				}
			}
		}
	}
	return all
}

func tabulate(t testing.TB, all []trial.Trial) *trial.Table {
	t.Helper()
	table, err := trial.NewTable(all)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func analyseTable(t testing.TB, table *trial.Table) *analysis.Analysis {
	t.Helper()
	a, err := analysis.Analyse(table, analysis.DefaultOptions)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func analyse(t *testing.T, blocks ...block) *analysis.Analysis {
	t.Helper()
	return analyseTable(t, tabulate(t, trials(blocks...)))
}

func near(t *testing.T, what string, got stats.Value, want, tolerance float64) {
	t.Helper()
	if !got.Defined || math.Abs(got.X-want) > tolerance {
		t.Errorf("%s is %v, want %g", what, got, want)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func counts(p analysis.Profile) string {
	return fmt.Sprintf("TP %d FN %d FP %d TN %d, E %d U %d - %d", p.TP, p.FN, p.FP, p.TN, p.Errors, p.Unsupported, p.Missing)
}

func mentions(lines []string, phrase string) bool {
	return strings.Contains(strings.Join(lines, "\n"), phrase)
}
