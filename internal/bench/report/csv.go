package report

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/safetext"
)

// An emitter writes one CSV row. Its caller quotes names with safetext.Cell.
type emitter func(cells ...string)

func csvFile(name string, a *analysis.Analysis, rows func(*analysis.Analysis, emitter)) file {
	return file{name, func(w io.Writer) error {
		out := csv.NewWriter(w)
		rows(a, func(cells ...string) { _ = out.Write(cells) }) // Error reports it
		out.Flush()
		return out.Error()
	}}
}

// decimal gives four places at most, and an empty cell for an undefined value.
func decimal(v stats.Value) string {
	switch {
	case !v.Defined:
		return ""
	case math.IsInf(v.X, 1):
		return "inf"
	}
	s := strings.TrimRight(strconv.FormatFloat(v.X, 'f', 4, 64), "0")
	if strings.HasSuffix(s, ".") {
		s += "0"
	}
	if s == "-0.0" {
		return "0.0"
	}
	return s
}

// significant gives six digits, for probabilities that four places would show as zero.
func significant(v stats.Value) string {
	if !v.Defined {
		return ""
	}
	return strconv.FormatFloat(v.X, 'g', 6, 64)
}

func known(x float64) stats.Value { return stats.Value{X: x, Defined: true} }

// points lists every operating point, by the name of its tool and then its own.
func points(a *analysis.Analysis) []*analysis.Point {
	var all []*analysis.Point
	for _, t := range a.Tools {
		all = append(all, t.Points...)
	}
	slices.SortStableFunc(all, func(p, q *analysis.Point) int { return strings.Compare(p.Tool, q.Tool) })
	return all
}

const overall = "ALL"

// categoryCell keeps a category apart from the row that sums them all.
func categoryCell(name string) string {
	if name == overall {
		return overall + " (category)"
	}
	return safetext.Cell(name)
}

// categorised reports whether the table names any category.
func categorised(a *analysis.Analysis) bool {
	return slices.ContainsFunc(a.Categories, func(c analysis.Category) bool { return c.Name != "" })
}

func profileRows(a *analysis.Analysis, emit emitter) {
	emit("scanner", "operating_point", "category", "TP", "FP", "TN", "FN", "TPR", "FPR", "Youden",
		"TPR_CI_lo", "TPR_CI_hi", "FPR_CI_lo", "FPR_CI_hi", "CI_width_TPR")
	for _, point := range points(a) {
		tool, setting := safetext.Cell(point.Tool), safetext.Cell(point.Name)
		row := func(category string, p analysis.Profile) {
			width := stats.Value{X: p.TPR.High.X - p.TPR.Low.X, Defined: p.TPR.Low.Defined}
			emit(tool, setting, category, strconv.Itoa(p.TP), strconv.Itoa(p.FP), strconv.Itoa(p.TN), strconv.Itoa(p.FN),
				decimal(p.TPR.Value), decimal(p.FPR.Value), decimal(p.Youden.Value),
				decimal(p.TPR.Low), decimal(p.TPR.High), decimal(p.FPR.Low), decimal(p.FPR.High), decimal(width))
		}
		row(overall, point.All)
		if categorised(a) {
			for i, p := range point.Categories {
				row(categoryCell(a.Categories[i].Name), p)
			}
		}
	}
}

func curveRows(a *analysis.Analysis, emit emitter) {
	emit("scanner", "operating_point", "lot_size", "acceptance_number", "p", "Pa", "P_detect", "AOQ")
	lot, accept := strconv.Itoa(a.Options.LotSize), strconv.Itoa(a.Options.Accept)
	for _, p := range points(a) {
		for _, at := range p.Sampling.Curve {
			emit(safetext.Cell(p.Tool), safetext.Cell(p.Name), lot, accept,
				significant(known(at.X)), significant(known(at.Y)), significant(known(1-at.Y)), significant(known(at.X*at.Y)))
		}
	}
}

func aoqlRows(a *analysis.Analysis, emit emitter) {
	emit("scanner", "operating_point", "best", "lot_size", "acceptance_number", "TPR", "FPR",
		"AOQL", "p_at_AOQL", "Pa_0", "escape_rate", "detection_area")
	best := map[*analysis.Point]bool{}
	for _, t := range a.Tools {
		best[t.Best] = true
	}
	for _, p := range points(a) {
		s := p.Sampling
		emit(safetext.Cell(p.Tool), safetext.Cell(p.Name), truth(best[p]), strconv.Itoa(a.Options.LotSize), strconv.Itoa(a.Options.Accept),
			decimal(p.All.TPR.Value), decimal(p.All.FPR.Value),
			decimal(s.AOQL), decimal(s.Worst), decimal(s.CleanAccepted), decimal(s.Escape), decimal(s.Area))
	}
}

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

// arm names a point in full, as tool(point).
func arm(p *analysis.Point) string {
	if p.Name == "" {
		return p.Tool
	}
	return p.Tool + "(" + p.Name + ")"
}

func truth(b bool) string {
	if b {
		return "True"
	}
	return "False"
}
