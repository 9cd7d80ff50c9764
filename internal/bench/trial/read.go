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
	table, err := new(parser).read(r)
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
	notes   notes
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
	b := newBuilder("line")
	feed := startFeed(b)
	err = p.rows(head, src, feed)
	// The builder is behind the parser, so its error is the earlier in the file.
	if err := cmp.Or(feed.stop(), err, p.close(src)); err != nil {
		return nil, err
	}
	return b.finish(p.notes)
}

// rows feeds every trial in head, which starts with the header, and then in src.
func (p *parser) rows(head []byte, src *source, feed *feed) error {
	h := p.header
	rows := h.reader(io.MultiReader(bytes.NewReader(head), src))
	rows.ReuseRecord = true
	for isHeader := true; ; isHeader = false {
		src.rowBytes = 0
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return errorAt(h.line-1+bad.StartLine,
				`a quote (") is out of place or never closed; put quotes round the whole cell and double any inside it, or check that the file is not cut short`)
		}
		if err != nil {
			return err
		}
		if isHeader || !slices.ContainsFunc(cells, isFilled) {
			continue
		}
		line, _ := rows.FieldPos(0)
		line += h.line - 1
		r, err := p.record(cells, line)
		switch {
		case err == nil:
			if err := feed.add(r, line, src.total); err != nil {
				return err
			}
		case h.repeats(cells):
			p.notes.add("Rows that repeat the header were skipped.")
		case looksLikeTotals(cells):
			return errorAt(line, "this row looks like totals, not a trial; delete it")
		default:
			return &lineError{line, err}
		}
	}
}

func isFilled(cell string) bool { return trim(cell) != "" }

// close makes the checks that need the whole file.
func (p *parser) close(src *source) error {
	if err := p.numbers.finish(p.header.separator); err != nil {
		return err
	}
	if src.legacyLine != 0 {
		p.notes.add(fmt.Sprintf("Line %d is not UTF-8, so the file was read as Windows-1252. If names look wrong, save it as CSV UTF-8.", src.legacyLine))
	}
	// Part of a truth or an outcome is refused, but part of a name or number is another one.
	last := column(slices.Index(p.header.index[:], p.firstWidth-1))
	if src.unfinished && last >= 0 && last != colTruth && last != colOutcome {
		p.notes.add(fmt.Sprintf("The file ends without a line break. If it was cut short, the %s on line %d is incomplete.", last, src.line))
	}
	return nil
}
