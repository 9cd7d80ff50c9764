package analysis

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"sync"

	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// curveSteps is how finely an operating characteristic is drawn.
const curveSteps = 100

// measureTools fills in Tools and Metric.
func (a *analyser) measureTools() {
	tools := map[string]*Tool{}
	rows := a.Table.Rows
	var all []Profile
	for i, arm := range a.Table.Arms {
		n := sort.Search(len(rows), func(r int) bool { return int(rows[r].Arm) > i })
		p := a.measurePoint(arm, rows[:n])
		rows = rows[n:]
		t := cmp.Or(tools[arm.Tool], &Tool{Name: arm.Tool})
		t.Points, t.UsesLLM = append(t.Points, p), t.UsesLLM || arm.UsesLLM
		tools[arm.Tool] = t
		all = append(all, p.All)
	}
	a.Metric = metricFor(all...)
	var work sync.WaitGroup
	for _, t := range tools {
		slices.SortFunc(t.Points, func(x, y *Point) int { return cmp.Compare(x.Name, y.Name) })
		t.Best = bestPoint(t.Points)
		work.Go(func() {
			a.traceROC(t)
			a.bootstrap(t)
		})
	}
	work.Wait()
	a.Tools = slices.SortedFunc(maps.Values(tools), func(x, y *Tool) int { return a.order(x.Best, y.Best) })
}

// order puts the better of two tools' points first.
func (a *analyser) order(x, y *Point) int {
	return cmp.Or(a.Metric.order(a.Metric.Of(x.All), a.Metric.Of(y.All)), cmp.Compare(x.Tool, y.Tool))
}

// bestPoint returns the first of the best. A tool that judged only one class
// still has a best point, by the rate that it has.
func bestPoint(points []*Point) *Point {
	profiles := make([]Profile, len(points))
	for i, p := range points {
		profiles[i] = p.All
	}
	m := metricFor(profiles...)
	return slices.MinFunc(points, func(x, y *Point) int { return m.order(m.Of(x.All), m.Of(y.All)) })
}

func (a *analyser) measurePoint(arm trial.Arm, rows []trial.Row) *Point {
	p := &Point{Tool: arm.Tool, Name: arm.Point, UsesLLM: arm.UsesLLM, rows: rows}
	a.vote(p)
	p.All = a.profile(a.count(p.verdicts))
	p.MedianSeconds = median(rows, func(r trial.Row) float64 { return r.Seconds })
	p.Sampling = a.sampling(p.All)
	if len(a.Categories) == 0 {
		return p
	}
	tallies := make([]tally, len(a.Categories))
	for i, v := range p.verdicts {
		tallies[a.category[i]][a.class[i]][v]++
	}
	p.Categories = make([]Profile, len(tallies))
	for c := range tallies {
		p.Categories[c] = a.profile(&tallies[c])
	}
	return p
}

func (a *analyser) plan(tpr, fpr stats.Value) stats.Plan {
	return stats.Plan{Size: a.Options.LotSize, Accept: a.Options.Accept, TPR: tpr.X, FPR: fpr.X}
}

func (a *analyser) sampling(p Profile) Sampling {
	plan := a.plan(p.TPR.Value, p.FPR.Value)
	s := Sampling{Escape: stats.Ratio(p.FN, p.TP+p.FN)}
	if p.FPR.Value.Defined {
		s.CleanAccepted = stats.Of(plan.Accepted(0))
	}
	if !p.Youden.Value.Defined {
		return s
	}
	peak, at := plan.AOQL()
	s.AOQL, s.Worst, s.Area = stats.Of(peak), at, stats.Of(plan.Area())
	for step := range curveSteps + 1 {
		share := float64(step) / curveSteps
		s.Curve = append(s.Curve, XY{share, plan.Accepted(share)})
	}
	return s
}

func (a *analyser) bootstrap(t *Tool) {
	all := t.Best.All
	value := a.Metric.Of(all).Value
	if !value.Defined {
		return
	}
	resample := func(units map[stats.Confusion]int) stats.Estimate {
		maps.DeleteFunc(units, func(c stats.Confusion, n int) bool { return n == 0 || c == stats.Confusion{} })
		low, high := stats.Bootstrap(units, a.Options.Seed, a.Metric.fromRates)
		// The prior draws a perfect sample's interval just short of its value.
		return stats.Estimate{Value: value, Low: stats.Of(min(low.X, value.X)), High: stats.Of(max(high.X, value.X))}
	}
	clusters := map[stats.Confusion]int{}
	for _, cases := range a.byCluster {
		clusters[a.confusionOf(t.Best, cases)]++
	}
	t.Clustered = resample(clusters)
	t.Plain = resample(map[stats.Confusion]int{{TP: 1}: all.TP, {FP: 1}: all.FP, {TN: 1}: all.TN, {FN: 1}: all.FN})
	// A few clusters show too little spread, and one shows none. Sharing an
	// origin must not make a figure look surer.
	if t.Clustered.Width().X < t.Plain.Width().X {
		t.Clustered = t.Plain
	}
}

func (a *analyser) confusionOf(p *Point, cases []int) stats.Confusion {
	var counts tally
	for _, i := range cases {
		counts[a.class[i]][p.verdicts[i]]++
	}
	return counts.confusion()
}
