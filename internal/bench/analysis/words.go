package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/stats"
)

// mostListed keeps sentences and lists of evidence readable on large tables.
const mostListed = 6

// list joins items as a sentence does.
func list(items []string) string {
	n := len(items)
	switch {
	case n < 2:
		return strings.Join(items, "")
	case n > mostListed:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:mostListed], ", "), n-mostListed)
	}
	return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
}

// abridge keeps the first few lines of evidence.
func abridge(lines []string) []string {
	if len(lines) <= mostListed {
		return lines
	}
	return append(slices.Clip(lines[:mostListed]), fmt.Sprintf("And %d more.", len(lines)-mostListed))
}

func toolNames(tools []*Tool) string {
	names := make([]string, len(tools))
	for i, t := range tools {
		names[i] = t.Name
	}
	return list(names)
}

func (c Category) label() string { return cmp.Or(c.Name, "(no category)") }

// signed writes a defined difference with its interval.
func signed(e stats.Estimate) string {
	return fmt.Sprintf("%+.3f (%+.3f to %+.3f)", e.Value.X, e.Low.X, e.High.X)
}
