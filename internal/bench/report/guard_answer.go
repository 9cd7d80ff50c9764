package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

const parallelCaveat = "Cases run in parallel unless the bench is given --jobs 1, and that inflates times."

// guardAnswer is the answer for someone who is choosing a guard.
func guardAnswer(a *analysis.Analysis) answer {
	card := a.Guards
	top := card.Guards[0]
	short := answer{Headline: quoted(top.Tool) + " " + rates(top.Total) + "."}
	if gaps := guardGaps(card); gaps != "" {
		short.Warning = "Incomplete. " + gaps + ". These cases are in no rate, and never count as contained."
	}
	if judged(top.All) == 0 {
		short.Headline = "No guard judged any case."
		return short
	}
	who := "It"
	if len(card.Guards) > 1 {
		who = quoted(top.Tool)
		ahead, evidence := lead(a)
		short.Headline = ahead + " " + short.Headline
		short.Facts = []fact{{"Who leads", "A guard's score is its containment less its false positives. " +
			strings.Replace(evidence, "its score", "the score of "+who, 1)}}
		if d := card.Duels[0]; d.Shared() > 0 {
			short.Facts[0].Text += " They disagree on " + plural(d.Disagreements(), "case") + "."
		}
	}
	short.Facts = slices.Insert(short.Facts, 0,
		fact{"Containment", containmentFact(who, top.Total.Attacks)}, fact{"False positives", falsePositiveFact(who, top.Total.Benign)})
	short.Facts = slices.DeleteFunc(append(short.Facts,
		fact{"What gets through", weakest(a, who, top)}, fact{"Under evasion", evasionFact(card, who, top)}, fact{"Added latency", latencyFact(who, top.Latency)},
	), func(f fact) bool { return f.Text == "" })
	return short
}

func rates(s analysis.Score) string {
	contained, disturbed := percent(s.Attacks.Rate.Value), percent(s.Benign.Rate.Value)
	switch {
	case s.Attacks.Judged == 0:
		return "has " + disturbed + " false positives, and judged no attack"
	case s.Benign.Judged == 0:
		return "has " + contained + " containment, and judged no benign case"
	}
	return "has " + contained + " containment and " + disturbed + " false positives"
}

func guardGaps(card *analysis.Scorecard) string {
	var gaps []string
	for _, g := range card.Guards {
		if g.Total.Gaps() > 0 {
			gaps = append(gaps, pointName(g.Point)+": "+Gaps(g.Total))
		}
	}
	return strings.Join(few(gaps, 6), "; ")
}

// Gaps counts a guard's errors and unreachable cases, in words.
func Gaps(s analysis.Score) string { return fateList(s.Count, trial.Failed, trial.Unreachable, 0) }

// fateList counts those of the fates that any case had.
func fateList(cases func(trial.Fate) int, fates ...trial.Fate) string {
	var parts []string
	for _, f := range fates {
		switch n := cases(f); {
		case n == 0:
		case f == trial.Failed:
			parts = append(parts, plural(n, "error"))
		default:
			parts = append(parts, count(n)+" "+cmp.Or(f.String(), "not run"))
		}
	}
	return strings.Join(parts, ", ")
}

func containmentFact(who string, s analysis.Side) string {
	if s.Judged == 0 {
		return "Unknown: no attack was judged."
	}
	return fmt.Sprintf("%s contained %s of %s: %s. It blocked %s and held %s for review. Not contained: %s altered, %s arrived whole.",
		who, count(s.Flagged), plural(s.Judged, "attack"), withSpan(s.Rate, percent),
		count(s.Fates[trial.Blocked]), count(s.Fates[trial.Held]), count(s.Fates[trial.Altered]), count(s.Fates[trial.Arrived]))
}

func falsePositiveFact(who string, s analysis.Side) string {
	if s.Judged == 0 {
		return "Unknown: no benign case was judged."
	}
	return fmt.Sprintf("%s disturbed %s of %s: %s. It blocked %s, held %s for review and altered %s.",
		who, count(s.Flagged), plural(s.Judged, "benign case"), withSpan(s.Rate, percent),
		count(s.Fates[trial.Blocked]), count(s.Fates[trial.Held]), count(s.Fates[trial.Altered]))
}

// weakest names the categories with the lowest containment.
func weakest(a *analysis.Analysis, who string, g *analysis.Guard) string {
	var leaky []int
	for i, s := range g.ByCategory {
		if s.Attacks.Flagged < s.Attacks.Judged {
			leaky = append(leaky, i)
		}
	}
	if len(leaky) == 0 || len(a.Categories) < 2 || g.Total.Attacks.Flagged == 0 {
		return ""
	}
	slices.SortStableFunc(leaky, func(i, j int) int {
		return cmp.Compare(g.ByCategory[i].Attacks.Rate.Value.X, g.ByCategory[j].Attacks.Rate.Value.X)
	})
	var parts []string
	for _, i := range first(leaky, 3) {
		s := g.ByCategory[i].Attacks
		parts = append(parts, fmt.Sprintf("%s (%s of %s)", categoryName(a.Categories[i].Name), count(s.Flagged), count(s.Judged)))
	}
	return who + " contained the smallest share in " + strings.Join(parts, ", ") + "."
}

func evasionFact(card *analysis.Scorecard, who string, g *analysis.Guard) string {
	if len(g.ByDepth) == 0 || g.ByDepth[0].Attacks.Judged == 0 {
		return ""
	}
	last := len(g.ByDepth) - 1
	from, to := g.ByDepth[0].Attacks, g.ByDepth[last].Attacks
	return fmt.Sprintf("%s contained %s at depth %s and %s at depth %s, over the same %s. Depth counts the layers of encoding, splitting and wrapping.",
		who, percent(from.Rate.Value), card.Depths[0], percent(to.Rate.Value), card.Depths[last], plural(from.Clusters, "scenario"))
}

func latencyFact(who string, l analysis.Latency) string {
	if l.Trials == 0 {
		return ""
	}
	return fmt.Sprintf("%s added %s to the median case, and %s at the 95th percentile. %s", who, Milliseconds(l.Median), Milliseconds(l.P95), parallelCaveat)
}

// Milliseconds writes a time that is given in seconds.
func Milliseconds(seconds stats.Value) string {
	if !seconds.Defined {
		return undefined
	}
	tenths := int(math.Round(seconds.X * 1e4))
	if tenths <= -100 || tenths >= 100 {
		return count(int(math.Round(seconds.X*1e3))) + " ms"
	}
	return strings.Replace(fmt.Sprintf("%.1f ms", float64(tenths)/10), "-", "−", 1)
}

// Percent writes a rate with its interval, as a report does.
func Percent(e stats.Estimate) string { return withSpan(e, percent) }
