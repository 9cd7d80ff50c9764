// Package phrase words the counts that every bench prints.
package phrase

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Noun returns the form of a regular noun that goes with n.
func Noun(n int, noun string) string {
	if n == 1 {
		return noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok {
		return stem + "ies"
	}
	return noun + "s"
}

// Count gives "1 case" or "2 cases".
func Count(n int, noun string) string { return fmt.Sprintf("%d %s", n, Noun(n, noun)) }

// Share gives "3/4 (75%)", or a dash for a share of nothing.
func Share(n, of int) string {
	if of == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%.0f%%)", n, of, 100*float64(n)/float64(of))
}

// Reasons holds, for each reason, the ids of the cases that it applies to.
type Reasons map[string][]string

// Add notes that a reason applies to a case.
func (r Reasons) Add(reason, id string) { r[reason] = append(r[reason], id) }

// Lines gives each of the first few reasons once. If there are more, the last line says where they are.
func (r Reasons) Lines(where string) (lines []string) {
	const most = 10
	for i, reason := range slices.Sorted(maps.Keys(r)) {
		if i == most {
			return append(lines, fmt.Sprintf("and %s; --out writes them all to %s", Count(len(r)-most, "more reason"), where))
		}
		which := r[reason][0]
		if more := len(r[reason]) - 1; more > 0 {
			which += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, fmt.Sprintf("%s (%s)", reason, which))
	}
	return lines
}
