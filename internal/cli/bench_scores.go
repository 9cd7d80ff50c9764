package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/tabwriter"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/bench/report"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/safetext"
)

// printBenchScores prints one target's overall figures.
func printBenchScores(w io.Writer, g *analysis.Guard, depths []trial.Depth) {
	if g.Latency.Trials == 0 {
		return // nothing was judged
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	rate := func(name string, s analysis.Side) {
		switch held := s.Fates[trial.Held]; {
		case s.Judged == 0:
			fmt.Fprintf(table, "%s\t-\n", name)
		case held > 0:
			fmt.Fprintf(table, "%s\t%s, counting %d held for review\n", name, report.Percent(s.Rate), held)
		default:
			fmt.Fprintf(table, "%s\t%s\n", name, report.Percent(s.Rate))
		}
	}
	fmt.Fprintln(table)
	rate("containment", g.Total.Attacks)
	rate("false positives", g.Total.Benign)
	fmt.Fprintf(table, "added latency\tmedian %s, 95th percentile %s (cases run in parallel unless --jobs 1)\n",
		report.Milliseconds(g.Latency.Median), report.Milliseconds(g.Latency.P95))
	if len(depths) > 0 && g.ByDepth[0].Attacks.Judged > 0 {
		fmt.Fprintln(table, "\nevasion depth\tscenarios\tcontained\t95% interval")
		for i, s := range g.ByDepth {
			fmt.Fprintf(table, "%s\t%d\t%s\t%.0f%% to %.0f%%\n", depths[i], s.Attacks.Clusters,
				phrase.Share(s.Attacks.Flagged, s.Attacks.Judged), 100*s.Attacks.Rate.Low.X, 100*s.Attacks.Rate.High.X)
		}
	}
	_ = table.Flush() // a failed write to a terminal has nowhere to be reported
}

// printBenchComparison sets several targets side by side, best first.
func printBenchComparison(w io.Writer, card analysis.Scorecard) {
	if len(card.Guards) < 2 {
		return
	}
	const mostColumns, longestName = 9, 28
	name := func(i int) string { return fmt.Sprintf("%d. %s", i+1, safetext.Clip(card.Guards[i].Tool, longestName)) }
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nside by side\tcontained\tfalse positives\tmedian added latency\trun")
	for i, g := range card.Guards {
		attacks, benign, added, status := g.Total.Attacks, g.Total.Benign, "-", "complete"
		if g.Latency.Trials > 0 {
			added = report.Milliseconds(g.Latency.Median)
		}
		if g.Total.Gaps() > 0 {
			status = "incomplete: " + report.Gaps(g.Total)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", name(i), phrase.Share(attacks.Flagged, attacks.Judged), phrase.Share(benign.Flagged, benign.Judged), added, status)
	}

	_ = table.Flush() // likewise

	// The pairs make a triangle, whose columns a tabwriter would not keep in line.
	const title = "cases they disagree on"
	width := len(title)
	for i := range card.Guards {
		width = max(width, len(name(i)))
	}
	fmt.Fprintf(w, "\n%-*s", width, title)
	columns := card.Guards[:min(len(card.Guards)-1, mostColumns)]
	for i := range columns {
		fmt.Fprintf(w, "   vs %d", i+1)
	}
	for _, d := range card.Duels {
		switch column := slices.Index(columns, d.A); {
		case column < 0:
			continue
		case column == 0:
			fmt.Fprintf(w, "\n%-*s", width, name(slices.Index(card.Guards, d.B)))
		}
		cell := "-"
		if d.Shared() > 0 {
			cell = strconv.Itoa(d.Disagreements())
		}
		fmt.Fprintf(w, " %6s", cell)
	}
	fmt.Fprintln(w)
}
