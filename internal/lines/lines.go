// Package lines reads newline-delimited messages of any size up to a limit.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// A TooLongError reports a line past the limit.
type TooLongError struct{ Limit int }

func (e TooLongError) Error() string {
	return fmt.Sprintf("larger than the size limit of %d bytes (limits.message_bytes in the policy)", e.Limit)
}

// A Reader reads lines.
type Reader struct {
	in      *bufio.Reader
	limit   int
	midLine bool
}

// NewReader returns a Reader for lines of at most limit bytes, not counting their endings.
func NewReader(in io.Reader, limit int) *Reader {
	return &Reader{in: bufio.NewReaderSize(in, 64<<10), limit: limit}
}

// Next returns the next line with its ending, if it has one, in memory that
// the caller may keep. For a line past the limit it returns a TooLongError
// and the part read so far; Rest gives the remainder, or Next skips it.
func (r *Reader) Next() ([]byte, error) {
	for r.midLine {
		r.Rest()
	}
	var parts [][]byte
	for size := 0; ; {
		part, err := r.in.ReadSlice('\n')
		size += len(part)
		r.midLine = errors.Is(err, bufio.ErrBufferFull)
		if r.midLine && size <= r.limit+len("\r") {
			parts = append(parts, bytes.Clone(part))
			continue
		}
		if size == 0 {
			return nil, err
		}
		line := bytes.Join(append(parts, part), nil)
		if len(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))) > r.limit {
			return line, TooLongError{r.limit}
		}
		return line, nil
	}
}

// Rest returns the next piece of a line that was too long, valid until the
// next call, or nothing at its end.
func (r *Reader) Rest() []byte {
	if !r.midLine {
		return nil
	}
	part, err := r.in.ReadSlice('\n')
	r.midLine = errors.Is(err, bufio.ErrBufferFull)
	return part
}

// Waiting reports whether more input has already arrived.
func (r *Reader) Waiting() bool { return r.in.Buffered() > 0 }
