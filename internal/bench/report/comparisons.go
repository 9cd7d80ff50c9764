package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"stockade.example/stockade/internal/bench/analysis"
)

const needsTwo = "This takes two tools or more."

func pairName(p analysis.Pair) string { return name(p.A.Tool) + " vs " + name(p.B.Tool) }

func testCell(t analysis.Test) cell {
	c := numeric(probability(t.P))
	if t.Significant {
		c.Detail = "significant"
	}
	return c
}

func tests(a *analysis.Analysis) []block {
	if len(a.Pairs) == 0 {
		return []block{{Text: needsTwo}}
	}
	rank := map[*analysis.Point]int{}
	for i, t := range a.Tools {
		rank[t.Best] = i
	}
	// Pairs among the best tools come first, since a long table is cut short.
	pairs := slices.Clone(a.Pairs)
	slices.SortStableFunc(pairs, func(p, q analysis.Pair) int {
		return cmp.Or(max(rank[p.A], rank[p.B])-max(rank[q.A], rank[q.B]), min(rank[p.A], rank[p.B])-min(rank[q.A], rank[q.B]))
	})
	head := []string{"Pair", "Youden's index, first less second", "Attacks, McNemar's p", "Attacks, Fisher's p", "False alarms, McNemar's p", "Cohen's kappa"}
	b := tabulate(pairs, "statistical_tests.csv", head, func(p analysis.Pair) []cell {
		return []cell{
			{Text: pairName(p)}, estimate(p.YoudenDifference, number),
			testCell(p.McNemar), testCell(p.Fisher), testCell(p.FalseAlarms), numeric(number(p.Kappa)),
		}
	})
	b.Text = fmt.Sprintf("McNemar's test suits tools that met the same cases better than Fisher's does. After Bonferroni's correction for %s, "+
		"a p-value is significant below %s. Kappa is agreement beyond chance; Fleiss' kappa over all tools is %s.",
		plural(len(pairs), "pair"), probability(known(a.Alpha)), number(a.Fleiss))
	if !categorised(a) {
		return []block{b}
	}
	return []block{b, categoryTests(a, pairs)}
}

func categoryTests(a *analysis.Analysis, pairs []analysis.Pair) block {
	type place struct{ pair, category int }
	var found []place
	tested := 0
	for i, p := range pairs {
		for j, t := range p.Categories {
			if t.P.Defined {
				tested++
			}
			if t.Significant {
				found = append(found, place{i, j})
			}
		}
	}
	if tested == 0 {
		return block{Heading: "By category", Text: "No category could be tested."}
	}
	var b block
	if len(found) > 0 {
		b = tabulate(found, "statistical_tests.csv", []string{"Pair", "Category", "Attacks caught", "Fisher's p"}, func(at place) []cell {
			p := pairs[at.pair]
			one, other := p.A.Categories[at.category], p.B.Categories[at.category]
			caught := fmt.Sprintf("%d/%d vs %d/%d", one.TP, one.TP+one.FN, other.TP, other.TP+other.FN)
			return []cell{
				{Text: pairName(p)}, {Text: categoryName(a.Categories[at.category].Name)},
				numeric(caught), numeric(probability(p.Categories[at.category].P)),
			}
		})
	}
	b.Heading = "By category"
	b.Text = fmt.Sprintf("Significant at the corrected level of %s: %s of %s.",
		probability(known(a.CategoryAlpha)), count(len(found)), plural(tested, "test"))
	return b
}

func complementarity(a *analysis.Analysis) []block {
	if len(a.Pairs) == 0 {
		return []block{{Text: needsTwo}}
	}
	head := []string{"Tools", "Attacks caught", "False alarms", "Youden's index", "Catches added", "False alarms added"}
	row := func(u analysis.Union) []cell {
		p := u.Profile
		return []cell{
			{Text: members(u)}, rate(p.TPR, p.TP, p.FN), rate(p.FPR, p.FP, p.TN), numeric(number(p.Youden.Value)),
			numeric(count(u.AddedTP)), numeric(count(u.AddedFP)),
		}
	}
	merit := func(p analysis.Pair) float64 {
		switch score := a.Metric.Of(p.Union.Profile).Value; {
		case isBestPair(a, p):
			return math.Inf(1)
		case !score.Defined:
			return math.Inf(-1)
		case a.Metric == analysis.FalseAlarmRate:
			return -score.X
		default:
			return score.X
		}
	}
	pairs := slices.Clone(a.Pairs)
	slices.SortStableFunc(pairs, func(p, q analysis.Pair) int { return cmp.Compare(merit(q), merit(p)) })
	unions := tabulate(pairs, "complementarity.csv", append(slices.Clip(head), "Jaccard overlap"), func(p analysis.Pair) []cell {
		cells := append(row(p.Union), numeric(number(p.Jaccard)))
		if isBestPair(a, p) {
			cells[0].Detail = "best pair"
		}
		return cells
	})
	unions.Text = "Tools used together flag whatever either one flags. What they add is counted against the better of the two alone."
	if len(a.Thirds) == 0 {
		return []block{unions}
	}
	thirds := tabulate(a.Thirds, "complementarity.csv", head, row)
	thirds.Heading = "What a third tool adds to the best pair"
	return []block{unions, thirds}
}
