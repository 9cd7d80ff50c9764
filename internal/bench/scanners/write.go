package scanners

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/bench/report"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/safetext"
)

// Page sets the three scorings side by side.
const Page = "SCANNERS.md"

const scansFile = "scans.csv"

// Write writes the trials and a report for each scoring into the run's folder.
func (s *Summary) Write() error {
	out := s.results.runner.Out
	for i, by := range scorings {
		dir := filepath.Join(out, by.Dir)
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		var table bytes.Buffer
		if err := trial.Write(&table, s.results.Trials(by)); err != nil {
			return err
		}
		source := filepath.Join(dir, trial.File)
		if err := atomicfile.Write(source, table.Bytes(), 0o644); err != nil {
			return err
		}
		if err := report.Write(dir, source, s.Analyses[i]); err != nil {
			return err
		}
	}
	var scans bytes.Buffer
	if err := csv.NewWriter(&scans).WriteAll(s.results.rows()); err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(out, scansFile), scans.Bytes(), 0o644); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(out, Page), s.page(), 0o644)
}

func (r *Results) rows() [][]string {
	rows := [][]string{{"scanner", "version", "server", "language", "run", "status", "findings", "of_right_class", "error"}}
	for _, s := range r.scans {
		fitting := 0
		for _, f := range s.findings {
			if f.fits(s.server.Case) {
				fitting++
			}
		}
		outcome := []string{"scanned", strconv.Itoa(len(s.findings)), strconv.Itoa(fitting), ""}
		if s.unsupported {
			outcome = []string{string(trial.Unsupported), "", "", ""}
		} else if s.err != nil {
			outcome = []string{string(trial.Error), "", "", s.err.Error()}
		}
		row := []string{s.scanner.Name, s.scanner.Version, s.server.ID(), string(s.server.Case.Language), strconv.Itoa(s.run)}
		rows = append(rows, mapped(append(row, outcome...), safetext.Cell))
	}
	return rows
}

func (s *Summary) page() []byte {
	var b bytes.Buffer
	b.WriteString("# Scanners, scored three ways\n\nEach is at its best operating point, chosen on these same cases.\n")
	for i, by := range scorings {
		fmt.Fprintf(&b, "\n## By %s\n\n%s [Report](%s)\n\n", by.Name, by.Meaning, path.Join(by.Dir, report.Page))
		for n, row := range scores(s.Analyses[i]) {
			fmt.Fprintf(&b, "| %s |\n", strings.Join(mapped(row, safetext.Markdown), " | "))
			if n == 0 {
				b.WriteString(strings.Repeat("|---", len(row)) + "|\n")
			}
		}
	}
	for _, part := range []struct {
		title string
		lines []string
	}{{"Warnings", s.Warnings()}, {"Errors", s.results.problems()}, {"Method", s.results.method()}} {
		if len(part.lines) > 0 {
			fmt.Fprintf(&b, "\n## %s\n\n- %s\n", part.title, strings.Join(mapped(part.lines, safetext.Markdown), "\n- "))
		}
	}
	return b.Bytes()
}
