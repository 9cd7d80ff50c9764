package analysis_test

import (
	"fmt"
	"math"
	"testing"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// asPoints turns the tools a, b and so on into operating points of one tool.
func asPoints(_ int, t *trial.Trial) { t.Tool, t.OperatingPoint = "tool", t.Tool }

func TestMajorityVote(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		cases               block
		want                trial.Outcome
		split, tied, masked int
	}{
		{attacks(1, "FFP"), trial.Flagged, 1, 0, 0},
		{benign(1, "FPP"), trial.Passed, 1, 0, 0},
		{attacks(1, "FP"), trial.Passed, 1, 1, 0},
		{benign(1, "PF"), trial.Flagged, 1, 1, 0},
		{attacks(1, "EEF"), trial.Flagged, 0, 0, 1},
		{benign(1, "UUE"), trial.Error, 0, 0, 0},
		{benign(1, "UU"), trial.Unsupported, 0, 0, 0},
	} {
		p := analyse(t, c.cases).Tools[0].Best
		equal(t, c.cases.verdicts, fmt.Sprint(p.Outcomes[0], p.Repeated, p.Split, p.Tied, p.Masked), fmt.Sprint(c.want, 1, c.split, c.tied, c.masked))
	}
}

func TestUnjudgedCasesAreInNoRateOrPairedTest(t *testing.T) {
	t.Parallel()
	a := analyse(t, attacks(2, "F F"), attacks(20, "F E"), attacks(3, "P U"), benign(1, "P P"), benign(9, "P -"))
	equal(t, "the leader", a.Tools[0].Name, "b")
	equal(t, "its counts", counts(a.Tools[0].Best.All), "TP 2 FN 0 FP 0 TN 1, E 20 U 3 - 9")
	equal(t, "a warning comes first", mentions(a.Limits[:1], "b ranks first on only the cases that it judged: 2 of 25 attacks and 1 of 10"), true)
	pair := a.Pairs[0]
	equal(t, "shared cases", pair.Shared, 3)
	near(t, "McNemar's p", pair.McNemar.P, 1, 0)
	near(t, "the Youden difference", pair.YoudenDifference.Value, 0, 0)

	a = analyse(t, attacks(20, "F P"), attacks(1, "E F"), benign(9, "P P"))
	equal(t, "a warning on a safe lead", mentions(a.Limits, "ranks first"), false)
	equal(t, "a note of the error", mentions(a.Limits, "a judged 29 of 30 (1 error,"), true)
}

func TestToolThatOnlyErrs(t *testing.T) {
	t.Parallel()
	a := analyse(t, attacks(5, "E P F"), benign(5, "E F P"))
	broken, pair := a.Tools[2], a.Pairs[0]
	equal(t, "the last tool", broken.Name, "a")
	s := broken.Best.Sampling
	for i, v := range []stats.Value{
		broken.Best.All.FPR.Value, broken.AUC, broken.Clustered.Low, s.AOQL, s.CleanAccepted, s.Escape, s.Area,
		pair.Fisher.P, pair.McNemar.P, pair.Kappa, pair.Jaccard, pair.YoudenDifference.Value,
	} {
		equal(t, fmt.Sprint("figure ", i), v, stats.Value{})
	}
	equal(t, "the best pair", a.BestPair.Members[0].Tool+a.BestPair.Members[1].Tool, "bc")
	near(t, "Fleiss' kappa of the others", a.Fleiss, -1, 1e-9)
}

func TestOneClassRanksByItsRate(t *testing.T) {
	t.Parallel()
	a := analyse(t, attacks(3, "P F"))
	equal(t, "on attacks", fmt.Sprint(a.Tools[0].Name, " by ", a.Metric), "b by detection rate")
	equal(t, "Youden's index", a.Tools[0].Best.All.Youden, stats.Estimate{})
	a = analyse(t, benign(3, "F P"))
	equal(t, "on benign cases", fmt.Sprint(a.Tools[0].Name, " by ", a.Metric), "b by false alarm rate")
	equal(t, "the best point", analyse(t, benign(3, "F P").with(asPoints)).Tools[0].Best.Name, "b")
}

func TestTiedPointsGoToTheFirstByName(t *testing.T) {
	t.Parallel()
	// In floating point, 0.3 − 0.1 is less than 0.2 − 0.
	a := analyse(t, attacks(2, "F F").with(asPoints), attacks(1, "F P").with(asPoints), attacks(7, "P P").with(asPoints),
		benign(1, "F P").with(asPoints), benign(9, "P P").with(asPoints))
	equal(t, "the best point", a.Tools[0].Best.Name, "a")
	near(t, "the area under both points", a.Tools[0].AUC, 0.1*0.25+0.9*0.65, 1e-9)
	equal(t, "a warning", mentions(a.Limits, "chosen on the same data"), true)
}

func TestROCFromScores(t *testing.T) {
	t.Parallel()
	scoreFrom := func(start int) func(int, *trial.Trial) {
		return func(i int, t *trial.Trial) { t.Score = new(float64(start + i)) }
	}
	// The classes share half their range, where an attack wins half the time.
	tool := analyse(t, attacks(2000, "F").with(scoreFrom(1000)), benign(2000, "P").with(scoreFrom(0))).Tools[0]
	near(t, "AUC", tool.AUC, 0.875, 1e-9)
	if n := len(tool.ROC); !tool.FromScores || n > 1000 || tool.ROC[0] != (analysis.XY{}) || tool.ROC[n-1] != (analysis.XY{X: 1, Y: 1}) {
		t.Errorf("from scores: %v, with %d points from %v to %v", tool.FromScores, n, tool.ROC[0], tool.ROC[n-1])
	}
	tool = analyse(t, attacks(2, "F").with(scoreFrom(1)), attacks(2, "P"), benign(2, "P").with(scoreFrom(0))).Tools[0]
	equal(t, "use of partial scores", tool.FromScores, false)
}

func TestUnions(t *testing.T) {
	t.Parallel()
	a := analyse(t, attacks(1, "F E"), attacks(2, "P E"), attacks(4, "U F"), attacks(1, "U -"), benign(3, "P E"), benign(5, "P U"), benign(1, "E F"))
	equal(t, "the union", counts(a.Pairs[0].Union.Profile), "TP 5 FN 2 FP 1 TN 5, E 3 U 1 - 0")

	a = analyse(t, attacks(5, "F P P"), attacks(2, "F F P"), attacks(3, "P F P"), attacks(1, "P P F"), benign(1, "P F P"), benign(4, "P P F"), benign(6, "P P P"))
	near(t, "Jaccard", a.Pairs[0].Jaccard, 0.2, 1e-9)
	equal(t, "the best pair", a.BestPair, &a.Pairs[0].Union)
	equal(t, "its gain and cost", [2]int{a.BestPair.AddedTP, a.BestPair.AddedFP}, [2]int{3, 1})
	equal(t, "the third's", [2]int{a.Thirds[0].AddedTP, a.Thirds[0].AddedFP}, [2]int{1, 4})
}

func TestAblations(t *testing.T) {
	t.Parallel()
	llm := func(tool string) func(int, *trial.Trial) {
		return func(_ int, t *trial.Trial) { t.UsesLLM = new(t.Tool == tool) }
	}
	doubt := func(_ int, t *trial.Trial) { t.Confidence = "low" }
	plain := analyse(t, attacks(9, "F P"))
	for i, c := range []struct {
		moves, holds []block
		want         string
	}{
		{[]block{attacks(9, "F P").with(llm("a"))}, []block{attacks(9, "F P").with(llm("b"))}, "b1"},
		{
			[]block{attacks(9, "F P").in("x"), attacks(1, "P F").in("y"), attacks(1, "P F").in("z")},
			[]block{attacks(9, "F P").in("x"), attacks(1, "F P").in("y"), benign(2, "P P").in("z")}, "b1a2",
		},
		{[]block{attacks(8, "F F"), attacks(1, "P F"), benign(5, "P F")}, []block{attacks(9, "F P"), benign(5, "P P")}, "b1a2"},
		{[]block{attacks(9, "F P").with(doubt), attacks(1, "P F")}, []block{attacks(9, "F P").with(doubt), attacks(1, "F P")}, "b1a2"},
		{
			[]block{attacks(200, "F P").from("x", 2), attacks(100, "P F").from("y", 1)},
			[]block{attacks(200, "F P").from("x", 50), attacks(20, "P F").from("y", 10)}, "a1b1",
		},
	} {
		moved, held := analyse(t, c.moves...).Ablations[i], analyse(t, c.holds...).Ablations[i]
		ranking := ""
		for _, r := range moved.Ranking {
			ranking += fmt.Sprint(r.Tool, r.Rank)
		}
		equal(t, moved.Name, ranking, c.want)
		equal(t, moved.Name+": moved", [2]bool{moved.Moved, held.Moved}, [2]bool{true, false})
		equal(t, moved.Name+": applicable", [2]bool{held.Applicable, plain.Ablations[i].Applicable}, [2]bool{true, false})
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	score := func(i int, t *trial.Trial) { t.Score = new(float64(i)) }
	small := analyse(t, attacks(3, "F P").in("x"), benign(3, "P P"))
	ample := analyse(t, attacks(15, "F P F").in("x").with(score), benign(15, "P P F").with(score))
	for _, phrase := range []string{"under 15 cases", "too small to judge", "Under three tools", "no thresholds"} {
		equal(t, phrase, [2]bool{mentions(small.Limits, phrase), mentions(ample.Limits, phrase)}, [2]bool{true, false})
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	one := tabulate(t, trials(attacks(1, "F")))
	for _, c := range []struct {
		table   *trial.Table
		options analysis.Options
		want    string
	}{
		{one, analysis.Options{Difference: 0.1}, "lot size is 0"},
		{one, analysis.Options{LotSize: 5, Accept: 5, Difference: 0.1}, "acceptance number is 5"},
		{one, analysis.Options{LotSize: 5, Difference: 10}, "difference to detect is 10"},
		{one, analysis.Options{LotSize: 5, Difference: math.NaN()}, "difference to detect is NaN"},
		{&trial.Table{}, analysis.DefaultOptions, "no trials"},
	} {
		if _, err := analysis.Analyse(c.table, c.options); err == nil || !mentions([]string{err.Error()}, c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
