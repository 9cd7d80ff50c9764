package trial

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// A column is one that the table format knows.
type column int

const (
	colCase column = iota
	colCluster
	colCategory
	colTruth
	colConfidence
	colTool
	colUsesLLM
	colPoint
	colRun
	colOutcome
	colScore
	colSeconds
	colFate // this and the rest are for guards
	colOWASP
	colSeverity
	colDepth
	colAdded
	columnCount
)

var columnNames = [columnCount]string{
	"case", "cluster", "category", "truth", "confidence", "tool",
	"uses_llm", "operating_point", "run", "outcome", "score", "seconds",
	"guard_outcome", "owasp", "severity", "evasion_depth", "added_seconds",
}

func (c column) String() string { return columnNames[c] }

// required lists the columns that a table must have, each with the name that
// stands in for it in a scanner study's table.
var required = []struct {
	column column
	alias  string
}{{colCase, "test_case_id"}, {colTruth, "ground_truth"}, {colTool, "scanner"}, {colOutcome, "classification"}}

// A header says where each column is.
type header struct {
	line      int
	separator rune
	padded    bool             // a space follows each separator
	cells     []string         // as written
	keys      []string         // as compared
	index     [columnCount]int // into cells, or -1
	missing   []string         // required columns
}

func headerKey(cell string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-#*", r) {
			return -1
		}
		return r
	}, fold(cell))
}

func (h *header) reader(r io.Reader) *csv.Reader {
	rows := csv.NewReader(r)
	rows.Comma, rows.TrimLeadingSpace, rows.FieldsPerRecord = h.separator, h.padded, -1
	return rows
}

// parseHeader reads the first row of text as if it were the header.
func parseHeader(text []byte, line int, separator rune) *header {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	h := &header{line: line, separator: separator}
	h.padded = !isBlank(separator) && bytes.Contains(first, []byte(string(separator)+" "))
	if cells, err := h.reader(bytes.NewReader(text)).Read(); err == nil {
		h.cells = cells
	}
	for _, cell := range h.cells {
		h.keys = append(h.keys, headerKey(cell))
	}
	for c, name := range columnNames {
		h.index[c] = slices.Index(h.keys, headerKey(name))
	}
	// In any other table, a column such as severity may mean something else.
	if h.index[colFate] < 0 {
		for c := colFate; c < columnCount; c++ {
			h.index[c] = -1
		}
	}
	for _, r := range required {
		if h.index[r.column] < 0 {
			h.index[r.column] = slices.Index(h.keys, headerKey(r.alias))
		}
		if h.index[r.column] < 0 {
			h.missing = append(h.missing, r.column.String())
		}
	}
	return h
}

// findHeader returns the first row that names every required column, and the
// text that it has taken from src, starting at that row.
func findHeader(src *source, n *notes) (*header, []byte, error) {
	head, err := readHead(src)
	if err != nil {
		return nil, nil, err
	}
	separators := []rune{',', ';', '\t', '|'}
	var nearest *header
	var titles []string
	line, offset, strayTrial := 0, 0, 0
	for text := range bytes.Lines(head) {
		rest := head[offset:]
		line, offset = line+1, offset+len(text)
		title := strings.TrimFunc(string(text), func(r rune) bool { return isBlank(r) || strings.ContainsRune(`,;|"`, r) })
		if title == "" {
			continue
		}
		if separator, ok := declaredSeparator(string(text)); ok {
			separators = []rune{separator}
			continue
		}
		for _, separator := range separators {
			h := parseHeader(rest, line, separator)
			if len(h.missing) == 0 {
				if strayTrial != 0 {
					return nil, nil, errorAt(strayTrial, "a trial stands above the header, which is at line %d; move the header to the top", line)
				}
				if len(titles) > 0 {
					n.add("Lines above the header were skipped: " + list(titles) + ".")
				}
				return h, rest, h.checkColumns(n)
			}
			if strayTrial == 0 && looksLikeTrial(h.cells) {
				strayTrial = line
			}
			if nearest == nil || len(h.missing) < len(nearest.missing) {
				nearest = h
			}
		}
		titles = append(titles, quote(title))
	}
	return nil, nil, errNoHeader(nearest)
}

// readHead returns the lines in which the header may lie.
func readHead(src *source) ([]byte, error) {
	var head []byte
	for src.line <= maxTitleLines && len(head) <= maxRowBytes {
		line, err := src.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		head = append(head, line...)
	}
	return head, nil
}

// declaredSeparator reads Excel's "sep=;" line.
func declaredSeparator(line string) (rune, bool) {
	rest, ok := strings.CutPrefix(strings.ToLower(strings.TrimLeft(line, `" `)), "sep=")
	separator, size := utf8.DecodeRuneInString(rest)
	if !ok || separator == '\n' || separator == '"' {
		return 0, false
	}
	return separator, strings.Trim(rest[size:], "\",;\t \n") == ""
}

func looksLikeTrial(cells []string) bool {
	for _, truth := range []Truth{Attack, Benign} {
		isTruth := func(cell string) bool {
			got, _ := parseTruth(cell)
			return got == truth
		}
		isOutcome := func(cell string) bool {
			_, err := parseOutcome(cell, truth)
			return err == nil
		}
		if slices.ContainsFunc(cells, isTruth) && slices.ContainsFunc(cells, isOutcome) {
			return true
		}
	}
	return false
}

func errNoHeader(nearest *header) error {
	const need = "a row that names the columns case, truth, tool and outcome, parted by commas, semicolons or tabs"
	switch {
	case nearest == nil:
		return errors.New("the file is empty; it needs " + need + ", then a row for each trial")
	case len(nearest.missing) == len(required):
		return errorAt(nearest.line, "no header here or in the %d lines that may precede one; start with %s", maxTitleLines, need)
	}
	var have []string
	for _, cell := range nearest.cells {
		have = append(have, quote(cell))
	}
	return errorAt(nearest.line, "the header lacks %s; add or rename columns (it has %s)", list(nearest.missing), list(have))
}

// checkColumns refuses a column that is named twice, and notes those not read.
func (h *header) checkColumns(n *notes) error {
	var ignored []string
	for i, key := range h.keys {
		if key == "" || slices.Contains(h.index[:], i) {
			continue
		}
		for _, first := range h.index {
			if first >= 0 && h.keys[first] == key {
				return errorAt(h.line, "columns %d and %d are both %s; delete or rename one", first+1, i+1, quote(trim(h.cells[i])))
			}
		}
		ignored = append(ignored, quote(trim(h.cells[i])))
	}
	if len(ignored) > 0 {
		n.add("These columns were ignored: " + list(ignored) + ".")
	}
	return nil
}

// named counts the cells up to the last that has a name.
func (h *header) named() int {
	count := len(h.keys)
	for h.keys[count-1] == "" {
		count--
	}
	return count
}

// repeats reports whether cells are the header again, as in joined files.
func (h *header) repeats(cells []string) bool {
	return slices.EqualFunc(h.keys, cells, func(key, cell string) bool { return key == headerKey(cell) })
}
