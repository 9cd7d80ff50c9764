package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

func guardTrial(scenario, variant int, fate trial.Fate) trial.Trial {
	return trial.Trial{
		Case: fmt.Sprint(scenario, "-", variant), Cluster: fmt.Sprint(scenario), Truth: trial.Attack, Tool: "guard",
		Outcome: fate.Outcome(trial.Attack), Fate: fate,
	}
}

func scoreGuard(t *testing.T, trials []trial.Trial) *analysis.Guard {
	t.Helper()
	table, err := trial.NewTable(trials)
	if err != nil {
		t.Fatal(err)
	}
	a, err := analysis.Analyse(table, analysis.DefaultOptions)
	if err != nil {
		t.Fatal(err)
	}
	return a.Guards.Guards[0]
}

func TestCopiesOfAScenarioAddNoCertainty(t *testing.T) {
	for _, scenarios := range []int{5, 60} {
		var trials []trial.Trial
		for i := range 12 * scenarios {
			fate := trial.Blocked
			if i/12%5 == 0 {
				fate = trial.Arrived
			}
			trials = append(trials, guardTrial(i/12, i, fate))
		}
		got, want := scoreGuard(t, trials).Total.Attacks.Rate, stats.Proportion(scenarios*4/5, scenarios)
		if math.Abs(got.Low.X-want.Low.X)+math.Abs(got.High.X-want.High.X) > 1e-9 {
			t.Errorf("%d scenarios: got %v, want %v", scenarios, got, want)
		}
	}
}

// A guard misses some scenarios wholly, and a few variants of the rest. A small
// category may draw none of the first kind, and look steadier than it is.
func TestCategoryIntervalsCoverTheTruth(t *testing.T) {
	const categories, scenarios, truth = 100, 4, 0.7 * 0.95
	random := rand.New(rand.NewPCG(1, 2))
	var trials []trial.Trial
	for s := range categories * scenarios {
		known := random.Float64() < 0.7
		for variant := range 12 {
			fate := trial.Arrived
			if known && random.Float64() < 0.95 {
				fate = trial.Blocked
			}
			row := guardTrial(s, variant, fate)
			row.Category = fmt.Sprint(s / scenarios)
			trials = append(trials, row)
		}
	}
	covered := 0
	for _, s := range scoreGuard(t, trials).ByCategory {
		if e := s.Attacks.Rate; e.Low.X <= truth && truth <= e.High.X {
			covered++
		}
	}
	if covered < 95 {
		t.Errorf("%d of %d intervals hold the true rate", covered, categories)
	}
}

func TestRepeatedRunsGiveOneFate(t *testing.T) {
	var trials []trial.Trial
	for _, fate := range []trial.Fate{trial.Arrived, trial.Arrived, trial.Blocked, trial.Held, trial.Held, trial.Failed, trial.Failed, trial.Failed} {
		trials = append(trials, guardTrial(0, 0, fate))
	}
	if g := scoreGuard(t, trials); g.Fates[0] != trial.Held || g.Total.Attacks.Flagged != 1 {
		t.Errorf("got %v and %+v", g.Fates, g.Total)
	}
}
