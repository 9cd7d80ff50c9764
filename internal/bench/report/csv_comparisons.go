package report

import (
	"math"
	"slices"
	"strconv"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/safetext"
)

// A testRow is one line of statistical_tests.csv. Whatever is left unset is an empty cell.
type testRow struct {
	name, comparison, category string
	test                       analysis.Test
	alpha                      float64
	difference, low, high      stats.Value
}

func (r testRow) emit(emit emitter) {
	var verdict, alpha string
	if r.test.P.Defined {
		verdict, alpha = truth(r.test.Significant), significant(known(r.alpha))
	}
	emit(r.name, r.comparison, decimal(r.test.Statistic), significant(r.test.P), verdict, alpha,
		decimal(r.difference), decimal(r.low), decimal(r.high), r.category)
}

func testRows(a *analysis.Analysis, emit emitter) {
	emit("test", "comparison", "statistic", "p_value", "significant_bonferroni", "bonferroni_alpha", "youden_diff",
		"youden_diff_CI_lo", "youden_diff_CI_hi", "category")
	eachPair := func(name string, row func(analysis.Pair) testRow) {
		for _, p := range a.Pairs {
			r := row(p)
			r.name, r.comparison, r.alpha = name, comparison(p), a.Alpha
			r.emit(emit)
		}
	}
	eachPair("Fisher_exact", func(p analysis.Pair) testRow {
		return testRow{test: p.Fisher, difference: p.YoudenDifference.Value}
	})
	eachPair("Cohen_kappa", func(p analysis.Pair) testRow { return testRow{test: analysis.Test{Statistic: p.Kappa}} })
	eachPair("Youden_comparison", func(p analysis.Pair) testRow {
		d := p.YoudenDifference
		size := stats.Value{X: math.Abs(d.Value.X), Defined: d.Value.Defined}
		return testRow{test: analysis.Test{Statistic: size}, difference: d.Value, low: d.Low, high: d.High}
	})
	eachPair("McNemar_exact", func(p analysis.Pair) testRow { return testRow{test: p.McNemar} })
	eachPair("McNemar_exact_false_alarms", func(p analysis.Pair) testRow { return testRow{test: p.FalseAlarms} })
	if len(a.Pairs) > 0 {
		testRow{name: "Fleiss_kappa", comparison: "all tools", test: analysis.Test{Statistic: a.Fleiss}}.emit(emit)
	}
	// There may be millions of these rows, so each name is quoted once.
	names := make([]string, len(a.Categories))
	for i, c := range a.Categories {
		names[i] = categoryCell(c.Name)
	}
	for _, p := range a.Pairs {
		row := testRow{name: "Fisher_exact_by_category", comparison: comparison(p), alpha: a.CategoryAlpha}
		for i, test := range p.Categories {
			if test.P.Defined {
				row.test, row.category = test, names[i]
				row.emit(emit)
			}
		}
	}
}

func comparison(p analysis.Pair) string { return safetext.Cell(arm(p.A) + " vs " + arm(p.B)) }

func unionRows(a *analysis.Analysis, emit emitter) {
	emit("kind", "first", "second", "third", "TP", "FP", "TN", "FN", "TPR", "FPR", "Youden",
		"added_TP", "added_FP", "jaccard", "only_first", "only_second")
	row := func(kind string, u analysis.Union, jaccard, onlyFirst, onlySecond string) {
		var members [3]string
		for i, m := range u.Members {
			members[i] = safetext.Cell(arm(m))
		}
		p := u.Profile
		emit(kind, members[0], members[1], members[2], strconv.Itoa(p.TP), strconv.Itoa(p.FP), strconv.Itoa(p.TN), strconv.Itoa(p.FN),
			decimal(p.TPR.Value), decimal(p.FPR.Value), decimal(p.Youden.Value),
			strconv.Itoa(u.AddedTP), strconv.Itoa(u.AddedFP), jaccard, onlyFirst, onlySecond)
	}
	for _, p := range a.Pairs {
		kind := "pair"
		if isBestPair(a, p) {
			kind = "best_pair"
		}
		row(kind, p.Union, decimal(p.Jaccard), strconv.Itoa(p.OnlyA), strconv.Itoa(p.OnlyB))
	}
	for _, u := range a.Thirds {
		row("third", u, "", "", "")
	}
}

func isBestPair(a *analysis.Analysis, p analysis.Pair) bool {
	return a.BestPair != nil && slices.Equal(a.BestPair.Members, p.Union.Members)
}

func ablationRows(a *analysis.Analysis, emit emitter) {
	emit("ablation", "ranking_moved", "metric", "rank", "scanner", "score", "score_CI_lo", "score_CI_hi")
	for _, ab := range a.Ablations {
		if !ab.Applicable {
			continue
		}
		for _, r := range ab.Ranking {
			rank := ""
			if r.Score.Value.Defined {
				rank = strconv.Itoa(r.Rank)
			}
			emit(ab.Name, truth(ab.Moved), ab.Metric, rank, safetext.Cell(r.Tool),
				decimal(r.Score.Value), decimal(r.Score.Low), decimal(r.Score.High))
		}
	}
}
