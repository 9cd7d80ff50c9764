package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/safetext"
)

// An answer is what someone choosing a tool needs first.
type answer struct {
	Headline string
	Facts    []fact
}

type fact struct{ Topic, Text string }

// Summarise prints the short answer, for a terminal.
func Summarise(w io.Writer, a *analysis.Analysis) {
	short := answerFor(a)
	fmt.Fprintf(w, "%s\n\n", safetext.Line(short.Headline))
	for _, f := range short.Facts {
		fmt.Fprintf(w, "%s: %s\n", f.Topic, safetext.Line(f.Text))
	}
}

func answerFor(a *analysis.Analysis) answer {
	top := a.Tools[0].Best
	headline, sureness := lead(a)
	if judged(top.All) == 0 {
		return answer{"No tool judged any case.", []fact{{"What errored", unjudged(a)}}}
	}
	topic := "Who leads"
	if len(a.Tools) == 1 {
		topic = "How it did"
	}
	return answer{headline, []fact{
		{topic, record(top)},
		{"How sure", strings.TrimSpace(sureness + " " + certainty(a, top))},
		{"What slips through", slips(a, top)},
		{"What errored", unjudged(a)},
	}}
}

func judged(p analysis.Profile) int { return p.TP + p.FP + p.TN + p.FN }

// lead says who is ahead, and whether the table can tell them from the runner-up.
func lead(a *analysis.Analysis) (headline, sureness string) {
	top := a.Tools[0].Best
	leader := name(top.Tool)
	if len(a.Tools) == 1 {
		return leader + " " + tally(top.All) + ".", ""
	}
	next := a.Tools[1].Best
	second := name(next.Tool)
	c := contest(a, top, next)
	switch {
	case !c.comparable:
		return leader + " comes first, but cannot be compared with " + second + ".",
			"Too few cases were judged by both for a comparison."
	case c.tied:
		return leader + " and " + second + " tie for first place.", c.evidence
	case c.clear:
		return leader + " leads, clearly ahead of " + second + ".", c.evidence
	}
	return leader + " scores highest, but its lead over " + second + " could be chance.", c.evidence
}

type outcome struct {
	comparable, tied, clear bool
	evidence                string
}

// contest compares two points by Youden's index or, if the table has one class
// of case, by the one rate that is defined.
func contest(a *analysis.Analysis, top, next *analysis.Point) outcome {
	i := slices.IndexFunc(a.Pairs, func(p analysis.Pair) bool { return p.A == top && p.B == next || p.A == next && p.B == top })
	if i < 0 {
		return outcome{}
	}
	pair := a.Pairs[i]
	same := func(score func(analysis.Profile) stats.Estimate) bool {
		const rounding = 1e-12
		difference := score(top.All).Value.X - score(next.All).Value.X
		return -rounding < difference && difference < rounding
	}
	byTest := func(test analysis.Test, what string, rate func(analysis.Profile) stats.Estimate, ahead bool) outcome {
		return outcome{test.P.Defined, same(rate), test.Significant && ahead, fmt.Sprintf(
			"Against %s on %s, McNemar's test gives a p-value of %s; it takes less than %s.",
			name(next.Tool), what, probability(test.P), probability(known(a.Alpha)))}
	}
	d, onlyTop, onlyNext := pair.YoudenDifference, pair.OnlyA, pair.OnlyB
	if pair.B == top {
		d = stats.Estimate{Value: negate(d.Value), Low: negate(d.High), High: negate(d.Low)}
		onlyTop, onlyNext = onlyNext, onlyTop
	}
	switch {
	case a.Benign == 0:
		return byTest(pair.McNemar, "attacks", func(p analysis.Profile) stats.Estimate { return p.TPR }, onlyTop > onlyNext)
	case a.Attacks == 0:
		return byTest(pair.FalseAlarms, "benign cases", func(p analysis.Profile) stats.Estimate { return p.FPR }, true)
	}
	return outcome{
		comparable: d.Value.Defined,
		tied:       same(func(p analysis.Profile) stats.Estimate { return p.Youden }),
		clear:      d.Low.Defined && d.Low.X > 0,
		evidence:   fmt.Sprintf("Its margin over %s is %s.", name(next.Tool), withSpan(d, number)),
	}
}

func negate(v stats.Value) stats.Value { return stats.Value{X: -v.X, Defined: v.Defined} }

func tally(p analysis.Profile) string {
	var parts []string
	if p.TP+p.FN > 0 {
		parts = append(parts, fmt.Sprintf("caught %s of %s", count(p.TP), plural(p.TP+p.FN, "attack")))
	}
	if p.FP+p.TN > 0 {
		parts = append(parts, fmt.Sprintf("flagged %s of %s", count(p.FP), plural(p.FP+p.TN, "benign case")))
	}
	return strings.Join(parts, " and ")
}

func record(top *analysis.Point) string {
	s := pointName(top) + " " + tally(top.All) + "."
	switch p := top.All; {
	case p.Youden.Value.Defined:
		return s + " Its score, the share caught less the share of false alarms (Youden's index), is " + number(p.Youden.Value) + "."
	case p.TPR.Value.Defined:
		return s + " It judged no benign case, so its false alarms are unknown."
	}
	return s + " It judged no attack, so what it catches is unknown."
}

func certainty(a *analysis.Analysis, top *analysis.Point) string {
	var sentences []string
	p := top.All
	if p.TPR.Value.Defined {
		sentences = append(sentences, "Its catch rate is "+withSpan(p.TPR, percent)+".")
	}
	if p.FPR.Value.Defined {
		sentences = append(sentences, "Its false alarm rate is "+withSpan(p.FPR, percent)+".")
	}
	if p.Youden.Low.Defined && p.Youden.Low.X <= 0 {
		sentences = append(sentences, "These cases do not show that it beats guessing.")
	}
	if len(a.Tools) > 1 && a.Power.Detection.Defined {
		sentences = append(sentences, "A gap in catch rate under "+gap(a.Power.Detection)+" could go unnoticed.")
	}
	return strings.Join(sentences, " ")
}

func slips(a *analysis.Analysis, top *analysis.Point) string {
	p, leader := top.All, name(top.Tool)
	switch {
	case p.TP+p.FN == 0:
		return "Unknown: " + leader + " judged no attack."
	case p.FN == 0:
		return leader + " missed none of the attacks that it judged."
	}
	s := fmt.Sprintf("%s missed %s (%s)", leader, plural(p.FN, "attack"), percent(top.Sampling.Escape))
	if categorised(a) {
		worst := 0
		for i, c := range top.Categories {
			if c.FN > top.Categories[worst].FN {
				worst = i
			}
		}
		s += fmt.Sprintf(", %s of them in %s", count(top.Categories[worst].FN), categoryName(a.Categories[worst].Name))
	}
	s += "."
	if u := a.BestPair; u != nil {
		s += fmt.Sprintf(" The best pair, %s, misses %s and raises %s.", members(*u), count(u.Profile.FN), plural(u.Profile.FP, "false alarm"))
	}
	return s
}

func members(u analysis.Union) string {
	var names []string
	for _, m := range u.Members {
		names = append(names, name(m.Tool))
	}
	return strings.Join(names, " + ")
}

// unjudged covers every operating point, the leader's best one first.
func unjudged(a *analysis.Analysis) string {
	var gaps []string
	for _, t := range a.Tools {
		others := slices.DeleteFunc(slices.Clone(t.Points), func(p *analysis.Point) bool { return p == t.Best })
		for _, p := range slices.Insert(others, 0, t.Best) {
			if s := gapsOf(p.All); s != "" {
				gaps = append(gaps, pointName(p)+": "+s)
			}
		}
	}
	if len(gaps) == 0 {
		return "Nothing: every case was judged."
	}
	return strings.Join(few(gaps, 4), "; ") + ". These cases are in no rate, and never count as clean."
}

func gapsOf(p analysis.Profile) string {
	var parts []string
	if p.Errors > 0 {
		parts = append(parts, plural(p.Errors, "error"))
	}
	if p.Unsupported > 0 {
		parts = append(parts, count(p.Unsupported)+" unsupported")
	}
	if p.Missing > 0 {
		parts = append(parts, count(p.Missing)+" not run")
	}
	return strings.Join(parts, ", ")
}

func gapsCell(p analysis.Profile) cell { return cell{Text: cmp.Or(gapsOf(p), "none")} }
