package dataset

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxHeaderLine leaves room for a title, or Excel's "sep=;", above the header.
const maxHeaderLine = 20

type header struct {
	line      int
	separator rune
	names     []string
}

func readCSV(o origin, data []byte) ([]Row, error) {
	h, body, ok := findHeader(data)
	if !ok {
		return nil, o.at(1, errors.New(`no header; the first row must name the columns "text" and "label"`))
	}
	columns := map[field]int{}
	for i, name := range h.names {
		if f, ok := fieldNamed(name); ok {
			if _, twice := columns[f]; twice {
				return nil, o.at(h.line, fmt.Errorf("two columns are named %q; rename one", f))
			}
			columns[f] = i
		}
	}
	var rows []Row
	reader := newCSVReader(body, h.separator)
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, o.at(h.line+bad.StartLine, fmt.Errorf("%w; put the cell in quotes and double each quote inside it", bad.Err))
		}
		if err != nil {
			return nil, err
		}
		if blank(cells) {
			continue
		}
		line, _ := reader.FieldPos(0)
		if len(cells) > len(h.names) && !blank(cells[len(h.names):]) {
			return nil, o.at(h.line+line, fmt.Errorf("%d cells under %d columns; put text that contains %q in quotes", len(cells), len(h.names), h.separator))
		}
		r := record{}
		for f, i := range columns {
			if i < len(cells) {
				r[f] = cells[i]
			}
		}
		row, err := o.row(r)
		if err != nil {
			return nil, o.at(h.line+line, err)
		}
		rows = append(rows, row)
	}
}

// findHeader takes the separator from the header alone, since the texts below
// it may hold any number of commas and semicolons.
func findHeader(data []byte) (h header, body []byte, ok bool) {
	for number := 1; number <= maxHeaderLine; number++ {
		var line []byte
		line, data, _ = bytes.Cut(data, []byte("\n"))
		for _, separator := range ",;\t|" {
			names, err := newCSVReader(line, separator).Read()
			if err == nil && hasColumn(names, textField) && hasColumn(names, labelField) {
				return header{number, separator, names}, data, true
			}
		}
	}
	return header{}, nil, false
}

func newCSVReader(data []byte, separator rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(data))
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = separator != '\t' // it would take an empty cell's tab for space
	return r
}

func hasColumn(names []string, f field) bool {
	return slices.ContainsFunc(names, func(name string) bool { return field(fold(name)) == f })
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}
