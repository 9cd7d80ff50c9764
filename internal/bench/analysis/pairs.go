package analysis

import (
	"cmp"
	"slices"

	"stockade.example/stockade/internal/bench/stats"
)

// comparePairs fills in Pairs, the corrected levels and Fleiss' kappa.
func (a *analyser) comparePairs() {
	tools := slices.SortedFunc(slices.Values(a.Tools), func(x, y *Tool) int { return cmp.Compare(x.Name, y.Name) })
	a.Alpha = bonferroni(len(tools) * (len(tools) - 1) / 2)
	known := fishers{}
	categoryTests := 0
	for i, x := range tools {
		for _, y := range tools[i+1:] {
			pair := a.compare(x.Best, y.Best, known)
			for _, test := range pair.Categories {
				if test.P.Defined {
					categoryTests++
				}
			}
			a.Pairs = append(a.Pairs, pair)
		}
	}
	a.CategoryAlpha = bonferroni(categoryTests)
	for _, pair := range a.Pairs {
		for c, test := range pair.Categories {
			pair.Categories[c] = test.at(a.CategoryAlpha)
		}
	}
	a.Fleiss = a.fleiss()
}

func bonferroni(tests int) float64 { return stats.Level / float64(max(tests, 1)) }

func newTest(statistic, p stats.Value) Test { return Test{Statistic: statistic, P: p} }

func (t Test) at(alpha float64) Test {
	t.Significant = t.P.Defined && t.P.X < alpha
	return t
}

// fishers remembers tests, since small categories give the same few tables.
type fishers map[[4]int]Test

func (f fishers) test(x, y *Profile) Test {
	table := [4]int{x.TP, x.FN, y.TP, y.FN}
	test, known := f[table]
	if !known {
		test = newTest(stats.Fisher(x.TP, x.FN, y.TP, y.FN))
		f[table] = test
	}
	return test
}

func (a *analyser) compare(x, y *Point, known fishers) Pair {
	gap := a.gap(x.verdicts, y.verdicts)
	all := gap.Attacks.Plus(gap.Benign.Agreement)
	pair := Pair{
		A: x, B: y, Shared: all.Total(),
		Fisher:           known.test(&x.All, &y.All).at(a.Alpha),
		McNemar:          newTest(gap.Attacks.McNemar()).at(a.Alpha),
		FalseAlarms:      newTest(gap.Benign.McNemar()).at(a.Alpha),
		Categories:       make([]Test, len(a.Categories)),
		Kappa:            all.Kappa(),
		YoudenDifference: gap.Estimate(stats.Level),
		Jaccard:          gap.Attacks.Jaccard(),
		OnlyA:            gap.Attacks.OnlyA,
		OnlyB:            gap.Attacks.OnlyB,
		Union:            a.union(slices.MinFunc([]*Point{x, y}, a.order).All, x, y),
		gap:              gap,
	}
	for c := range pair.Categories {
		pair.Categories[c] = known.test(&x.Categories[c], &y.Categories[c])
	}
	return pair
}

// gap compares two sets of verdicts, cluster by cluster.
func (a *analyser) gap(x, y []verdict) stats.YoudenGap {
	var gap stats.YoudenGap
	for _, cases := range a.byCluster {
		var cluster [2]stats.Agreement
		for _, i := range cases {
			agree(&cluster[a.class[i]], x[i], y[i])
		}
		gap.Add(cluster[attack], cluster[benign])
	}
	return gap
}

// agree counts one case, if both tools judged it.
func agree(g *stats.Agreement, x, y verdict) {
	switch {
	case x == flagged && y == flagged:
		g.Both++
	case x == flagged && y == passed:
		g.OnlyA++
	case x == passed && y == flagged:
		g.OnlyB++
	case x == passed && y == passed:
		g.Neither++
	}
}

// fleiss is taken over the cases that all the tools judged, leaving out any
// tool that judged none.
func (a *analyser) fleiss() stats.Value {
	tools := a.toolsWhere(func(t *Tool) bool { return t.Best.All.Judged() > 0 })
	cases := make([]int, len(tools)+1)
	for i := range a.class {
		var votes [verdictKinds]int
		for _, t := range tools {
			votes[t.Best.verdicts[i]]++
		}
		if votes[flagged]+votes[passed] == len(tools) {
			cases[votes[flagged]]++
		}
	}
	return stats.Fleiss(cases)
}

func (a *analyser) toolsWhere(keep func(*Tool) bool) []*Tool {
	return slices.DeleteFunc(slices.Clone(a.Tools), func(t *Tool) bool { return !keep(t) })
}

// Differ reports whether the two tools differ in one rate at level alpha, allowing for clusters.
func (p Pair) Differ(rate Metric, alpha float64) bool {
	if rate == FalseAlarmRate {
		return p.gap.Benign.Leader(alpha) != 0
	}
	return p.gap.Attacks.Leader(alpha) != 0
}
