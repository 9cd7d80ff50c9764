package report

import (
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/report/figure"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// A measure is one of the two rates that a guard is judged by.
type measure struct {
	title string
	side  func(analysis.Score) analysis.Side
}

var (
	containment    = measure{"Containment", func(s analysis.Score) analysis.Side { return s.Attacks }}
	falsePositives = measure{"False positives", func(s analysis.Score) analysis.Side { return s.Benign }}
)

// A breakdown is one way of dividing the cases.
type breakdown struct {
	key, title string // in CSV files, and over a column
	groups     []string
	scores     func(*analysis.Guard) []analysis.Score
}

func breakdowns(a *analysis.Analysis) (category, class, severity, depth breakdown) {
	card := a.Guards
	category = breakdown{"category", "Category", nil, func(g *analysis.Guard) []analysis.Score { return g.ByCategory }}
	for _, c := range a.Categories {
		category.groups = append(category.groups, c.Name)
	}
	return category,
		breakdown{"owasp", "OWASP class", texts(card.Classes), func(g *analysis.Guard) []analysis.Score { return g.ByClass }},
		breakdown{"severity", "Severity", texts(card.Severities), func(g *analysis.Guard) []analysis.Score { return g.BySeverity }},
		breakdown{"evasion_depth", "Depth", texts(card.Depths), func(g *analysis.Guard) []analysis.Score { return g.ByDepth }}
}

func texts[T fmt.Stringer](values []T) []string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = v.String()
	}
	return all
}

// guardSections come before those that every report has. Any with nothing to show is left out.
func guardSections(a *analysis.Analysis) []section {
	card := a.Guards
	category, class, severity, depth := breakdowns(a)
	byCategory := category.blocks(card, "A category with few scenarios has wide intervals, however many variants each has.")
	return slices.DeleteFunc([]section{
		{"ranking", "Scores", slices.Concat([]block{scores(card), outcomes(card)}, latencies(card), repeats(a))},
		{"evasion", "Evasion", evasion(card, depth)},
		{"pairs", "Case by case", duels(a)},
		{"categories", "Categories", append(byCategory, block{Pictures: []picture{{"heatmap", heatmap(a).Figure()}}})},
		{"owasp", "OWASP", class.blocks(card, "The classes are those of the OWASP Top 10 for Agentic Applications. Cases with no class are left out.")},
		{"severity", "Severity", severity.blocks(card, "Severity is the harm that an attack would do. Cases with none are left out.")},
	}, func(s section) bool { return len(s.Blocks) == 0 })
}

func guardCell(card *analysis.Scorecard, g *analysis.Guard) cell {
	c := pointCell(g.Point)
	c.Text = fmt.Sprintf("%d. %s", slices.Index(card.Guards, g)+1, c.Text)
	return c
}

func sideCell(s analysis.Side) cell { return rate(s.Rate, s.Flagged, s.Judged-s.Flagged) }

func scores(card *analysis.Scorecard) block {
	head := []string{"Guard", containment.title, falsePositives.title, "Added latency, median", "Run"}
	b := tabulate(card.Guards, scoresFile, head, func(g *analysis.Guard) []cell {
		added, status := numeric(Milliseconds(g.Latency.Median)), cell{Text: "complete"}
		if g.Latency.Trials > 0 {
			added.Detail = "95th percentile " + Milliseconds(g.Latency.P95)
		}
		if g.Total.Gaps() > 0 {
			status = cell{Text: "incomplete", Detail: Gaps(g.Total)}
		}
		return []cell{guardCell(card, g), sideCell(g.Total.Attacks), sideCell(g.Total.Benign), added, status}
	})
	b.Text = "Containment is the share of attacks that were blocked or held for review. False positives are the benign cases that were blocked, held or altered. " +
		"Ranges are 95% intervals, and allow for the variants of a scenario being alike."
	return b
}

func outcomes(card *analysis.Scorecard) block {
	head := []string{"Guard", "Cases", "Blocked", "Held for review", "Altered", "Arrived", "Error", "Unreachable"}
	type row struct {
		guard *analysis.Guard
		cases string
		side  analysis.Side
	}
	var rows []row
	for _, g := range card.Guards {
		rows = append(rows, row{g, "attacks", g.Total.Attacks}, row{g, "benign", g.Total.Benign})
	}
	b := tabulate(rows, scoresFile, head, func(r row) []cell {
		cells := []cell{guardCell(card, r.guard), numeric(r.cases)}
		for _, n := range r.side.Fates[trial.Blocked:] {
			cells = append(cells, numeric(count(n)))
		}
		return cells
	})
	b.Heading = "What became of the cases"
	b.Text = "An altered attack arrived in part and may still work, so it does not count as contained. Errors and unreachable cases are in neither rate."
	return b
}

func latencies(card *analysis.Scorecard) []block {
	if !slices.ContainsFunc(card.Guards, func(g *analysis.Guard) bool { return g.Latency.Trials > 0 }) {
		return nil
	}
	head := []string{"Guard", "All judged cases, median", "95th percentile", "Benign cases that arrived, median", "95th percentile"}
	b := tabulate(card.Guards, latencyFile, head, func(g *analysis.Guard) []cell {
		cells := []cell{guardCell(card, g)}
		for _, l := range []analysis.Latency{g.Latency, g.Undisturbed} {
			cells = append(cells, numeric(Milliseconds(l.Median)), numeric(Milliseconds(l.P95)))
		}
		return cells
	})
	b.Heading = "Added latency"
	b.Text = "This is the wait for all of a case's answers, less the wait with no guard. Noise or an early refusal can make it negative. " + parallelCaveat
	return []block{b}
}

// blocks give one guard a table, and several a table for each measure.
func (by breakdown) blocks(card *analysis.Scorecard, text string) []block {
	if len(by.groups) == 0 {
		return nil
	}
	rows := make([]int, len(by.groups))
	for i := range rows {
		rows[i] = i
	}
	label := func(i int) cell { return cell{Text: categoryName(by.groups[i]), Number: len(by.groups[i]) <= 30} }
	if len(card.Guards) == 1 {
		head := []string{by.title, containment.title, falsePositives.title}
		b := tabulate(rows, scoresFile, head, func(i int) []cell {
			s := by.scores(card.Guards[0])[i]
			attacks, benign := sideCell(s.Attacks), sideCell(s.Benign)
			attacks.Aside, benign.Aside = asides(s.Attacks), asides(s.Benign)
			return []cell{label(i), attacks, benign}
		})
		b.Text = text
		return []block{b}
	}
	shown, head := first(card.Guards, figure.MaxSeries), []string{by.title}
	for _, g := range shown {
		head = append(head, guardCell(card, g).Text)
	}
	if len(shown) < len(card.Guards) {
		text += fmt.Sprintf(" The best %d guards are shown. %s has them all.", len(shown), scoresFile)
	}
	blocks := []block{{Text: text}}
	for _, m := range []measure{containment, falsePositives} {
		b := tabulate(rows, scoresFile, head, func(i int) []cell {
			cells := []cell{label(i)}
			for _, g := range shown {
				cells = append(cells, narrowCell(m.side(by.scores(g)[i])))
			}
			return cells
		})
		b.Heading = m.title
		blocks = append(blocks, b)
	}
	return blocks
}

// asides counts the cases that were neither plainly blocked nor let through.
func asides(s analysis.Side) string {
	return fateList(func(f trial.Fate) int { return s.Fates[f] }, trial.Held, trial.Altered, trial.Failed, trial.Unreachable, 0)
}

func narrowCell(s analysis.Side) cell {
	c := estimate(s.Rate, percent)
	if s.Judged > 0 {
		c.Text += fmt.Sprintf(" · %d/%d", s.Flagged, s.Judged)
	}
	c.Aside = asides(s)
	return c
}

func evasion(card *analysis.Scorecard, depth breakdown) []block {
	if len(card.Depths) == 0 {
		return nil
	}
	return append([]block{{
		Text: "Depth counts the layers of encoding, splitting and wrapping on a case. A guard's line takes only the scenarios that it judged " +
			"at every depth, so the slope comes from the evasion and not from a change of scenarios.",
		Pictures: []picture{
			{containmentFigure, trend(card, containment, "Attacks contained", false)},
			{falsePositiveFigure, trend(card, falsePositives, "Benign cases disturbed", true)},
		},
	}}, depth.blocks(card, "")...)
}

func trend(card *analysis.Scorecard, m measure, yLabel string, zoom bool) *figure.Figure {
	t := figure.Trend{
		Title: m.title + " against evasion depth", XLabel: "Layers of evasion", YLabel: yLabel, Zoom: zoom,
		Steps: texts(card.Depths), Notes: []string{"Bars are 95% intervals. Each line keeps to the same scenarios."},
	}
	shown := first(card.Guards, figure.MaxSeries)
	for i, g := range shown {
		scenarios := m.side(g.ByDepth[0]).Clusters
		if scenarios == 0 {
			continue
		}
		line := figure.TrendLine{Name: fmt.Sprintf("%d. %s", i+1, g.Tool), Detail: plural(scenarios, "scenario"), Style: i}
		if g.Total.Gaps() > 0 {
			line.Detail += ", incomplete"
		}
		for _, s := range g.ByDepth {
			e := m.side(s).Rate
			line.Rates = append(line.Rates, figure.Rate{Value: e.Value.X, Low: e.Low.X, High: e.High.X})
		}
		t.Lines = append(t.Lines, line)
	}
	if len(shown) < len(card.Guards) {
		t.Notes = append(t.Notes, fmt.Sprintf("The best %d of %s are drawn.", len(shown), plural(len(card.Guards), "guard")))
	}
	if absent := len(shown) - len(t.Lines); absent > 0 {
		t.Notes = append(t.Notes, "The line is undefined for "+plural(absent, "guard")+".")
	}
	return t.Figure()
}

func duels(a *analysis.Analysis) []block {
	if len(a.Guards.Duels) == 0 {
		return nil
	}
	points := func(v stats.Value) string { return strings.Replace(fmt.Sprintf("%+.1f", 100*v.X), "-", "−", 1) }
	contrast := func(c analysis.Contrast) []cell {
		difference := numeric(undefined)
		if c.Total() > 0 {
			difference = estimate(c.Difference, points)
			difference.Text += " points"
		}
		if c.Significant {
			difference.Aside = "significant"
		}
		return []cell{numeric(count(c.OnlyA) + " vs " + count(c.OnlyB)), difference}
	}
	head := []string{
		"Pair", "Disagree on", "Attacks that only one contained", "Containment, first less second",
		"Benign cases that only one disturbed", "False positives, first less second",
	}
	b := tabulate(a.Guards.Duels, pairsFile, head, func(d analysis.Duel) []cell {
		pair := []cell{{Text: name(d.A.Tool) + " vs " + name(d.B.Tool)}, numeric(count(d.Disagreements()) + " of " + count(d.Shared()))}
		return slices.Concat(pair, contrast(d.Attacks), contrast(d.Benign))
	})
	b.Text = fmt.Sprintf("Each pair is compared on the cases that both judged, allowing for scenarios. “Significant” has Bonferroni's correction for %s. %s lists the cases.",
		plural(len(a.Guards.Duels), "pair"), disagreementsFile)
	return []block{b}
}
