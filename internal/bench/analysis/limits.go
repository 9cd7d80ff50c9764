package analysis

import (
	"fmt"
	"slices"

	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/bench/stats"
)

// coverageLimits come first, since they can overturn the ranking.
func (a *analyser) coverageLimits() []string {
	var limits, partial []string
	cases := len(a.Table.Cases)
	for i, t := range a.Tools {
		p := t.Best.All
		if p.Judged() == cases {
			continue
		}
		partial = append(partial, fmt.Sprintf("%s judged %d of %d (%s, %d unsupported, %d missing)",
			t.Name, p.Judged(), cases, phrase.Count(p.Errors, "error"), p.Unsupported, p.Missing))
		if i == 0 && a.leadRestsOnGaps() {
			limits = append(limits, fmt.Sprintf("%s ranks first on only the cases that it judged: %d of %s and %d of %s. Its place may not hold on the rest.",
				t.Name, p.TP+p.FN, phrase.Count(a.Attacks, "attack"), p.FP+p.TN, phrase.Count(a.Benign, "benign case")))
		}
	}
	if len(partial) > 0 {
		limits = append(limits, fmt.Sprintf("Not every tool judged every case: %s. The others are in no rate, and paired tests use only the cases that both tools judged.", list(partial)))
	}
	if unranked := a.toolsWhere(func(t *Tool) bool { return !a.Metric.Of(t.Best.All).Value.Defined }); len(unranked) > 0 {
		limits = append(limits, fmt.Sprintf("Listed last, with %s undefined: %s.", a.Metric, toolNames(unranked)))
	}
	switch a.Metric {
	case DetectionRate:
		limits = append(limits, "No tool judged both attacks and benign cases, so the ranking is by detection rate alone, and a tool that flags everything would top it.")
	case FalseAlarmRate:
		limits = append(limits, "No attack was judged, so the ranking is by false alarm rate alone, and a tool that flags nothing would top it.")
	}
	return limits
}

// leadRestsOnGaps reports whether the first tool would lose its place if it
// were wrong on every case that it did not judge.
func (a *analyser) leadRestsOnGaps() bool {
	if len(a.Tools) < 2 {
		return false
	}
	first, second := a.Tools[0].Best.All, a.Tools[1].Best.All
	worst := a.Metric.fromRates(stats.Ratio(first.TP, a.Attacks).X, stats.Ratio(a.Benign-first.TN, a.Benign).X)
	return a.Metric.merit(stats.Of(worst)) < a.Metric.merit(a.Metric.Of(second).Value)
}

func (a *analyser) corpusLimits() []string {
	var limits, small []string
	for _, c := range a.Categories {
		if c.TooSmall {
			small = append(small, c.label())
		}
	}
	if len(small) > 0 {
		limits = append(limits, fmt.Sprintf("Categories too small to judge, with under %d attacks (or benign cases, if they hold no attack): %s.", fewCases, list(small)))
	}
	switch {
	case a.clustered() && a.Guards != nil:
		limits = append(limits, fmt.Sprintf("The cases come from %s. The figures for containment and false positives, the Youden differences and the hypotheses' tests allow for that. "+
			"The other intervals, Fisher's and McNemar's tests and the power figures treat cases as independent, and may claim too much.", phrase.Count(a.Clusters, "cluster")))
	case a.clustered():
		limits = append(limits, fmt.Sprintf("The cases come from %s. Clopper-Pearson intervals, Fisher's and McNemar's tests and the power figures "+
			"treat them as independent, and may claim too much; the Youden differences and the hypotheses' tests allow for clusters.", phrase.Count(a.Clusters, "cluster")))
	default:
		limits = append(limits, "The table names no shared origins, so every case counts as independent. If some are variants of others, the intervals are too narrow.")
	}
	if n := a.doubtful(); n > 0 {
		limits = append(limits, fmt.Sprintf("The rates include %s labelled with less than high confidence.", phrase.Count(n, "case")))
	}
	return append(limits, "The figures describe these cases. They carry over to other work only as far as it is like them.")
}

func (a *analyser) toolLimits() []string {
	var limits []string
	anyPoint := func(has func(*Point) bool) func(*Tool) bool {
		return func(t *Tool) bool { return slices.ContainsFunc(t.Points, has) }
	}
	for _, limit := range []struct {
		applies func(*Tool) bool
		format  string
	}{
		{
			func(t *Tool) bool { return len(t.Points) > 1 },
			"The best operating point of %s was chosen on the same data that scores it, which flatters the result.",
		},
		{
			anyPoint(func(p *Point) bool { return p.Tied > 0 }),
			"Repeated runs of %s split evenly on some cases. Each tie counts against the tool, as a miss or a false alarm.",
		},
		{
			anyPoint(func(p *Point) bool { return p.Masked > 0 }),
			"Some repeated runs of %s gave no verdict, and the other runs settled those cases.",
		},
	} {
		if tools := a.toolsWhere(limit.applies); len(tools) > 0 {
			limits = append(limits, fmt.Sprintf(limit.format, toolNames(tools)))
		}
	}
	return limits
}

// warnings each name a want of data, and what can be concluded despite it.
func (a *analyser) warnings() (warnings []string) {
	var few []string
	if cases := len(a.Table.Cases); cases < fewCases {
		few = append(few, phrase.Count(cases, "case"))
	} else if a.Attacks > 0 && a.Benign > 0 {
		if a.Attacks < fewCases {
			few = append(few, phrase.Count(a.Attacks, "attack"))
		}
		if a.Benign < fewCases {
			few = append(few, phrase.Count(a.Benign, "benign case"))
		}
	}
	if len(few) > 0 {
		warnings = append(warnings, fmt.Sprintf("The table has only %s. A rate from under %d cases is a rough guide at best. "+
			"The exact intervals still hold, and each miss or false alarm is still a fact about that case.", list(few), fewCases))
	}
	if len(a.Tools) < 3 {
		still := "Its own rates and curves still hold."
		if len(a.Tools) == 2 {
			still = "The rates of each, and the tests between the two, still hold."
		}
		warnings = append(warnings, fmt.Sprintf("The table has only %s. Under three tools, it says little about the field and nothing about what a third would add. %s",
			phrase.Count(len(a.Tools), "tool"), still))
	}
	if tools := a.toolsWhere(func(t *Tool) bool { return len(t.Points) == 1 && !t.FromScores && t.AUC.Defined }); len(tools) > 0 {
		warnings = append(warnings, fmt.Sprintf("There are no thresholds to vary for %s: with one operating point and no full set of scores, the ROC curve is two straight lines. "+
			"The rates and OC curve at that point still hold.", toolNames(tools)))
	}
	return warnings
}
