package scanners

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/bench/servers"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/safetext"
)

// A Summary is a run, scored in each way.
type Summary struct {
	results *Results
	// Analyses are in the order of scorings.
	Analyses []*analysis.Analysis
}

// Summarise scores the run.
func (r *Results) Summarise() (*Summary, error) {
	s := &Summary{results: r}
	for _, by := range scorings {
		table, err := trial.NewTable(r.Trials(by))
		if err != nil {
			return nil, err
		}
		table.Notes = append(table.Notes, "The scoring is by "+by.Name+". "+by.Meaning+" "+Page+" has all three scorings.")
		table.Notes = append(table.Notes, r.method()...)
		a, err := analysis.Analyse(table, analysis.DefaultOptions)
		if err != nil {
			return nil, err
		}
		s.Analyses = append(s.Analyses, a)
	}
	return s, nil
}

// method says what ran on what.
func (r *Results) method() []string {
	roles := map[servers.Role]int{}
	for _, s := range servers.All(r.runner.Cases) {
		roles[s.Role]++
	}
	notes := []string{fmt.Sprintf("Flawed servers: %d, each with a fixed twin. Decoys: %d.", roles[servers.Flawed], roles[servers.Decoy])}
	for _, s := range r.runner.Scanners {
		where := "with no seal"
		if r.runner.seals(s) {
			where = "in a seal, with no network"
		}
		if s.together {
			where += ", on all servers at once"
		}
		note := fmt.Sprintf("%s, version %s, ran %s, as: %s.", s.Name, cmp.Or(s.Version, "unknown"), where, strings.Join(s.command, " "))
		for _, input := range s.Inputs {
			note += fmt.Sprintf(" The SHA-256 of %s starts %s.", input.Name, input.SHA256[:16])
		}
		notes = append(notes, note)
	}
	return notes
}

// Warnings are what a reader should know before trusting the scores.
func (s *Summary) Warnings() []string {
	warnings := slices.Clone(s.Analyses[0].Warnings)
	for _, scanner := range s.results.runner.Scanners {
		if scanner.Checked != "" && scanner.Version != "" && scanner.Version != scanner.Checked {
			warnings = append(warnings, fmt.Sprintf("%s is version %s, and its adapter was checked against %s.", scanner.Name, scanner.Version, scanner.Checked))
		}
		if !s.results.classifies(scanner) {
			warnings = append(warnings, fmt.Sprintf("No finding of %s names a CWE or OWASP class, so it has no score by class, and its pairs count any finding. "+
				"Set class in its adapter, or tag its SARIF rules.", scanner.Name))
		}
	}
	return warnings
}

// Counts gives the scans that were taken from an earlier run, and those that ended in an error.
func (r *Results) Counts() (resumed, failed int) {
	for _, s := range r.scans {
		if s.resumed {
			resumed++
		} else if s.err != nil {
			failed++
		}
	}
	return resumed, failed
}

// problems says why scans failed, once for each scanner and reason.
func (r *Results) problems() []string {
	reasons := phrase.Reasons{}
	for _, s := range r.scans {
		if s.err != nil {
			reasons.Add(s.scanner.Name+": "+safetext.Clip(s.err.Error(), 300), s.server.ID())
		}
	}
	return reasons.Lines(scansFile)
}

// scores is a table of each scanner at its best point, under a header.
func scores(a *analysis.Analysis) [][]string {
	rows := [][]string{{"scanner", "best point", "caught", "false alarms", "Youden (95% interval)", "errors", "unsupported"}}
	for _, t := range a.Tools {
		p := t.Best.All
		rows = append(rows, []string{
			t.Name, t.Best.Name, phrase.Share(p.TP, p.TP+p.FN), phrase.Share(p.FP, p.FP+p.TN), index(p.Youden), strconv.Itoa(p.Errors), strconv.Itoa(p.Unsupported),
		})
	}
	return rows
}

func index(e stats.Estimate) string {
	if !e.Value.Defined {
		return "-"
	}
	return fmt.Sprintf("%.2f (%.2f to %.2f)", e.Value.X, e.Low.X, e.High.X)
}

// Print writes the scores, and why any scans failed, for a terminal.
func (s *Summary) Print(w io.Writer) {
	for i, by := range scorings {
		fmt.Fprintf(w, "by %s\n", by.Name)
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, row := range scores(s.Analyses[i]) {
			fmt.Fprintln(table, "  "+strings.Join(mapped(row, safetext.Line), "\t"))
		}
		_ = table.Flush() // a failed write to a terminal has nowhere to be reported
		fmt.Fprintln(w)
	}
	for _, problem := range s.results.problems() {
		fmt.Fprintf(w, "error: %s\n", safetext.Line(problem))
	}
}

func mapped(texts []string, change func(string) string) (changed []string) {
	for _, text := range texts {
		changed = append(changed, change(text))
	}
	return changed
}
