package report

import (
	"slices"
	"strconv"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/safetext"
)

// What only a report on guards has.
const (
	scoresFile          = "guard_scores.csv"
	latencyFile         = "guard_latency.csv"
	pairsFile           = "guard_pairs.csv"
	disagreementsFile   = "guard_disagreements.csv"
	containmentFigure   = "containment_by_depth"
	falsePositiveFigure = "false_positives_by_depth"
)

var guardFiles = []csvFile{
	{scoresFile, scoreRows},
	{latencyFile, latencyRows},
	{pairsFile, duelRows},
	{disagreementsFile, disagreementRows},
}

func counts(all ...int) []string {
	cells := make([]string, len(all))
	for i, n := range all {
		cells[i] = strconv.Itoa(n)
	}
	return cells
}

func bounded(e stats.Estimate) []string {
	return []string{decimal(e.Value), decimal(e.Low), decimal(e.High)}
}

func scoreRows(a *analysis.Analysis, emit emitter) {
	emit("guard", "operating_point", "by", "group", "measure", "rate", "CI_lo", "CI_hi", "count", "judged", "clusters",
		"blocked", "held", "altered", "arrived", "error", "unreachable", "not_run", "run")
	category, class, severity, depth := breakdowns(a)
	for _, g := range a.Guards.Guards {
		status := "complete"
		if g.Total.Gaps() > 0 {
			status = "incomplete"
		}
		row := func(by, group, measure string, s analysis.Side) {
			emit(slices.Concat([]string{safetext.Cell(g.Tool), safetext.Cell(g.Name), by, safetext.Cell(group), measure}, bounded(s.Rate),
				counts(s.Flagged, s.Judged, s.Clusters), counts(s.Fates[trial.Blocked:]...), []string{strconv.Itoa(s.Fates[0]), status})...)
		}
		rows := func(by, group string, s analysis.Score) {
			row(by, group, "containment", s.Attacks)
			row(by, group, "false_positives", s.Benign)
		}
		rows("all", "", g.Total)
		for _, by := range []breakdown{category, class, severity, depth} {
			for i, s := range by.scores(g) {
				rows(by.key, by.groups[i], s)
			}
		}
	}
}

func latencyRows(a *analysis.Analysis, emit emitter) {
	emit("guard", "operating_point", "over", "trials", "median_added_seconds", "p95_added_seconds")
	for _, g := range a.Guards.Guards {
		row := func(over string, l analysis.Latency) {
			emit(safetext.Cell(g.Tool), safetext.Cell(g.Name), over, strconv.Itoa(l.Trials), significant(l.Median), significant(l.P95))
		}
		row("judged", g.Latency)
		row("benign_arrived", g.Undisturbed)
	}
}

func duelRows(a *analysis.Analysis, emit emitter) {
	emit("a", "b", "measure", "both", "only_a", "only_b", "neither", "difference", "CI_lo", "CI_hi", "significant")
	for _, d := range a.Guards.Duels {
		row := func(measure string, c analysis.Contrast) {
			emit(slices.Concat([]string{safetext.Cell(arm(d.A.Point)), safetext.Cell(arm(d.B.Point)), measure},
				counts(c.Both, c.OnlyA, c.OnlyB, c.Neither), bounded(c.Difference), []string{truth(c.Significant)})...)
		}
		row("containment", d.Attacks)
		row("false_positives", d.Benign)
	}
}

// disagreementRows lists the cases that one guard flagged and another passed, with a column for each guard.
func disagreementRows(a *analysis.Analysis, emit emitter) {
	guards := a.Guards.Guards
	head := []string{"case", "cluster", "category", "owasp", "severity", "evasion_depth", "truth"}
	for _, g := range guards {
		head = append(head, safetext.Cell(arm(g.Point)))
	}
	emit(head...)
	for i, c := range a.Table.Cases {
		some := func(o trial.Outcome) bool {
			return slices.ContainsFunc(guards, func(g *analysis.Guard) bool { return g.Outcomes[i] == o })
		}
		if !some(trial.Flagged) || !some(trial.Passed) {
			continue
		}
		row := []string{
			safetext.Cell(c.Name), safetext.Cell(c.Cluster), safetext.Cell(c.Category),
			c.OWASP.String(), c.Severity.String(), c.Depth.String(), string(c.Truth),
		}
		for _, g := range guards {
			row = append(row, g.Fates[i].String())
		}
		emit(row...)
	}
}
