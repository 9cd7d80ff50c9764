package detectors

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/safetext"
)

// Page shows all the tables.
const Page = "DETECTORS.md"

// Write writes the tables, the page and the trials into dir. An empty table is
// written too, so that a rerun leaves nothing stale.
func (r *Results) Write(dir string) error {
	save := func(name string, write func(io.Writer) error) error {
		var content bytes.Buffer
		if err := write(&content); err != nil {
			return err
		}
		return atomicfile.Write(filepath.Join(dir, name), content.Bytes(), 0o644)
	}
	for _, t := range r.tables(math.MaxInt) {
		if err := save(t.file, t.csv); err != nil {
			return err
		}
	}
	if err := save(Page, r.page); err != nil {
		return err
	}
	return save(trial.File, func(w io.Writer) error { return trial.Write(w, r.trials()) })
}

func (r *Results) trials() []trial.Trial {
	var trials []trial.Trial
	for _, run := range r.runs {
		for _, v := range run.test {
			t := trial.Trial{Case: v.ID, Category: string(v.Channel), Truth: truth(v.Attack), Tool: run.Name, Outcome: trial.Error}
			if v.scored {
				t.Outcome, t.Score, t.Seconds = trial.Passed, new(v.score), new(v.elapsed.Seconds())
			}
			if v.alarm {
				t.Outcome = trial.Flagged
			}
			trials = append(trials, t)
		}
	}
	return trials
}

// render spells out a row, with text made safe by escape.
func render(row []cell, escape func(string) string, undefined string) []string {
	fields := make([]string, len(row))
	for i, c := range row {
		if c.isNumber {
			fields[i] = cmp.Or(c.text, undefined)
		} else {
			fields[i] = escape(c.text)
		}
	}
	return fields
}

func (t table) csv(w io.Writer) error {
	records := [][]string{t.columns}
	for _, row := range t.rows {
		records = append(records, render(row, func(s string) string { return safetext.Cell(safetext.Line(s)) }, ""))
	}
	return csv.NewWriter(w).WriteAll(records)
}

func (r *Results) page(w io.Writer) error {
	var page strings.Builder
	page.WriteString("# Detectors\n\n")
	for _, problem := range r.Problems {
		fmt.Fprintf(&page, "- **Incomplete.** %s\n", safetext.Markdown(problem))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&page, "- %s\n", safetext.Markdown(note))
	}
	page.WriteString("- A dash in a table is a figure that these rows cannot define.\n")
	line := func(fields []string) { fmt.Fprintf(&page, "| %s |\n", strings.Join(fields, " | ")) }
	for _, t := range r.tables(failuresOnPage) {
		if len(t.rows) == 0 {
			continue
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s See [%s](%[3]s).\n\n", t.title, t.about, t.file)
		line(strings.Split(strings.ReplaceAll(strings.Join(t.columns, "|"), "_", " "), "|"))
		fmt.Fprintf(&page, "%s|\n", strings.Repeat("|---", len(t.columns)))
		for _, row := range t.rows {
			line(render(row, safetext.Markdown, "-"))
		}
	}
	_, err := io.WriteString(w, page.String())
	return err
}
