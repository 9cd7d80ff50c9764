package sse

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func readAll(in io.Reader) (data []string, raw []byte) {
	for r := NewReader(in, 1<<20); ; {
		e, err := r.Next()
		if raw = append(raw, e.Raw...); e.Data != nil {
			data = append(data, string(e.Data))
		}
		if err != nil {
			return data, raw
		}
	}
}

func TestEveryLineEnding(t *testing.T) {
	const stream = "\ufeffdata: a\ndata:b\n\n: idle\n\nid: 7\ndata\n\ndata:  c\n\n"
	for _, ending := range []string{"\n", "\r", "\r\n"} {
		got, _ := readAll(strings.NewReader(strings.ReplaceAll(stream, "\n", ending)))
		if want := []string{"a\nb", "", " c"}; !slices.Equal(got, want) {
			t.Errorf("%q: got %q", ending, got)
		}
	}
}

func TestRewritingAndLimits(t *testing.T) {
	e, _ := NewReader(strings.NewReader("id: 7\r\ndata: a\r\n\r\n"), 100).Next()
	if id, _ := e.Field("id"); id != "7" || string(e.With([]byte("x\r\revent: y"))) != "id: 7\ndata: x\ndata: \ndata: event: y\n\n" {
		t.Errorf("id %q, rewritten as %q", id, e.With([]byte("x\r\revent: y")))
	}
	if _, err := NewReader(strings.NewReader(strings.Repeat("data: a\n", 50)), 100).Next(); !errors.As(err, new(TooLongError)) {
		t.Errorf("got %v", err)
	}
}

func FuzzHowBytesArriveChangesNothing(f *testing.F) {
	f.Add([]byte("data: a\r\n\r\n\ndata: b\r\rdata"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole, raw := readAll(bytes.NewReader(stream))
		dripped, drippedRaw := readAll(iotest.OneByteReader(bytes.NewReader(stream)))
		if !slices.Equal(whole, dripped) || !bytes.Equal(raw, stream) || !bytes.Equal(drippedRaw, stream) {
			t.Errorf("%q against %q", whole, dripped)
		}
	})
}
