//go:build !cgo

package syntax

import (
	"errors"
	"testing"

	"stockade.example/stockade/internal/scan/syntax/cst"
)

func TestOnlyGoIsParsedWithoutCgo(t *testing.T) {
	for path, want := range map[string]error{"a.py": cst.ErrNoCgo, "a.ts": cst.ErrNoCgo, "a.go": nil} {
		if _, err := Parse(t.Context(), path, []byte("package a")); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}
