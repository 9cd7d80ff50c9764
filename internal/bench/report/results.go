package report

import (
	"fmt"
	"slices"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
)

func ranking(a *analysis.Analysis) []block {
	head := []string{"Tool", "Attacks caught (TPR)", "False alarms (FPR)", "Youden's index", "ROC area", "Not judged"}
	timed := slices.ContainsFunc(a.Tools, func(t *analysis.Tool) bool { return t.Best.MedianSeconds.Defined })
	if timed {
		head = append(head, "Median seconds")
	}
	best := tabulate(a.Tools, "operating_points.csv", head, func(t *analysis.Tool) []cell {
		p := t.Best.All
		area := numeric(number(t.AUC))
		if t.FromScores {
			area.Detail = "from scores"
		}
		tool := pointCell(t.Best)
		tool.Text = fmt.Sprintf("%d. %s", slices.Index(a.Tools, t)+1, tool.Text)
		row := []cell{tool, rate(p.TPR, p.TP, p.FN), rate(p.FPR, p.FP, p.TN), estimate(p.Youden, number), area, gapsCell(p)}
		if timed {
			row = append(row, numeric(digits(t.Best.MedianSeconds)))
		}
		return row
	})
	best.Text = "Each tool is at its best operating point. Ranges are 95% intervals. Youden's index is 1 for a perfect tool and 0 for a guess."
	return append([]block{best}, repeats(a)...)
}

func repeats(a *analysis.Analysis) (blocks []block) {
	repeated := slices.DeleteFunc(rankedPoints(a), func(p *analysis.Point) bool { return p.Repeated == 0 })
	if len(repeated) > 0 {
		runs := tabulate(repeated, "operating_points.csv", []string{"Tool", "Cases run more than once", "Whose runs disagreed"}, func(p *analysis.Point) []cell {
			return []cell{pointCell(p), numeric(count(p.Repeated)), numeric(count(p.Split))}
		})
		runs.Heading = "Repeated runs"
		blocks = append(blocks, runs)
	}
	return blocks
}

func rate(e stats.Estimate, flagged, passed int) cell {
	c := estimate(e, percent)
	if e.Value.Defined {
		c.Text += fmt.Sprintf(" · %s of %s", count(flagged), count(flagged+passed))
		c.Bar = &e
	}
	return c
}

// rankedPoints lists every operating point, those of the best tool first.
func rankedPoints(a *analysis.Analysis) []*analysis.Point {
	var all []*analysis.Point
	for _, t := range a.Tools {
		all = append(all, t.Points...)
	}
	return all
}

func curves(a *analysis.Analysis) []block {
	head := []string{"Tool", "AOQL", "Clean lots accepted, Pa(0)", "Escape rate (1−TPR)", "Area under 1−Pa", "TPR", "FPR"}
	sampling := tabulate(rankedPoints(a), "aoql.csv", head, func(p *analysis.Point) []cell {
		s := p.Sampling
		return []cell{
			pointCell(p), numeric(percent(s.AOQL)), numeric(percent(s.CleanAccepted)), numeric(percent(s.Escape)), numeric(number(s.Area)),
			numeric(percent(p.All.TPR.Value)), numeric(percent(p.All.FPR.Value)),
		}
	})
	sampling.Heading = "What gets through, at every operating point"
	sampling.Text = "AOQL is the worst average share of attacks that leaves in accepted lots. " +
		"Read it beside Pa(0): a tool that flags everything has a perfect AOQL, and accepts no clean lot."
	tolerance := "one flag rejects it"
	if c := a.Options.Accept; c > 0 {
		tolerance = count(c+1) + " flags reject it"
	}
	return []block{{
		Text: fmt.Sprintf("The ROC curve shows what each catch costs in false alarms; the top left is best. "+
			"The operating characteristic (OC) curve shows how often a lot of %s is accepted, when %s; "+
			"a good tool starts high and falls fast.", plural(a.Options.LotSize, "item"), tolerance),
		Pictures: []picture{{"roc", rocChart(a).Figure()}, {"oc_curves", ocChart(a).Figure()}},
	}, sampling}
}

func categories(a *analysis.Analysis) []block {
	return []block{{
		Text:     "Each tool is at its best operating point. Darker means a larger share was flagged.",
		Pictures: []picture{{"heatmap", heatmap(a).Figure()}},
	}}
}

func ablations(a *analysis.Analysis) []block {
	const shown = 8
	b := tabulate(a.Ablations, "", []string{"Change", "Ranking", "Order", "What it shows"}, func(ab analysis.Ablation) []cell {
		verdict := "holds"
		switch {
		case !ab.Applicable:
			return []cell{{Text: ab.Name}, numeric("does not apply"), {}, {Text: sentence(ab.Note)}}
		case ab.Moved:
			verdict = "moves"
		}
		var places []string
		for _, r := range ab.Ranking {
			place := name(r.Tool) + " " + undefined
			if r.Score.Value.Defined {
				place = fmt.Sprintf("%d. %s %s", r.Rank, name(r.Tool), number(r.Score.Value))
			}
			if interval := span(r.Score, number); interval != "" {
				place += " (" + interval + ")"
			}
			places = append(places, place)
		}
		return []cell{{Text: ab.Name, Detail: ab.Metric}, numeric(verdict), {Lines: few(places, shown)}, {Text: sentence(ab.Note)}}
	})
	b.Text = "Does the ranking survive a different choice in the analysis?"
	if len(a.Tools) > shown {
		b.Note = fmt.Sprintf("The first %d tools are listed. ablations.csv has them all.", shown)
	}
	return []block{b}
}

func power(a *analysis.Analysis) []block {
	reach := func(v stats.Value, cases int, kind, rate string) string {
		if !v.Defined {
			return fmt.Sprintf("With %s, no gap in %s can be detected reliably.", plural(cases, kind), rate)
		}
		return fmt.Sprintf("With %s, the smallest detectable gap in %s is %s.", plural(cases, kind), rate, gap(v))
	}
	needed := tabulate(a.Power.Needed, "", []string{"Gap in catch rate", "Attacks needed"}, func(n analysis.Needed) []cell {
		return []cell{numeric(gap(known(n.Difference))), numeric(count(n.Cases))}
	})
	needed.Text = reach(a.Power.Detection, a.Attacks, "attack", "catch rate") + " " +
		reach(a.Power.FalseAlarms, a.Benign, "benign case", "false alarm rate") +
		" That is at 80% power and a two-sided 5% level."
	if !categorised(a) {
		return []block{needed}
	}
	head := []string{"Category", "Attacks", "Benign cases", "Smallest detectable gap", "Enough to judge?"}
	sizes := tabulate(a.Categories, "categories.csv", head, func(c analysis.Category) []cell {
		verdict := "yes"
		switch {
		case c.Attacks == 0:
			verdict = "no attacks"
		case c.TooSmall:
			verdict = "too small"
		}
		return []cell{{Text: categoryName(c.Name)}, numeric(count(c.Attacks)), numeric(count(c.Benign)), numeric(gap(c.Detectable)), numeric(verdict)}
	})
	sizes.Heading = "By category"
	return []block{needed, sizes}
}
