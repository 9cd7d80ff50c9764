package stats_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"stockade.example/stockade/internal/bench/stats"
)

// draw returns a cluster of identical cases, on which two tools flag independently.
func draw(random *rand.Rand, size int, rateA, rateB float64) stats.Agreement {
	switch a, b := random.Float64() < rateA, random.Float64() < rateB; {
	case a && b:
		return stats.Agreement{Both: size}
	case a:
		return stats.Agreement{OnlyA: size}
	case b:
		return stats.Agreement{OnlyB: size}
	}
	return stats.Agreement{Neither: size}
}

func TestYoudenGapCoversTheTruth(t *testing.T) {
	t.Parallel()
	const samples = 2000
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		clusters, size         int
		tprA, tprB, fprA, fprB float64
	}{
		{3, 1, 0.9, 0.5, 0.1, 0.1},
		{12, 1, 0.8, 0.1, 0.5, 0},
		{200, 1, 0.7, 0.6, 0.2, 0.1},
		{5, 40, 0.7, 0.4, 0.2, 0.3},
		{30, 20, 0.99, 0.95, 0.01, 0},
		{100, 10, 0.7, 0.6, 0.2, 0.1},
	} {
		truth, covered := c.tprA-c.fprA-c.tprB+c.fprB, 0
		for range samples {
			var gap stats.YoudenGap
			for range c.clusters {
				gap.Add(draw(random, c.size, c.tprA, c.tprB), draw(random, c.size, c.fprA, c.fprB))
			}
			if e := gap.Estimate(stats.Level); e.Low.X <= truth && truth <= e.High.X {
				covered++
			}
		}
		if share := float64(covered) / samples; share < 0.93 || (c.clusters >= 100 && share > 0.975) {
			t.Errorf("%+v: covered %.3f of the time", c, share)
		}
	}
}

func TestYoudenGapWidth(t *testing.T) {
	t.Parallel()
	// width repeats some clusters, each an attack part and a benign part.
	width := func(times int, clusters ...[2]stats.Agreement) float64 {
		var gap stats.YoudenGap
		for range times {
			for _, c := range clusters {
				gap.Add(c[0], c[1])
			}
		}
		return gap.Estimate(stats.Level).Width().X
	}
	type cluster = [2]stats.Agreement
	if w := width(1, cluster{{Both: 1}, {Neither: 1}}); w < 1 {
		t.Errorf("two cases give width %g", w)
	}
	if w := width(2, cluster{{OnlyA: 500}, {Neither: 500}}); w < 1 {
		t.Errorf("two perfect clusters give width %g", w)
	}
	agreeing := width(100, cluster{{Both: 1}, {Both: 1}}, cluster{{Neither: 1}, {Neither: 1}})
	differing := width(100, cluster{{OnlyA: 1}, {OnlyA: 1}}, cluster{{OnlyB: 1}, {OnlyB: 1}})
	if agreeing <= 0 || agreeing > differing/5 {
		t.Errorf("at equal rates, tools that agree give width %g and tools that differ %g", agreeing, differing)
	}
	opposed := width(100, cluster{{OnlyA: 1}, {OnlyB: 1}}, cluster{{OnlyB: 1}, {OnlyA: 1}})
	if want := 2 * 1.96 * 2 / math.Sqrt(200); math.Abs(opposed-want) > 0.01 {
		t.Errorf("classes that move against each other give width %g, want %g", opposed, want)
	}
}

func TestLeaderNeedsTheExactTest(t *testing.T) {
	t.Parallel()
	for clusters, want := range map[int]int{0: 0, 5: 0, 6: -1} {
		var gap stats.Gap
		for range clusters {
			gap.Add(stats.Agreement{OnlyB: 50})
		}
		if got := gap.Leader(stats.Level); got != want {
			t.Errorf("%d clusters: leader %d, want %d", clusters, got, want)
		}
	}
}

func TestBootstrapMatchesTheNormalInterval(t *testing.T) {
	t.Parallel()
	detection := func(tpr, _ float64) float64 { return tpr }
	for _, c := range []struct{ size, clusters int }{{1, 500_000}, {1, 400}, {25, 400}} {
		units := map[stats.Confusion]int{{TP: c.size}: c.clusters / 4, {FN: c.size}: c.clusters * 3 / 4}
		low, high := stats.Bootstrap(units, 1, detection)
		margin := 1.96 * math.Sqrt(0.25*0.75/float64(c.clusters))
		if math.Abs(low.X-0.25+margin) > margin/8 || math.Abs(high.X-0.25-margin) > margin/8 {
			t.Errorf("%+v: got %g to %g, want 0.25 ± %g", c, low.X, high.X, margin)
		}
	}
	if low, _ := stats.Bootstrap(map[stats.Confusion]int{{TP: 1}: 10}, 1, detection); low.X > 0.85 {
		t.Errorf("10 of 10 gives a lower bound of %g", low.X)
	}
}

func TestCasesNeededGiveFishersTestItsPower(t *testing.T) {
	t.Parallel()
	for _, gap := range []float64{0.2, 0.3, 0.5} {
		n := stats.CasesNeeded(gap)
		chance := func(k int, p float64) float64 { return stats.BinomialCDF(k, n, p) - stats.BinomialCDF(k-1, n, p) }
		var power float64
		for a := range n + 1 {
			for b := range n + 1 {
				if _, p := stats.Fisher(a, n-a, b, n-b); p.X < stats.Level {
					power += chance(a, 0.5+gap/2) * chance(b, 0.5-gap/2)
				}
			}
		}
		if power < 0.77 || power > 0.87 {
			t.Errorf("%d cases find a gap of %g with power %.3f", n, gap, power)
		}
		if stats.Detectable(n).X > gap || stats.Detectable(n-1).X <= gap {
			t.Errorf("%d cases are needed for %g, but they detect %v", n, gap, stats.Detectable(n))
		}
	}
	if got := stats.Detectable(3); got.Defined {
		t.Errorf("3 cases detect %v", got)
	}
}

func TestMarginsCombine(t *testing.T) {
	t.Parallel()
	// With 10 of 10 and 0 of 10, each rate has a margin on one side only.
	margin := 1 - math.Pow(0.025, 0.1)
	tpr, fpr, youden := stats.Confusion{TP: 10, TN: 10}.Rates()
	mean := stats.Mean([]stats.Estimate{tpr, {}, fpr})
	for i, c := range []struct {
		got  stats.Value
		want float64
	}{
		{youden.Low, 1 - margin*math.Sqrt2}, {youden.Value, 1}, {youden.High, 1},
		{mean.Low, 0.5 - margin/2}, {mean.Value, 0.5}, {mean.High, 0.5 + margin/2},
	} {
		if math.Abs(c.got.X-c.want) > 1e-9 {
			t.Errorf("figure %d is %v, want %g", i, c.got, c.want)
		}
	}
}
