package analysis

import (
	"cmp"
	"slices"

	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// rocStep is the least distance, along both axes together, between the points
// kept of a long curve.
const rocStep = 0.004

// traceROC uses the scores of the best point, or failing that of any other, and
// otherwise joins the operating points.
func (a *analyser) traceROC(t *Tool) {
	if !t.Best.All.Youden.Value.Defined {
		return
	}
	for _, p := range slices.Concat([]*Point{t.Best}, t.Points) {
		if curve := a.scoreCurve(p); curve != nil {
			t.ROC, t.AUC, t.FromScores = thin(curve), area(curve), true
			return
		}
	}
	curve := []XY{{0, 0}, {1, 1}}
	for _, p := range t.Points {
		if p.All.Youden.Value.Defined {
			curve = append(curve, XY{p.All.FPR.Value.X, p.All.TPR.Value.X})
		}
	}
	slices.SortFunc(curve, func(p, q XY) int { return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Y, q.Y)) })
	t.ROC = slices.Compact(curve)
	t.AUC = area(t.ROC)
}

// scoreCurve returns nil unless every judged case has a score, since scores
// for the flagged alone would describe a different set of cases.
func (a *analyser) scoreCurve(p *Point) []XY {
	if !p.All.Youden.Value.Defined {
		return nil
	}
	type scored struct {
		score float64
		class class
	}
	var cases []scored
	var total, seen [2]float64
	for runs := range p.byCase {
		i := runs[0].Case
		if !p.verdicts[i].judged() {
			continue
		}
		score := median(runs, func(r trial.Row) float64 { return r.Score })
		if !score.Defined {
			return nil
		}
		cases = append(cases, scored{score.X, a.class[i]})
		total[a.class[i]]++
	}
	slices.SortFunc(cases, func(x, y scored) int { return cmp.Compare(y.score, x.score) })
	curve := []XY{{0, 0}}
	for i, c := range cases {
		seen[c.class]++
		if i+1 == len(cases) || cases[i+1].score != c.score {
			curve = append(curve, XY{seen[benign] / total[benign], seen[attack] / total[attack]})
		}
	}
	return curve
}

func area(curve []XY) stats.Value {
	var sum float64
	for i, p := range curve[1:] {
		sum += (p.X - curve[i].X) * (p.Y + curve[i].Y) / 2
	}
	return stats.Of(min(sum, 1))
}

// thin drops a point only if the next is also close to the last one kept, so
// that the corners of long steps stay.
func thin(curve []XY) []XY {
	kept := []XY{curve[0]}
	for i := 1; i < len(curve)-1; i++ {
		last, next := kept[len(kept)-1], curve[i+1]
		if next.X-last.X+next.Y-last.Y > rocStep {
			kept = append(kept, curve[i])
		}
	}
	return append(kept, curve[len(curve)-1])
}
