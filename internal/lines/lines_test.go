package lines

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestLimitIsExactAndTheNextLineSurvives(t *testing.T) {
	for _, limit := range []int{5, 64<<10 - 1, 64 << 10, 200_000} {
		fits := strings.Repeat("a", limit)
		r := NewReader(strings.NewReader(fits+"\r\n"+fits+"b\n"+fits+fits+fits+"\nlast"), limit)
		if line, err := r.Next(); err != nil || string(line) != fits+"\r\n" {
			t.Errorf("limit %d: a line that fits gave %d bytes, %v", limit, len(line), err)
		}
		for range 2 {
			if _, err := r.Next(); !errors.As(err, new(TooLongError)) {
				t.Errorf("limit %d: a long line gave %v", limit, err)
			}
		}
		if line, err := r.Next(); err != nil || string(line) != "last" {
			t.Errorf("limit %d: the last line gave %.20q, %v", limit, line, err)
		}
		if _, err := r.Next(); !errors.Is(err, io.EOF) {
			t.Errorf("limit %d: the end gave %v", limit, err)
		}
	}
}
