package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/bench/stats"
)

// The criteria are the same for every table. Refuting a claim takes evidence
// that the effect is small, not just a failure to find it.
const (
	sameWithin     = 0.10 // a gap in a rate that is too small to matter
	harmlessRatio  = 1.25 // of a clustered interval's width to a plain one's
	harmfulRatio   = 1.5
	enoughClusters = 20
)

const (
	needsTwoTools = "It takes two tools that judged cases to tell."
	tooFewOrigins = "The clusters are too few or too unequal to resample well, so the clustered intervals may be too narrow."
)

func decide(supported, refuted bool) Status {
	switch {
	case supported:
		return Supported
	case refuted:
		return Refuted
	}
	return Undecided
}

func (h Hypothesis) undecided(why string) Hypothesis {
	h.Status, h.Evidence = Undecided, []string{why}
	return h
}

// comparablePairs returns the pairs in which each tool judged something.
func (a *analyser) comparablePairs() []Pair {
	return slices.DeleteFunc(slices.Clone(a.Pairs), func(p Pair) bool { return p.A.All.Judged() == 0 || p.B.All.Judged() == 0 })
}

func (a *analyser) toolsDiffer() Hypothesis {
	h := Hypothesis{
		Claim: "The tools differ.",
		Criterion: fmt.Sprintf("Supported if two tools differ significantly in detection or false alarm rate on the cases that both judged, "+
			"allowing for clusters and with Bonferroni's correction. Refuted if none do and every such gap's interval lies within ±%.2f.", sameWithin),
	}
	type comparison struct {
		pair *Pair
		rate Metric
		gap  *stats.Gap
	}
	var all []comparison
	pairs := a.comparablePairs()
	for i := range pairs {
		p := &pairs[i]
		if a.Attacks > 0 {
			all = append(all, comparison{p, DetectionRate, &p.gap.Attacks})
		}
		if a.Benign > 0 {
			all = append(all, comparison{p, FalseAlarmRate, &p.gap.Benign})
		}
	}
	if len(all) == 0 {
		return h.undecided(needsTwoTools)
	}
	alpha := bonferroni(len(all))
	var differ, open, alike []string
	for _, c := range all {
		e := c.gap.Estimate(alpha)
		subject := fmt.Sprintf("The %s of %s less that of %s is ", c.rate, c.pair.A.Tool, c.pair.B.Tool)
		switch {
		case !e.Value.Defined:
			open = append(open, subject+"undefined: they judged none of those cases in common.")
		case c.gap.Leader(alpha) != 0:
			differ = append(differ, subject+signed(e)+", which is significant.")
		case max(-e.Low.X, e.High.X) < sameWithin:
			alike = append(alike, subject+signed(e)+", which is small.")
		default:
			open = append(open, subject+signed(e)+", which settles nothing.")
		}
	}
	h.Status = decide(len(differ) > 0, len(open) == 0)
	summary := fmt.Sprintf("Of %s, each at level %.2g: %d significant, %d shown to be small, %d open.",
		phrase.Count(len(all), "comparison"), alpha, len(differ), len(alike), len(open))
	h.Evidence = append([]string{summary}, abridge(slices.Concat(differ, open, alike))...)
	return h
}

func (a *analyser) clusteringIsHarmless() Hypothesis {
	h := Hypothesis{
		Claim: "Clustering does not distort the estimates.",
		Criterion: fmt.Sprintf("Supported if there are at least %d clusters, allowing for unequal sizes, and no tool's clustered bootstrap interval is over %g times "+
			"as wide as its plain one. Refuted if one is over %g times as wide.", enoughClusters, harmlessRatio, harmfulRatio),
	}
	if !a.clustered() {
		return h.undecided("The table puts no two cases in one cluster, so it cannot show whether cases from one origin go together.")
	}
	tools := a.toolsWhere(func(t *Tool) bool {
		p := t.Best.All
		return t.Plain.Value.Defined && (min(p.TP, p.FN) > 0 || min(p.FP, p.TN) > 0)
	})
	if len(tools) == 0 {
		return h.undecided("No tool's verdicts vary within a class, so resampling shows nothing.")
	}
	ratio := func(t *Tool) float64 { return t.Clustered.Width().X / t.Plain.Width().X }
	slices.SortStableFunc(tools, func(x, y *Tool) int { return cmp.Compare(ratio(y), ratio(x)) })
	widest := ratio(tools[0])
	h.Status = decide(widest <= harmlessRatio && !a.fewOrigins(), widest > harmfulRatio)
	var lines []string
	for _, t := range tools {
		lines = append(lines, fmt.Sprintf("For %s the clustered interval is %.2f times as wide as the plain one (%.3f against %.3f).",
			t.Name, ratio(t), t.Clustered.Width().X, t.Plain.Width().X))
	}
	summary := fmt.Sprintf("The %d cases fall in %s.", len(a.Table.Cases), phrase.Count(a.Clusters, "cluster"))
	if a.fewOrigins() {
		summary += " " + tooFewOrigins
	}
	h.Evidence = append([]string{summary}, abridge(lines)...)
	return h
}
