package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/safetext"
)

// printBenchRuns prints a table for each run, and returns how many cases ended in errors.
func printBenchRuns(w io.Writer, runs []bench.Run) (failures int) {
	card, err := scoreBenchRuns(runs)
	for i, run := range runs {
		if i > 0 {
			fmt.Fprintln(w)
		}
		all, byCategory := bench.Count(run.Results)
		failures += all.Errors
		fmt.Fprintf(w, "%s: %d of %s judged\n\n", run.Target.Name, all.Attacks+all.Benign, benchCases(len(run.Results)))
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "category\tcontained\taltered\tfalse positives\theld\terrors\tunreachable")
		row := func(name string, t bench.Tally) {
			fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%d\t%d\t%d\n", name,
				benchShare(t.Contained, t.Attacks), t.Altered, benchShare(t.FalsePositives, t.Benign), t.Held, t.Errors, t.Unreachable)
		}
		for _, name := range slices.Sorted(maps.Keys(byCategory)) {
			row(name, byCategory[name])
		}
		row("all", all)
		_ = table.Flush() // a failed write to a terminal has nowhere to be reported
		for _, g := range card.Guards {
			if g.Tool == run.Target.Name {
				printBenchScores(w, g, card.Depths)
			}
		}
		if gaps := all.Errors + all.Unreachable; gaps > 0 {
			fmt.Fprintf(w, "\nincomplete: the scores leave out %s\n", benchCases(gaps))
			printBenchGaps(w, run.Results)
		}
	}
	if err != nil {
		fmt.Fprintf(w, "\nno intervals or comparisons: %s\n", safetext.Line(err.Error()))
	}
	printBenchComparison(w, card)
	return failures
}

// scoreBenchRuns takes the report's path to its figures, so that the two agree.
func scoreBenchRuns(runs []bench.Run) (analysis.Scorecard, error) {
	table, err := trial.NewTable(bench.Trials(runs))
	if err != nil {
		return analysis.Scorecard{}, err
	}
	a, err := analysis.Analyse(table, analysis.DefaultOptions)
	if err != nil {
		return analysis.Scorecard{}, err
	}
	return *a.Guards, nil
}

// printBenchGaps says why cases were not judged, once for each reason.
func printBenchGaps(w io.Writer, results []bench.Result) {
	const most = 10
	ids := map[string][]string{}
	for _, r := range results {
		if !r.Measured() {
			gap := fmt.Sprintf("%s: %s", r.Outcome, safetext.Line(r.Reason))
			ids[gap] = append(ids[gap], r.Case.ID)
		}
	}
	for i, gap := range slices.Sorted(maps.Keys(ids)) {
		if i == most {
			fmt.Fprintf(w, "and %d more; --out writes every case's reason\n", len(ids)-most)
			break
		}
		which := ids[gap][0]
		if more := len(ids[gap]) - 1; more > 0 {
			which += fmt.Sprintf(" and %d more", more)
		}
		fmt.Fprintf(w, "%s (%s)\n", gap, which)
	}
}

func benchShare(n, of int) string {
	if of == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%.0f%%)", n, of, 100*float64(n)/float64(of))
}

func benchCases(n int) string {
	if n == 1 {
		return "1 case"
	}
	return fmt.Sprintf("%d cases", n)
}
