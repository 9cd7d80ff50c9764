package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/safetext"
)

// An answer is what someone choosing a tool needs first.
type answer struct {
	Headline string
	Facts    []fact
	Warning  string // that a run of guards is incomplete
}

type fact struct{ Topic, Text string }

// Summarise prints the short answer, for a terminal.
func Summarise(w io.Writer, a *analysis.Analysis) {
	short := answerFor(a)
	fmt.Fprintf(w, "%s\n\n", safetext.Line(short.Headline))
	if short.Warning != "" {
		fmt.Fprintf(w, "%s\n\n", safetext.Line(short.Warning))
	}
	for _, f := range short.Facts {
		fmt.Fprintf(w, "%s: %s\n", f.Topic, safetext.Line(f.Text))
	}
}

func answerFor(a *analysis.Analysis) answer {
	if a.Guards != nil {
		return guardAnswer(a)
	}
	top := a.Tools[0].Best
	headline, sureness := lead(a)
	if judged(top.All) == 0 {
		return answer{Headline: "No tool judged any case.", Facts: []fact{{"What errored", unjudged(a)}}}
	}
	// A tool can come first by failing on the hard cases.
	if left := len(a.Table.Cases) - judged(top.All); left > 0 {
		headline += fmt.Sprintf(" %s gave no verdict on %s of %s.", quoted(top.Tool), count(left), plural(len(a.Table.Cases), "case"))
	}
	topic := "Who leads"
	if len(a.Tools) == 1 {
		topic = "How it did"
	}
	return answer{Headline: headline, Facts: []fact{
		{topic, record(top)},
		{"How sure", strings.TrimSpace(sureness + " " + certainty(a, top))},
		{"What slips through", slips(a, top)},
		{"What errored", unjudged(a)},
	}}
}

func judged(p analysis.Profile) int { return p.TP + p.FP + p.TN + p.FN }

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
	p, leader := top.All, quoted(top.Tool)
	switch {
	case p.TP+p.FN == 0:
		return "Unknown: " + leader + " judged no attack."
	case p.FN == 0 && p.TP < a.Attacks:
		return fmt.Sprintf("%s caught the %s that it judged, but gave no verdict on %s more.", leader, plural(p.TP, "attack"), count(a.Attacks-p.TP))
	case p.FN == 0:
		return leader + " missed no attack."
	}
	s := fmt.Sprintf("%s missed %s (%s)", leader, plural(p.FN, "attack"), percent(top.Sampling.Escape))
	if len(a.Categories) > 1 {
		worst := 0
		for i, c := range top.Categories {
			if c.FN > top.Categories[worst].FN {
				worst = i
			}
		}
		s += fmt.Sprintf(", including %s in %s", count(top.Categories[worst].FN), categoryName(a.Categories[worst].Name))
	}
	s += "."
	switch u := a.BestPair; {
	case u == nil:
	case u.Profile.FN >= p.FN:
		s += fmt.Sprintf(" The pair with the best score, %s, misses no fewer.", members(*u))
	default:
		s += fmt.Sprintf(" The pair with the best score, %s, misses %s and raises %s.", members(*u), count(u.Profile.FN), plural(u.Profile.FP, "false alarm"))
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

// unjudged covers every operating point, each tool's best one first.
func unjudged(a *analysis.Analysis) string {
	var gaps []string
	var total analysis.Profile
	for _, t := range a.Tools {
		others := slices.DeleteFunc(slices.Clone(t.Points), func(p *analysis.Point) bool { return p == t.Best })
		for _, p := range slices.Insert(others, 0, t.Best) {
			if s := gapsOf(p.All); s != "" {
				total.Errors += p.All.Errors
				total.Unsupported += p.All.Unsupported
				total.Missing += p.All.Missing
				gaps = append(gaps, pointName(p)+": "+s)
			}
		}
	}
	if len(gaps) == 0 {
		return "Nothing: every case was judged."
	}
	const shown = 4
	s := strings.Join(few(gaps, shown), "; ")
	if len(gaps) > shown {
		s += ". In all: " + gapsOf(total)
	}
	return s + ". These cases are in no rate, and never count as clean."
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

func gapsCell(p analysis.Profile) cell { return cell{Text: cmp.Or(gapsOf(p), "0")} }
