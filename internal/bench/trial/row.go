package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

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
	if err := p.checkWidth(cells, line); err != nil {
		return r, err
	}
	var errs [13]error
	p.numbers.line = line
	r.Truth, errs[0] = parseTruth(p.cell(cells, colTruth))
	r.outcome, errs[1] = parseOutcome(p.cell(cells, colOutcome), r.Truth)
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
	if p.header.index[colFate] >= 0 {
		errs[12] = p.readGuard(&r, cells)
	}
	return r, cmp.Or(errs[:]...)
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
		name = name[1:]
	}
	return tidy(name), nil
}
