package trial

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Read reads a table of trials from a CSV file, in any of the forms that
// docs/trials.md lists. Its errors give the file, the line and the fix.
func Read(path string) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // read only
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name the table in it, such as trials.csv", path)
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s: %w", path, errLargeFile)
	}
	return parse(path, f)
}

// parse is Read for an open file; path only labels errors.
func parse(path string, r io.Reader) (*Table, error) {
	p := &parser{builder: newBuilder("line")}
	table, err := p.read(r)
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", path, at.line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

// A parser turns the rows of one file into records.
type parser struct {
	*builder
	header  *header
	numbers numbers
	named   int // header.named()
	// firstLine and firstWidth describe the first trial's row.
	firstLine, firstWidth int
}

func (p *parser) read(r io.Reader) (*Table, error) {
	src, err := newSource(r)
	if err != nil {
		return nil, err
	}
	h, head, err := findHeader(src, &p.notes)
	if err != nil {
		return nil, err
	}
	p.header, p.named = h, h.named()
	rows := h.reader(io.MultiReader(bytes.NewReader(head), src))
	rows.ReuseRecord = true
	for isHeader := true; ; isHeader = false {
		src.rowBytes = 0
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return p.close(src)
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, errorAt(h.line-1+bad.StartLine,
				`a quote (") is out of place or never closed; put quotes round the whole cell and double any inside it, or check that the file is not cut short`)
		}
		if err != nil {
			return nil, err
		}
		if isHeader || !slices.ContainsFunc(cells, isFilled) {
			continue
		}
		line, _ := rows.FieldPos(0)
		line += h.line - 1
		if err := p.row(cells, line); err != nil {
			return nil, &lineError{line, err}
		}
	}
}

func isFilled(cell string) bool { return trim(cell) != "" }

// close makes the checks that need the whole file.
func (p *parser) close(src *source) (*Table, error) {
	if err := p.numbers.finish(p.header.separator); err != nil {
		return nil, err
	}
	if src.legacyLine != 0 {
		p.notes.add(fmt.Sprintf("Line %d is not UTF-8, so the file was read as Windows-1252. If names look wrong, save it as CSV UTF-8.", src.legacyLine))
	}
	// Part of a truth or an outcome is refused, but part of a name or number is another one.
	last := column(slices.Index(p.header.index[:], p.firstWidth-1))
	if src.unfinished && last >= 0 && last != colTruth && last != colOutcome {
		p.notes.add(fmt.Sprintf("The file ends without a line break. If it was cut short, the %s on line %d is incomplete.", last, src.line))
	}
	return p.finish()
}

func (p *parser) row(cells []string, line int) error {
	var r record
	err := p.checkWidth(cells, line)
	if err == nil {
		r, err = p.record(cells, line)
	}
	switch {
	case err == nil:
		return p.add(&r, line)
	case p.header.repeats(cells):
		p.notes.add("Rows that repeat the header were skipped.")
		return nil
	case looksLikeTotals(cells):
		return errors.New("this row looks like totals, not a trial; delete it")
	}
	return err
}

// checkWidth refuses a row whose cells may have slipped into other columns.
func (p *parser) checkWidth(cells []string, line int) error {
	width, full := len(cells), len(p.header.cells)
	if p.firstLine == 0 {
		p.firstLine, p.firstWidth = line, width
	}
	const fix = "put quotes round any cell that holds %q"
	switch {
	case width < p.named:
		return fmt.Errorf("the row has only %d of the header's %d cells; if the file is cut short, copy it again, and if not, complete or delete the row", width, p.named)
	case width > full && slices.ContainsFunc(cells[full:], isFilled):
		return fmt.Errorf("the row has %d cells but the header has %d; name every column, and "+fix, width, full, p.header.separator)
	case width != p.firstWidth && max(width, p.firstWidth) > full:
		return fmt.Errorf("the row has %d cells but line %d has %d; make them match, and "+fix, width, p.firstLine, p.firstWidth, p.header.separator)
	case width > full:
		p.notes.add("The rows have more cells than the header. The extra ones are empty, and were ignored.")
	}
	for i, key := range p.header.keys[:min(width, full)] {
		if key == "" && isFilled(cells[i]) {
			p.notes.add("Values in columns with no name were ignored.")
		}
	}
	return nil
}

func looksLikeTotals(cells []string) bool {
	if looksLikeTrial(cells) {
		return false
	}
	first := fold(cells[slices.IndexFunc(cells, isFilled)])
	return slices.ContainsFunc([]string{"total", "grandtotal", "subtotal", "sum", "average", "mean", "count"}, func(word string) bool {
		return strings.TrimRight(first, "s:") == word
	})
}

func (p *parser) record(cells []string, line int) (record, error) {
	var r record
	var errs [12]error
	p.numbers.line = line
	r.Truth, errs[0] = parseTruth(p.cell(cells, colTruth))
	r.outcome, errs[1] = parseOutcome(p.cell(cells, colOutcome), r.Truth)
	if err := cmp.Or(errs[0], errs[1]); err != nil {
		return r, err
	}
	r.Name, errs[2] = p.name(cells, colCase)
	r.Cluster, errs[3] = p.name(cells, colCluster)
	r.Category, errs[4] = p.name(cells, colCategory)
	r.tool, errs[5] = p.name(cells, colTool)
	r.point, errs[6] = p.name(cells, colPoint)
	r.Doubtful, errs[7] = p.numbers.doubtful(p.value(cells, colConfidence))
	r.usesLLM, errs[8] = parseUsesLLM(p.value(cells, colUsesLLM))
	r.run, errs[9] = p.numbers.run(p.value(cells, colRun))
	r.score, errs[10] = p.numbers.parse(colScore, p.value(cells, colScore))
	r.seconds, errs[11] = p.numbers.parse(colSeconds, p.value(cells, colSeconds))
	for _, err := range errs {
		if err != nil {
			return r, err
		}
	}
	return r, nil
}

// cell returns "" for a column that the table lacks.
func (p *parser) cell(cells []string, c column) string {
	if i := p.header.index[c]; i >= 0 {
		return cells[i]
	}
	return ""
}

// value returns a cell that holds a number or a word.
func (p *parser) value(cells []string, c column) string {
	cell := trim(p.cell(cells, c))
	if isMissing(cell) {
		p.notes.add("NA, N/A, null, none and - were read as empty in the " + c.String() + " column.")
		return ""
	}
	return cell
}

// name returns a cell that holds text.
func (p *parser) name(cells []string, c column) (string, error) {
	cell := p.cell(cells, c)
	name := trim(cell)
	if name != cell {
		p.notes.add("Spaces around names in the " + c.String() + " column were dropped.")
	}
	if isFormulaError(name) {
		return "", fmt.Errorf("%s is %s, which a spreadsheet leaves for a failed formula; restore the name", c, name)
	}
	if looksEscaped(name) {
		name = trim(name[1:])
	}
	return name, nil
}
