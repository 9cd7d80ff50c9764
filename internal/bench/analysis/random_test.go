package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/trial"
)

type shape struct{ tools, points, runs, cases, categories, clusters int }

func (s shape) trials(random *rand.Rand, outcomes []trial.Outcome) []trial.Trial {
	var all []trial.Trial
	for i := range s.cases {
		t := trial.Trial{
			Case:       fmt.Sprint("case", i),
			Cluster:    fmt.Sprint("origin", random.IntN(s.clusters)),
			Category:   fmt.Sprint("kind", random.IntN(s.categories)),
			Truth:      []trial.Truth{trial.Attack, trial.Benign}[random.IntN(2)],
			Confidence: []string{"high", "low"}[random.IntN(2)],
		}
		for arm := range s.tools * s.points {
			t.Tool, t.OperatingPoint = fmt.Sprint("tool", arm/s.points), fmt.Sprint("point", arm%s.points)
			t.UsesLLM = new(arm < s.points)
			for run := range s.runs {
				t.Run, t.Outcome = run+1, outcomes[random.IntN(len(outcomes))]
				t.Score, t.Seconds = new(random.Float64()), new(random.Float64())
				all = append(all, t)
			}
		}
	}
	return all
}

// dump writes every exported figure and sentence, but not the lists that follow
// the table's own order.
func dump(w *strings.Builder, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			dump(w, v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			dump(w, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Type().Field(i); f.IsExported() && f.Name != "Table" && f.Name != "Outcomes" {
				dump(w, v.Field(i))
			}
		}
	default:
		fmt.Fprintln(w, v)
	}
}

func TestRandomTablesGiveNoNaNAndIgnoreRowOrder(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	broken := regexp.MustCompile(`.*(NaN|-Inf|%!).*`)
	kinds := []trial.Outcome{trial.Error, trial.Flagged, trial.Passed, trial.Unsupported}
	upTo := func(n int) int { return 1 + random.IntN(n) }
	for range 100 {
		s := shape{upTo(3), upTo(2), upTo(3), upTo(upTo(40)), upTo(3), upTo(20)}
		first := random.IntN(3)
		all := s.trials(random, kinds[first:first+upTo(len(kinds)-first)])
		all = append(slices.DeleteFunc(slices.Clone(all[1:]), func(trial.Trial) bool { return random.IntN(10) == 0 }), all[0])
		var results [2]strings.Builder
		for i := range results {
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			dump(&results[i], reflect.ValueOf(analyseTable(t, tabulate(t, all))))
		}
		if results[0].String() != results[1].String() {
			t.Fatalf("%+v: the result depends on the order of rows", s)
		}
		if line := broken.FindString(results[0].String()); line != "" {
			t.Fatalf("%+v: %s", s, line)
		}
	}
}

func TestSeedDrivesTheBootstrap(t *testing.T) {
	t.Parallel()
	a := analyse(t, attacks(9, "F"), attacks(9, "P"))
	options := a.Options
	options.Seed++
	b, err := analysis.Analyse(a.Table, options)
	if err != nil {
		t.Fatal(err)
	}
	if a.Tools[0].Clustered == b.Tools[0].Clustered {
		t.Error("another seed gave the same interval")
	}
}

func BenchmarkMillionTrials(b *testing.B) {
	for name, s := range map[string]shape{
		"2 tools":         {2, 1, 1, 500_000, 10, 20_000},
		"20 tools":        {20, 5, 1, 10_000, 20, 1000},
		"50 tools":        {50, 1, 1, 20_000, 3000, 2000},
		"5 repeated runs": {4, 1, 5, 50_000, 10, 1_000_000},
	} {
		b.Run(name, func(b *testing.B) {
			table := tabulate(b, s.trials(rand.New(rand.NewPCG(5, 6)), []trial.Outcome{trial.Flagged, trial.Passed}))
			b.ReportAllocs()
			for b.Loop() {
				analyseTable(b, table)
			}
		})
	}
}
