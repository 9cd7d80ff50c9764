package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"stockade.example/stockade/internal/bench/stats"
)

const (
	usableAcceptance = 0.5  // the Pa(0) below which a low AOQL comes of rejecting everything
	worthwhileGain   = 0.05 // in Youden's index
)

func (a *analyser) secondToolHelps() Hypothesis {
	h := Hypothesis{
		Claim: "AOQL differs twofold between tools, and a second tool helps.",
		Criterion: fmt.Sprintf("Supported if a tool with Pa(0) of at least %g has at most half another's AOQL across the intervals of their rates, "+
			"and the best pair's Youden index is significantly above the best tool's. Refuted if the intervals rule out a twofold ratio, "+
			"or show that the pair gains less than %.2f.", usableAcceptance, worthwhileGain),
	}
	tools := a.toolsWhere(func(t *Tool) bool { return t.Best.Sampling.AOQL.Defined })
	if len(tools) < 2 || a.BestPair == nil {
		return h.undecided("It takes two tools that judged both attacks and benign cases to tell.")
	}
	ratio, ratioEvidence := a.twofold(tools)
	gain, gainEvidence := a.pairGain()
	h.Status = decide(ratio == Supported && gain == Supported, ratio == Refuted || gain == Refuted)
	h.Evidence = slices.Concat(ratioEvidence, gainEvidence)
	return h
}

// twofold judges the claim that one tool has half another's AOQL.
func (a *analyser) twofold(tools []*Tool) (Status, []string) {
	slices.SortStableFunc(tools, func(x, y *Tool) int { return cmp.Compare(x.Best.Sampling.AOQL.X, y.Best.Sampling.AOQL.X) })
	low, high := make([]float64, len(tools)), make([]float64, len(tools))
	usable := func(t *Tool) bool { return t.Best.Sampling.CleanAccepted.X >= usableAcceptance }
	var lines []string
	for i, t := range tools {
		// AOQL falls as either rate rises, so the rates' bounds give its own.
		tpr, fpr := a.clusteredRates(t.Best)
		low[i], _ = a.plan(tpr.High, fpr.High).AOQL()
		high[i], _ = a.plan(tpr.Low, fpr.Low).AOQL()
		s := t.Best.Sampling
		line := fmt.Sprintf("The AOQL of %s is %.3g (%.3g to %.3g), with Pa(0) %.3f", t.Name, s.AOQL.X, low[i], high[i], s.CleanAccepted.X)
		if !usable(t) {
			line += ": it rejects most clean lots, so a low AOQL is no merit"
		}
		lines = append(lines, line+".")
	}
	var shown, possible bool
	for i, better := range tools {
		for j := range tools {
			if i != j {
				shown = shown || (usable(better) && low[j] >= 2*high[i])
				possible = possible || high[j] >= 2*low[i]
			}
		}
	}
	status := decide(shown, !possible)
	return status, append([]string{fmt.Sprintf("A twofold difference in AOQL is %s.", status)}, abridge(lines)...)
}

// clusteredRates returns a point's rates, with intervals that allow for clusters.
func (a *analyser) clusteredRates(p *Point) (tpr, fpr stats.Estimate) {
	var hits, alarms stats.ClusteredRate
	for _, cases := range a.byCluster {
		c := a.confusionOf(p, cases)
		hits.Add(c.TP, c.FN)
		alarms.Add(c.FP, c.TN)
	}
	return hits.Estimate(), alarms.Estimate()
}

// pairGain judges the claim that the best pair beats the best tool. The level
// is corrected because the pair was picked from among them all.
func (a *analyser) pairGain() (Status, []string) {
	best, two := a.Tools[0], a.BestPair.Members
	gap := a.gap(a.unite(two), best.Best.verdicts)
	e := gap.Estimate(a.Alpha)
	if !e.Value.Defined {
		return Undecided, []string{"The best pair and the best tool judged too few cases in common to be compared."}
	}
	exact := gap.Attacks.Leader(a.Alpha) > 0 || gap.Benign.Leader(a.Alpha) < 0
	status := decide(e.Low.X > 0 && exact, e.High.X < worthwhileGain)
	return status, []string{
		fmt.Sprintf("That a second tool helps is %s.", status),
		fmt.Sprintf("Against %s alone, %s and %s together change detections by %+d, false alarms by %+d and Youden's index by %s.",
			best.Name, two[0].Tool, two[1].Tool, gap.Attacks.OnlyA-gap.Attacks.OnlyB, gap.Benign.OnlyA-gap.Benign.OnlyB, signed(e)),
	}
}
