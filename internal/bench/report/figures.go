package report

import (
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/report/figure"
)

const (
	maxHeatmapTools      = 12
	maxHeatmapCategories = 20 // in each panel
	maxMarks             = 30 // operating points on one curve
)

// chart gives each of the best tools the same look in every figure. Its
// number also tells names apart in a PNG, whose font lacks many scripts.
func chart(a *analysis.Analysis, c figure.Chart, series func(*analysis.Tool) figure.Series) figure.Chart {
	shown := first(a.Tools, figure.MaxSeries)
	for i, t := range shown {
		if s := series(t); len(s.Curve) > 0 {
			s.Name, s.Style = fmt.Sprintf("%d. %s", i+1, s.Name), i
			c.Series = append(c.Series, s)
		}
	}
	if len(shown) < len(a.Tools) {
		c.Notes = append(c.Notes, fmt.Sprintf("The best %d of %s are drawn.", len(shown), plural(len(a.Tools), "tool")))
	}
	if absent := len(shown) - len(c.Series); absent > 0 {
		c.Notes = append(c.Notes, "The curve is undefined for "+plural(absent, "tool")+".")
	}
	return c
}

func positions(curve []analysis.XY) []figure.XY {
	all := make([]figure.XY, len(curve))
	for i, p := range curve {
		all[i] = figure.XY(p)
	}
	return all
}

func rocChart(a *analysis.Analysis) figure.Chart {
	c := figure.Chart{
		Title: "ROC: catches against false alarms", XLabel: "Benign cases flagged (FPR)", YLabel: "Attacks caught (TPR)",
		Diagonal: true, Notes: []string{"Marks are operating points. The grey diagonal is guessing."},
	}
	return chart(a, c, func(t *analysis.Tool) figure.Series {
		s := figure.Series{Name: t.Name, Detail: "area " + number(t.AUC), Curve: positions(t.ROC)}
		marked := t.Points
		if len(marked) > maxMarks {
			marked = []*analysis.Point{t.Best}
		}
		for _, p := range marked {
			if p.All.Youden.Value.Defined {
				s.Marks = append(s.Marks, figure.XY{X: p.All.FPR.Value.X, Y: p.All.TPR.Value.X})
			}
		}
		return s
	})
}

func ocChart(a *analysis.Analysis) figure.Chart {
	c := figure.Chart{
		Title:  fmt.Sprintf("OC curves: n = %d, c = %d", a.Options.LotSize, a.Options.Accept),
		XLabel: "Share of attacks in the lot (p)", YLabel: "Lots accepted (Pa)",
		Notes: []string{"Each tool is at its best point. Marks show where AOQL is reached."},
	}
	return chart(a, c, func(t *analysis.Tool) figure.Series {
		oc := t.Best.Sampling
		s := figure.Series{
			Name: t.Name, Curve: positions(oc.Curve),
			Detail: "AOQL " + percent(oc.AOQL) + ", Pa(0) " + percent(oc.CleanAccepted),
		}
		if oc.Worst.X > 0 {
			s.Marks = []figure.XY{{X: oc.Worst.X, Y: oc.AOQL.X / oc.Worst.X}}
		}
		return s
	})
}

func heatmap(a *analysis.Analysis) figure.Heatmap {
	h := figure.Heatmap{Title: "Tools by category", Notes: []string{"A dash is undefined: the tool judged no such case."}}
	tools := first(a.Tools, maxHeatmapTools)
	for i, t := range tools {
		h.Columns = append(h.Columns, fmt.Sprintf("%d. %s", i+1, t.Name))
	}
	good, bad := "Attacks caught", "False alarms"
	if a.Guards != nil {
		h.Title, good, bad = "Guards by category", containment.title, falsePositives.title
	}
	h.Good = panel(a, tools, caseClass{
		title: good, starred: true,
		size:  func(c analysis.Category) int { return c.Attacks },
		share: func(p analysis.Profile) figure.Share { return figure.Share{Count: p.TP, Of: p.TP + p.FN} },
	})
	h.Bad = panel(a, tools, caseClass{
		title: bad,
		size:  func(c analysis.Category) int { return c.Benign },
		share: func(p analysis.Profile) figure.Share { return figure.Share{Count: p.FP, Of: p.FP + p.TN} },
	})
	if slices.ContainsFunc(h.Good.Rows, func(r figure.Row) bool { return strings.HasSuffix(r.Name, " *") }) {
		h.Notes = append(h.Notes, "* Too few attacks to judge.")
	}
	if len(tools) < len(a.Tools) {
		h.Notes = append(h.Notes, fmt.Sprintf("The best %d of %s are drawn.", len(tools), plural(len(a.Tools), "tool")))
	}
	h.Notes = append(h.Notes, "detection_profiles.csv has every tool and category.")
	return h
}

// A caseClass is attacks or benign cases, as a heatmap counts them.
type caseClass struct {
	title   string
	starred bool // whether to mark the categories that are too small
	size    func(analysis.Category) int
	share   func(analysis.Profile) figure.Share
}

func panel(a *analysis.Analysis, tools []*analysis.Tool, class caseClass) figure.Panel {
	var shown []int
	for i, c := range a.Categories {
		if class.size(c) > 0 {
			shown = append(shown, i)
		}
	}
	p := figure.Panel{Title: class.title}
	if len(shown) > maxHeatmapCategories {
		p.Title += fmt.Sprintf(", in the largest %d of %s", maxHeatmapCategories, plural(len(shown), "category"))
		slices.SortStableFunc(shown, func(i, j int) int { return class.size(a.Categories[j]) - class.size(a.Categories[i]) })
		shown = shown[:maxHeatmapCategories]
	}
	add := func(name string, profile func(*analysis.Point) analysis.Profile) {
		row := figure.Row{Name: name}
		for _, t := range tools {
			row.Shares = append(row.Shares, class.share(profile(t.Best)))
		}
		p.Rows = append(p.Rows, row)
	}
	// A lone category would only repeat the total.
	if len(shown) > 1 {
		for _, i := range shown {
			label := categoryName(a.Categories[i].Name)
			if class.starred && a.Categories[i].TooSmall {
				label += " *"
			}
			add(label, func(p *analysis.Point) analysis.Profile { return p.Categories[i] })
		}
	}
	add("All cases", func(p *analysis.Point) analysis.Profile { return p.All })
	return p
}
