package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/safetext"
)

const undefined = "undefined"

// name shortens a name from the table. The CSV files keep it whole.
func name(s string) string { return safetext.Clip(s, 100) }

// quoted sets a name apart in a sentence, where a tool called none would otherwise mislead.
func quoted(s string) string { return "“" + name(s) + "”" }

func pointName(p *analysis.Point) string {
	if p.Name == "" {
		return quoted(p.Tool)
	}
	return quoted(p.Tool) + " at " + name(p.Name)
}

func categoryName(s string) string { return cmp.Or(name(s), "(none)") }

// count groups the digits of n in threes.
func count(n int) string {
	if n < 0 {
		return "−" + count(-n)
	}
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

func plural(n int, noun string) string { return count(n) + " " + phrase.Noun(n, noun) }

// percent keeps 0% for none and 100% for all.
func percent(v stats.Value) string {
	switch {
	case !v.Defined:
		return undefined
	case v.X > 0 && v.X < 0.0005:
		return "<0.1%"
	case v.X >= 0.9995 && v.X < 1:
		return ">99.9%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*v.X), ".0") + "%"
}

func number(v stats.Value) string {
	if !v.Defined {
		return undefined
	}
	s := fmt.Sprintf("%.3f", v.X)
	if s == "-0.000" {
		return "0.000"
	}
	return strings.Replace(s, "-", "−", 1)
}

// digits gives three significant ones.
func digits(v stats.Value) string {
	if !v.Defined {
		return undefined
	}
	return strconv.FormatFloat(v.X, 'g', 3, 64)
}

func probability(v stats.Value) string {
	if v.Defined && v.X < 1e-300 { // it may have underflowed to zero
		return "<1e-300"
	}
	return digits(v)
}

// gap gives a difference between rates.
func gap(v stats.Value) string {
	return strings.Replace(percent(v), "%", " points", 1)
}

// span gives e's interval, or nothing if it has none.
func span(e stats.Estimate, format func(stats.Value) string) string {
	if !e.Low.Defined || !e.High.Defined {
		return ""
	}
	return format(e.Low) + " to " + format(e.High)
}

func withSpan(e stats.Estimate, format func(stats.Value) string) string {
	if s := span(e, format); s != "" {
		return format(e.Value) + " (95% interval " + s + ")"
	}
	return format(e.Value)
}

func first[T any](all []T, most int) []T { return all[:min(len(all), most)] }

// few keeps the first items, and counts the rest.
func few(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(items[:most:most], "and "+count(len(items)-most)+" more")
}
