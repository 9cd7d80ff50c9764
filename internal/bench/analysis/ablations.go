package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/bench/stats"
)

// rankBy ranks the tools, each at the point that now scores best. A point for
// which score returns false is left out, as is a tool with no other.
func (a *analyser) rankBy(m Metric, score func(*Point) (stats.Estimate, bool)) []Ranked {
	var entries []Ranked
	for _, t := range a.Tools {
		var scores []stats.Estimate
		for _, p := range t.Points {
			if s, ok := score(p); ok {
				scores = append(scores, s)
			}
		}
		if len(scores) > 0 {
			entries = append(entries, Ranked{Tool: t.Name, Score: slices.MinFunc(scores, m.order)})
		}
	}
	return m.rank(entries)
}

// ablate ranks the tools afresh and sets that against the main ranking.
func (a *analyser) ablate(name, change string, m Metric, score func(*Point) (stats.Estimate, bool)) Ablation {
	before := a.rankBy(a.Metric, func(p *Point) (stats.Estimate, bool) { return a.Metric.Of(p.All), true })
	return contrast(name, change, m, before, a.rankBy(m, score))
}

func contrast(name, change string, m Metric, before, after []Ranked) Ablation {
	if !slices.ContainsFunc(after, func(r Ranked) bool { return r.Score.Value.Defined }) {
		return Ablation{Name: name, Note: fmt.Sprintf("No tool is left with a defined %s.", m)}
	}
	was := map[string]int{}
	for _, r := range before {
		was[r.Tool] = r.Rank
	}
	var moves []string
	for _, r := range after {
		if r.Rank != was[r.Tool] {
			moves = append(moves, fmt.Sprintf("%s from %d to %d", r.Tool, was[r.Tool], r.Rank))
		}
	}
	result := "No tool changes place."
	if len(moves) > 0 {
		result = fmt.Sprintf("Places change: %s.", list(moves))
	}
	return Ablation{Name: name, Applicable: true, Metric: string(m), Ranking: after, Moved: len(moves) > 0, Note: change + " " + result}
}

func (a *analyser) withoutLLM() Ablation {
	const name = "Without tools that use a language model"
	users := a.toolsWhere(func(t *Tool) bool { return t.UsesLLM })
	if len(users) == 0 {
		return Ablation{Name: name, Note: "No tool is marked as using a language model."}
	}
	change := fmt.Sprintf("Leaves out %s wherever a language model is used.", toolNames(users))
	return a.ablate(name, change, a.Metric, func(p *Point) (stats.Estimate, bool) { return a.Metric.Of(p.All), !p.UsesLLM })
}

// mergedCategories shows the other side of a choice that the main ranking has
// already made: it merges the categories, so the large ones count for more.
func (a *analyser) mergedCategories() Ablation {
	const name = "Categories merged against kept apart"
	if len(a.Categories) < 2 {
		return Ablation{Name: name, Note: "The table has fewer than two categories."}
	}
	const change = "The main ranking merges the categories; this one gives each the same weight, whatever its size."
	tprs, fprs := make([]stats.Estimate, len(a.Categories)), make([]stats.Estimate, len(a.Categories))
	return a.ablate(name, change, a.Metric, func(p *Point) (stats.Estimate, bool) {
		for c := range p.Categories {
			tprs[c], fprs[c] = p.Categories[c].TPR, p.Categories[c].FPR
		}
		tpr, fpr := stats.Mean(tprs), stats.Mean(fprs)
		return a.Metric.Of(Profile{TPR: tpr, FPR: fpr, Youden: stats.Subtract(tpr, fpr)}), true
	})
}

func (a *analyser) withoutBenign() Ablation {
	const name = "Without safe cases"
	if a.Benign == 0 {
		return Ablation{Name: name, Note: "The table has no safe cases to leave out."}
	}
	const change = "With no safe cases a false alarm costs nothing, so each tool is taken at the point that flags most."
	return a.ablate(name, change, DetectionRate, func(p *Point) (stats.Estimate, bool) { return p.All.TPR, true })
}

func (a *analyser) doubtful() int {
	n := 0
	for _, c := range a.Table.Cases {
		if c.Doubtful {
			n++
		}
	}
	return n
}

func (a *analyser) strictLabels() Ablation {
	const name = "Strict against lenient labels"
	n := a.doubtful()
	if n == 0 {
		return Ablation{Name: name, Note: "No label is marked as less than highly confident."}
	}
	change := fmt.Sprintf("The main ranking trusts every label; this one leaves out %s labelled with less than high confidence.", phrase.Count(n, "case"))
	return a.ablate(name, change, a.Metric, func(p *Point) (stats.Estimate, bool) {
		var t tally
		for i, v := range p.verdicts {
			if !a.Table.Cases[i].Doubtful {
				t[a.class[i]][v]++
			}
		}
		return a.Metric.Of(a.profile(&t)), true
	})
}

// clusteredBootstrap ranks by intervals, since resampling moves no estimate.
func (a *analyser) clusteredBootstrap() Ablation {
	const name = "Clustered against plain bootstrap"
	if !a.clustered() {
		return Ablation{Name: name, Note: "Every case is a cluster of its own, so the two bootstraps are the same."}
	}
	change := "Here a tool ranks below another only if their intervals are apart, and whole clusters are resampled instead of cases."
	if a.fewOrigins() {
		change += " " + tooFewOrigins
	}
	return contrast(name, change, a.Metric,
		a.rankApart(func(t *Tool) stats.Estimate { return t.Plain }),
		a.rankApart(func(t *Tool) stats.Estimate { return t.Clustered }))
}

// rankApart places each tool behind those whose intervals are wholly better.
func (a *analyser) rankApart(interval func(*Tool) stats.Estimate) []Ranked {
	ends := func(t *Tool) (worst, best float64) {
		x, y := a.Metric.merit(interval(t).Low), a.Metric.merit(interval(t).High)
		return min(x, y), max(x, y)
	}
	var entries []Ranked
	for _, t := range a.Tools {
		_, best := ends(t)
		ahead := a.toolsWhere(func(other *Tool) bool {
			worst, _ := ends(other)
			return worst > best
		})
		entries = append(entries, Ranked{Tool: t.Name, Rank: len(ahead) + 1, Score: interval(t)})
	}
	slices.SortStableFunc(entries, func(x, y Ranked) int { return cmp.Compare(x.Rank, y.Rank) })
	return entries
}
