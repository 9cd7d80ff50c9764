package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/phrase"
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
		fmt.Fprintf(w, "%s: %d of %s judged\n\n", run.Target.Name, all.Attacks+all.Benign, phrase.Count(len(run.Results), "case"))
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "category\tcontained\taltered\tfalse positives\theld\terrors\tunreachable")
		row := func(name string, t bench.Tally) {
			fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%d\t%d\t%d\n", name,
				phrase.Share(t.Contained, t.Attacks), t.Altered, phrase.Share(t.FalsePositives, t.Benign), t.Held, t.Errors, t.Unreachable)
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
			fmt.Fprintf(w, "\nincomplete: the scores leave out %s\n", phrase.Count(gaps, "case"))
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
	gaps := phrase.Reasons{}
	for _, r := range results {
		if !r.Measured() {
			gaps.Add(fmt.Sprintf("%s: %s", r.Outcome, safetext.Line(r.Reason)), r.Case.ID)
		}
	}
	for _, line := range gaps.Lines("results.jsonl") {
		fmt.Fprintln(w, line)
	}
}
