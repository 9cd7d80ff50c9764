package trial

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"stockade.example/stockade/internal/textfile"
)

// A source turns a file into lines of UTF-8 that end in LF.
type source struct {
	scanner *bufio.Scanner
	line    int    // lines returned so far
	total   int    // and their bytes
	current []byte // the last of them
	unread  []byte // the part of it that Read still owes
	// unfinished is true if the last line had no line break.
	unfinished bool
	// utf8Line and legacyLine are the first lines to show each encoding, or 0.
	utf8Line, legacyLine int
	// rowLine and rowBytes measure the row being read, which a quote may
	// stretch over many lines.
	rowLine, rowBytes int
}

func newSource(r io.Reader) (*source, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	start, err := buffered.Peek(8)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := checkFormat(start); err != nil {
		return nil, err
	}
	scanner := bufio.NewScanner(textfile.NewReader(buffered))
	scanner.Buffer(make([]byte, 64<<10), maxRowBytes+len("\r\n"))
	scanner.Split(splitLines)
	return &source{scanner: scanner}, nil
}

// checkFormat recognises the files that get mistaken for CSV.
func checkFormat(start []byte) error {
	const save = "; save the sheet of trials as CSV UTF-8"
	for _, format := range []struct{ magic, problem string }{
		{"PK\x03\x04", "a workbook (.xlsx, .ods) or zip archive, not CSV" + save},
		{"\xd0\xcf\x11\xe0", "an .xls workbook, not CSV" + save},
		{"\x1f\x8b", "compressed with gzip; unpack it first"},
		{"\xff\xfe\x00\x00", "UTF-32 text" + save},
		{"\x00\x00\xfe\xff", "UTF-32 text" + save},
		{`{"`, "JSON, not CSV; convert it to one row for each trial"},
		{"[{", "JSON, not CSV; convert it to one row for each trial"},
	} {
		if bytes.HasPrefix(start, []byte(format.magic)) {
			return fmt.Errorf("the file is %s", format.problem)
		}
	}
	return nil
}

// splitLines cuts after LF, CRLF or CR.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	for i, c := range data {
		if c != '\n' && c != '\r' {
			continue
		}
		if c == '\r' && i+1 == len(data) && !atEOF {
			return 0, nil, nil
		}
		if c == '\r' && i+1 < len(data) && data[i+1] == '\n' {
			i++
		}
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// next returns a line that is valid until the next call, or io.EOF.
func (s *source) next() ([]byte, error) {
	if !s.scanner.Scan() {
		err := s.scanner.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			return nil, errLongRow(s.line + 1)
		}
		if err == nil {
			err = io.EOF
		}
		return nil, err
	}
	raw := s.scanner.Bytes()
	s.line++
	if s.total += len(raw); s.total > maxFileBytes {
		return nil, errLargeFile
	}
	text := bytes.TrimRight(raw, "\r\n")
	s.unfinished = len(text) == len(raw)
	text, err := s.decode(text)
	if err != nil {
		return nil, err
	}
	s.current = append(append(s.current[:0], text...), '\n')
	return s.current, nil
}

var errLargeFile = fmt.Errorf("the file is over the limit of %d bytes; delete the columns that are not read, or split it", maxFileBytes)

func errLongRow(line int) error {
	return errorAt(line, "the row is over the limit of %d bytes; look for a quote that is never closed, or shorten its cells", maxRowBytes)
}

// decode takes text that is not UTF-8 for Windows-1252, as Excel saves it.
func (s *source) decode(text []byte) ([]byte, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errorAt(s.line, "a zero byte: this is a binary file, or UTF-16 with no byte-order mark; save it as CSV UTF-8")
	}
	valid := utf8.Valid(text)
	if !valid && s.legacyLine == 0 {
		s.legacyLine = s.line
	}
	if valid && s.utf8Line == 0 && slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf }) {
		s.utf8Line = s.line
	}
	switch {
	case s.legacyLine != 0 && s.utf8Line != 0:
		return nil, errorAt(s.legacyLine, "this line is not UTF-8, but line %d is; retype its accented letters and save the file as CSV UTF-8", s.utf8Line)
	case valid:
		return text, nil
	}
	return charmap.Windows1252.NewDecoder().Bytes(text)
}

// Read gives at most one line, so that a csv.Reader never reads past its row.
func (s *source) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		line, err := s.next()
		if err != nil {
			return 0, err
		}
		if s.rowBytes == 0 && len(line) == 1 {
			// A blank line between rows belongs to neither.
			return copy(p, line), nil
		}
		if s.rowBytes == 0 {
			s.rowLine = s.line
		}
		if s.rowBytes += len(line); s.rowBytes > maxRowBytes+len("\n") {
			return 0, errLongRow(s.rowLine)
		}
		s.unread = line
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}
