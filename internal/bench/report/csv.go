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

type csvFile struct {
	name string
	rows func(*analysis.Analysis, emitter)
}

func (f csvFile) write(w io.Writer, a *analysis.Analysis) error {
	out := csv.NewWriter(w)
	f.rows(a, func(cells ...string) { _ = out.Write(cells) }) // Error reports it
	out.Flush()
	return out.Error()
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
	all := rankedPoints(a)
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

func categorised(a *analysis.Analysis) bool { return len(a.Categories) > 0 }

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
		for i, c := range a.Categories {
			row(categoryCell(c.Name), point.Categories[i])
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

func pointRows(a *analysis.Analysis, emit emitter) {
	emit("scanner", "operating_point", "best", "Youden", "Youden_CI_lo", "Youden_CI_hi", "scanner_ROC_area",
		"errors", "unsupported", "not_run", "repeated", "disagreed", "median_seconds")
	for _, t := range a.Tools {
		for _, p := range t.Points {
			youden := p.All.Youden
			emit(safetext.Cell(p.Tool), safetext.Cell(p.Name), truth(p == t.Best),
				decimal(youden.Value), decimal(youden.Low), decimal(youden.High), decimal(t.AUC),
				strconv.Itoa(p.All.Errors), strconv.Itoa(p.All.Unsupported), strconv.Itoa(p.All.Missing),
				strconv.Itoa(p.Repeated), strconv.Itoa(p.Split), significant(p.MedianSeconds))
		}
	}
}

func categoryRows(a *analysis.Analysis, emit emitter) {
	emit("category", "attacks", "benign", "detectable_gap", "too_small")
	for _, c := range a.Categories {
		emit(categoryCell(c.Name), strconv.Itoa(c.Attacks), strconv.Itoa(c.Benign), decimal(c.Detectable), truth(c.TooSmall))
	}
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
