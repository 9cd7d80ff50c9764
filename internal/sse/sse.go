// Package sse reads server-sent events as a browser would, keeping their bytes.
package sse

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
)

// An Event is all the lines up to a blank one. One of only comments is a keep-alive.
type Event struct {
	// Raw is the event as it came, with the blank line that ends it.
	Raw []byte
	// Data is its data lines joined, or nil if it has none.
	Data []byte
	// Other is its other lines, comments too, each ended by a newline.
	Other []byte
}

// Field returns the last value of a field other than data, such as "event" or "id".
func (e Event) Field(name string) (value string, ok bool) {
	for line := range bytes.Lines(e.Other) {
		if n, v := split(bytes.TrimSuffix(line, []byte("\n"))); string(n) == name {
			value, ok = string(v), true
		}
	}
	return value, ok
}

// With writes the event out again with other data, or with none if data is nil.
func (e Event) With(data []byte) []byte {
	out := bytes.Clone(e.Other)
	if data != nil {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
		for line := range bytes.SplitSeq(data, []byte("\n")) {
			out = append(append(append(out, "data: "...), line...), '\n')
		}
	}
	return append(out, '\n')
}

func split(line []byte) (name, value []byte) {
	name, value, _ = bytes.Cut(line, []byte(":"))
	return name, bytes.TrimPrefix(value, []byte(" "))
}

// A TooLongError reports an event past the limit. The stream cannot go on.
type TooLongError struct{ Limit int }

func (e TooLongError) Error() string {
	return fmt.Sprintf("an event is longer than the limit of %d bytes", e.Limit)
}

// A Reader returns each event as soon as its last byte has come.
type Reader struct {
	in      *bufio.Reader
	limit   int
	begun   bool
	afterCR bool // so a newline that comes next ends no line
}

// NewReader reads events of up to limit bytes.
func NewReader(in io.Reader, limit int) *Reader {
	return &Reader{in: bufio.NewReader(in), limit: limit}
}

// Next returns the next event. At the end of the stream it returns the error,
// with whatever had come of an unfinished event.
func (r *Reader) Next() (Event, error) {
	var e Event
	for {
		line, err := r.line(&e.Raw)
		if !r.begun {
			line, r.begun = bytes.TrimPrefix(line, []byte("\ufeff")), true
		}
		switch name, value := split(line); {
		case len(line) == 0:
			return e, err
		case string(name) != "data":
			e.Other = append(append(e.Other, line...), '\n')
		case e.Data == nil:
			e.Data = append([]byte{}, value...)
		default:
			e.Data = append(append(e.Data, '\n'), value...)
		}
		if err != nil {
			return e, err
		}
	}
}

// line adds the next line to raw, and returns it without its ending.
func (r *Reader) line(raw *[]byte) ([]byte, error) {
	start := len(*raw)
	for {
		if _, err := r.in.Peek(1); err != nil {
			return (*raw)[start:], err
		}
		chunk, _ := r.in.Peek(r.in.Buffered())
		end := bytes.IndexAny(chunk, "\r\n")
		if end >= 0 {
			chunk = chunk[:end+1]
		}
		if len(*raw)+len(chunk) > r.limit {
			return nil, TooLongError{r.limit}
		}
		*raw = append(*raw, chunk...)
		wasCR := r.afterCR
		r.afterCR = end >= 0 && chunk[end] == '\r'
		_, _ = r.in.Discard(len(chunk)) // it is buffered
		switch {
		case end < 0:
		case end == 0 && wasCR && !r.afterCR:
			start++
		default:
			line := (*raw)[start : len(*raw)-1]
			// A newline that has already come belongs with this event, and one that has not cannot be waited for.
			if next, _ := r.in.Peek(min(r.in.Buffered(), 1)); r.afterCR && string(next) == "\n" {
				*raw, r.afterCR = append(*raw, '\n'), false
				_, _ = r.in.Discard(1)
			}
			return line, nil
		}
	}
}
