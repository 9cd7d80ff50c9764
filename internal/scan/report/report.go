// Package report writes a scan's result as text, JSON or SARIF. All three hold the same findings.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"stockade.example/stockade/internal/scan"
	"stockade.example/stockade/internal/scan/finding"
)

// jsonVersion changes only if a field is removed or changes its meaning.
const jsonVersion = 1

// JSON writes the format that scripts rely on.
func JSON(w io.Writer, r *scan.Result) error {
	return encode(w, struct {
		Version    int            `json:"version"`
		Input      scan.Kind      `json:"input"`
		Findings   []scan.Finding `json:"findings"`
		Accepted   []scan.Finding `json:"accepted"`
		Tools      []finding.Tool `json:"tools"`
		Skipped    []finding.Skip `json:"skipped"`
		Notices    []string       `json:"notices"`
		Incomplete string         `json:"incomplete,omitempty"`
	}{jsonVersion, r.Kind, r.Open(), r.Accepted(), list(r.Tools), list(r.Skipped), list(r.Notices), r.Incomplete})
}

// list keeps an empty list from being written as null.
func list[T any](items []T) []T { return append([]T{}, items...) }

// encode writes JSON with every invisible character escaped, since it too is often read in a terminal.
func encode(w io.Writer, v any) error {
	var plain, out strings.Builder
	e := json.NewEncoder(&plain)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	if err := e.Encode(v); err != nil {
		return err
	}
	for _, r := range plain.String() {
		if r < unicode.MaxASCII || !unicode.In(r, unicode.Cc, unicode.Cf) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
