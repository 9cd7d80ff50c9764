package audit

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/safetext"
)

// maxRows bounds the tables that people read. CSV and JSON have every row.
const maxRows = 20

// A Format renders a Summary, keeping the text in it as text.
type Format func(*Summary) ([]byte, error)

// ParseFormat returns the format with the given name.
func ParseFormat(name string) (Format, error) {
	switch name {
	case "text":
		return asText, nil
	case "csv":
		return asCSV, nil
	case "json":
		return asJSON, nil
	case "markdown":
		return asMarkdown, nil
	}
	return nil, fmt.Errorf("unknown format %q: use text, csv, json or markdown", name)
}

type table struct {
	title  string
	header []string
	rows   [][]string
}

// tables returns the tables that have rows, with escape applied to each cell.
func (s *Summary) tables(escape func(string) string) []table {
	var tables []table
	add := func(title string, header []string, n int, row func(i int) []string) {
		if n > maxRows {
			title += fmt.Sprintf(" (top %d of %d)", maxRows, n)
		}
		t := table{title: title, header: header}
		for i := range min(n, maxRows) {
			cells := row(i)[:len(header)]
			for j := range cells {
				cells[j] = escape(cells[j])
			}
			t.rows = append(t.rows, cells)
		}
		if n > 0 {
			tables = append(tables, t)
		}
	}
	addCounts := func(title string, counts []Count, header ...string) {
		add(title, header, len(counts), func(i int) []string {
			return []string{strconv.Itoa(counts[i].Count), counts[i].Name, counts[i].Reason}
		})
	}
	addCounts("Verdicts", s.Verdicts, "count", "verdict")
	addCounts("Tools", s.Tools, "count", "tool")
	addCounts("Threats", s.Threats, "count", "threat")
	addCounts("Denials", s.Denials, "count", "rule", "reason")
	add("Highest risks", []string{"risk", "id", "time", "verdict", "tool", "reason"}, len(s.Risks), func(i int) []string {
		r := s.Risks[i]
		return []string{strconv.Itoa(r.Risk), strconv.FormatUint(r.ID, 10), stamp(r.Time), r.Verdict, r.Tool, r.Reason}
	})
	return tables
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func (s *Summary) headline() string {
	line := fmt.Sprintf("Decisions: %d", s.Records)
	if s.Records > 0 {
		line += fmt.Sprintf(", from %s to %s", stamp(s.First), stamp(s.Last))
	}
	if s.Damaged > 0 {
		line += fmt.Sprintf(". Damaged lines left out: %d", s.Damaged)
	}
	return line
}

func asText(s *Summary) ([]byte, error) {
	var b bytes.Buffer
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, s.headline())
	for _, t := range s.tables(safetext.Line) {
		fmt.Fprintf(w, "\n%s\n", t.title)
		for _, row := range append([][]string{t.header}, t.rows...) {
			fmt.Fprintf(w, "  %s\n", strings.Join(row, "\t"))
		}
	}
	err := w.Flush()
	return b.Bytes(), err
}

func asMarkdown(s *Summary) ([]byte, error) {
	b := fmt.Appendf(nil, "# Audit report\n\n%s\n", s.headline())
	for _, t := range s.tables(safetext.Markdown) {
		b = fmt.Appendf(b, "\n## %s\n\n| %s |\n|%s\n", t.title, strings.Join(t.header, " | "), strings.Repeat("---|", len(t.header)))
		for _, row := range t.rows {
			b = fmt.Appendf(b, "| %s |\n", strings.Join(row, " | "))
		}
	}
	return b, nil
}

// asCSV writes one table, whose first column says what each row counts.
func asCSV(s *Summary) ([]byte, error) {
	rows := [][]string{{"section", "name", "count", "reason", "risk", "id", "time", "verdict"}}
	addCounts := func(section string, counts []Count) {
		for _, c := range counts {
			rows = append(rows, []string{section, safetext.Cell(c.Name), strconv.Itoa(c.Count), safetext.Cell(c.Reason), "", "", "", ""})
		}
	}
	addCounts("total", []Count{{Name: "records", Count: s.Records}, {Name: "damaged_lines", Count: s.Damaged}})
	addCounts("verdict", s.Verdicts)
	addCounts("tool", s.Tools)
	addCounts("threat", s.Threats)
	addCounts("denial", s.Denials)
	for _, r := range s.Risks {
		rows = append(rows, []string{
			"risk", safetext.Cell(r.Tool), "", safetext.Cell(r.Reason),
			strconv.Itoa(r.Risk), strconv.FormatUint(r.ID, 10), stamp(r.Time), safetext.Cell(r.Verdict),
		})
	}
	var b bytes.Buffer
	err := csv.NewWriter(&b).WriteAll(rows)
	return b.Bytes(), err
}

func asJSON(s *Summary) ([]byte, error) {
	b, err := json.Marshal(s, jsontext.WithIndent("  "), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	return append(b, '\n'), err
}
