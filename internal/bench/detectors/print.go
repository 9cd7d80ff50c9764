package detectors

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"stockade.example/stockade/internal/safetext"
)

// Print writes the main figures for a terminal.
func (r *Results) Print(w io.Writer) {
	for _, note := range r.Notes {
		fmt.Fprintln(w, safetext.Line(note))
	}
	main := r.metricsTable()
	main.columns = strings.Split("detector,channel,attacks,benign,errors,accuracy,macro-F1,attack rec.,benign rec.,AUROC,@1% FP,@0.1% FP,score s,train s", ",")
	main.print(w)
	recallGrid("perturbed", r.perturbationsTable()).print(w)
	recallGrid("source left out", r.foldsTable()).print(w)
}

// recallGrid turns a table of metrics into one line for each of its scopes,
// with both recalls under each detector.
func recallGrid(heading string, long table) table {
	attack, benign := slices.Index(long.columns, "attack_recall"), slices.Index(long.columns, "benign_recall")
	var names, scopes []string
	recalls := map[[2]string]string{}
	for _, row := range long.rows {
		name, scope := row[0].text, row[1].text
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
		recalls[[2]string{name, scope}] = strings.Join(render([]cell{row[attack], row[benign]}, safetext.Line, "-"), " / ")
	}
	grid := table{columns: append([]string{heading + " (attack / benign recall)"}, names...)}
	for _, scope := range scopes {
		row := []cell{text(scope)}
		for _, name := range names {
			row = append(row, cell{recalls[[2]string{name, scope}], true})
		}
		grid.add(row...)
	}
	return grid
}

func (t table) print(w io.Writer) {
	if len(t.rows) == 0 {
		return
	}
	heading := make([]cell, len(t.columns))
	for i, name := range t.columns {
		heading[i] = text(name)
	}
	fmt.Fprintln(w)
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range slices.Concat([][]cell{heading}, t.rows) {
		fmt.Fprintln(aligned, strings.Join(render(row, safetext.Line, "-"), "\t"))
	}
	_ = aligned.Flush() // a failed write to a terminal has nowhere to be reported
}
