package report

import (
	"fmt"
	"slices"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/report/figure"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/safetext"
)

// What a document shows at most. The CSV files hold everything.
const (
	maxRows      = 50
	maxSentences = 20
	maxMistakes  = 2000
)

// A document is what the page and FINDINGS.md both say. Its strings are plain
// text, which each format escapes in its own way.
type document struct {
	Scope      string
	Answer     answer
	Results    []section
	Hypotheses []analysis.Hypothesis
	Limits     []string
	Method     []string
	OfGuards   bool
}

type section struct {
	ID, Title string
	Blocks    []block
}

// A block shows whichever of its fields are set, in this order.
type block struct {
	Heading, Text string
	Pictures      []picture
	Table         *table
	Mistakes      *mistakeList
	Note          string
}

type picture struct {
	Name string
	*figure.Figure
}

type table struct {
	Head []string
	Rows [][]cell
}

type cell struct {
	Text, Detail string
	Aside        string          // a second detail, which may wrap
	Lines        []string        // in place of Text
	Number       bool            // never wrapped
	Bar          *stats.Estimate // a rate to draw on the page
}

func numeric(s string) cell { return cell{Text: s, Number: true} }

func estimate(e stats.Estimate, format func(stats.Value) string) cell {
	return cell{Text: format(e.Value), Detail: span(e, format), Number: true}
}

func pointCell(p *analysis.Point) cell { return cell{Text: name(p.Tool), Detail: name(p.Name)} }

// tabulate makes a row of each of the first items, and says where the rest are, if anywhere.
func tabulate[T any](items []T, rest string, head []string, row func(T) []cell) block {
	b := block{Table: &table{Head: head}}
	for _, item := range first(items, maxRows) {
		b.Table.Rows = append(b.Table.Rows, row(item))
	}
	if len(items) > maxRows {
		b.Note = fmt.Sprintf("These are the first %d of %s rows.", maxRows, count(len(items)))
		if rest != "" {
			b.Note += " " + rest + " has them all."
		}
	}
	return b
}

func compose(a *analysis.Analysis, source string) *document {
	d := &document{
		Scope: fmt.Sprintf("%s: %s of %s on %s and %s.", name(source), plural(len(a.Table.Rows), "trial"),
			plural(len(a.Tools), "tool"), plural(a.Attacks, "attack"), plural(a.Benign, "benign case")),
		Answer:   answerFor(a),
		Results:  sections(a),
		OfGuards: a.Guards != nil,
		Limits:   sentences(a.Limits),
		Method:   append(method(a), sentences(a.Table.Notes)...),
	}
	for _, h := range a.Hypotheses {
		h.Evidence = sentences(h.Evidence)
		d.Hypotheses = append(d.Hypotheses, h)
	}
	return d
}

func sections(a *analysis.Analysis) []section {
	wrong, drawn := section{"mistakes", "Misses and false alarms", mistakes(a)}, section{"curves", "Curves", curves(a)}
	compared := []section{{"tests", "Tests", tests(a)}, {"complementarity", "Complementarity", complementarity(a)}}
	checks := []section{{"ablations", "Ablations", ablations(a)}, {"power", "Power", power(a)}}
	if a.Guards == nil {
		opening := []section{{"ranking", "Ranking", ranking(a)}, drawn, {"categories", "Categories", categories(a)}, wrong}
		return slices.Concat(opening, compared, checks)
	}
	if len(a.Tools) == 1 {
		compared = nil
	}
	wrong.Title = "Mistakes"
	return slices.Concat(guardSections(a), []section{wrong, drawn}, compared, checks)
}

func sentence(s string) string { return safetext.Clip(s, 2000) }

func sentences(all []string) []string {
	var kept []string
	for _, s := range few(all, maxSentences) {
		kept = append(kept, sentence(s))
	}
	return kept
}

func (d *document) pictures() []picture {
	var all []picture
	for _, s := range d.Results {
		for _, b := range s.Blocks {
			all = append(all, b.Pictures...)
		}
	}
	return all
}

func method(a *analysis.Analysis) []string {
	o := a.Options
	rates := "Rates"
	if a.Guards != nil {
		rates = "Rates in those later sections"
	}
	general := []string{
		fmt.Sprintf("The table has %s in %s. A cluster is the cases from one origin. Repeated runs of a case are settled by majority vote.",
			plural(len(a.Table.Cases), "case"), plural(a.Clusters, "cluster")),
		"Errors, unsupported cases and cases not run are in no rate. A figure with no cases behind it is undefined.",
		rates + " have Clopper-Pearson 95% intervals. Youden's index is TPR − FPR. Tools are ranked by " + string(a.Metric) +
			", each at the operating point where that is best.",
		"McNemar's exact test compares two tools case by case. Fisher's exact test treats them as separate samples. Both have Bonferroni's correction.",
		fmt.Sprintf("A lot of %s is accepted when at most %s of them are flagged, so Pa(p) = BinomialCDF(%d; %d, p·TPR + (1−p)·FPR). AOQL is the peak of p·Pa(p).",
			plural(o.LotSize, "item"), count(o.Accept), o.Accept, o.LotSize),
		fmt.Sprintf("The bootstrap's seed is %d. This is report format %d.", o.Seed, formatVersion),
	}
	if a.Guards == nil {
		return general
	}
	return slices.Insert(general, 2,
		"Containment and false positives have Korn and Graubard's 95% intervals, which allow for clusters. A scenario is a cluster.",
		"From Mistakes on, the report uses the words that it has for any tool: containment is TPR or the catch rate, "+
			"a false positive is a false alarm, and an unreachable case is unsupported.")
}
