// Package textfile reads files that people write, in the forms that their
// editors save them.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader drops a byte-order mark from r, and turns UTF-16 that has one into UTF-8.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns a file of at most limit bytes as UTF-8 with LF line endings.
func Read(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // read only
	data, err := io.ReadAll(io.LimitReader(NewReader(f), limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s: larger than the limit of %d bytes", path, limit)
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("%s:%d: not UTF-8 text, since it has a zero byte; remove that, or save the file as UTF-8", path, number)
		}
		if !utf8.Valid(line) {
			return nil, fmt.Errorf("%s:%d: not UTF-8 text; save the file as UTF-8", path, number)
		}
	}
	return data, nil
}
