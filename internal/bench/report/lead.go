package report

import (
	"fmt"
	"math"
	"slices"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// A margin is what the cases that two tools both judged say of the first one's lead.
type margin struct {
	ahead    bool // by more than chance
	reversed bool // it is behind on those cases
	evidence string
}

// lead says who is ahead, and whether the table can tell them from the runner-up.
func lead(a *analysis.Analysis) (headline, evidence string) {
	top := a.Tools[0].Best
	leader := quoted(top.Tool)
	if len(a.Tools) == 1 {
		return leader + " " + tally(top.All) + ".", ""
	}
	next := a.Tools[1].Best
	second := quoted(next.Tool)
	pair := a.Pairs[slices.IndexFunc(a.Pairs, func(p analysis.Pair) bool {
		return p.A == top && p.B == next || p.A == next && p.B == top
	})]
	m, ok := youdenMargin(pair, top)
	if a.Metric != analysis.YoudenIndex {
		m, ok = rateMargin(a, pair)
	}
	if !ok {
		return leader + " comes first, but cannot be compared with " + second + ".", "Too few cases were judged by both for a comparison."
	}
	evidence = fmt.Sprintf("On the %s that %s also judged, %s", plural(pair.Shared, "case"), second, m.evidence)
	switch level := levelWithLeader(a); {
	case level > 1:
		return leader + ", " + second + " and " + count(level-1) + " more tie for first place.", evidence
	case level == 1:
		return leader + " and " + second + " tie for first place.", evidence
	case m.reversed:
		return leader + " scores highest, but trails " + second + " on the cases that both judged.", evidence
	case m.ahead:
		return leader + " leads, clearly ahead of " + second + ".", evidence
	}
	return leader + " scores highest, but its lead over " + second + " could be chance.", evidence
}

// levelWithLeader counts the other tools that have the first one's score.
func levelWithLeader(a *analysis.Analysis) (n int) {
	const rounding = 1e-12
	best := a.Metric.Of(a.Tools[0].Best.All).Value
	for _, t := range a.Tools[1:] {
		if score := a.Metric.Of(t.Best.All).Value; score.Defined && math.Abs(best.X-score.X) < rounding {
			n++
		}
	}
	return n
}

func youdenMargin(pair analysis.Pair, top *analysis.Point) (m margin, ok bool) {
	d := pair.YoudenDifference
	if pair.B == top {
		d = stats.Estimate{Value: negate(d.Value), Low: negate(d.High), High: negate(d.Low)}
	}
	return margin{d.Low.Defined && d.Low.X > 0, d.Value.X < 0, "its score leads by " + withSpan(d, number) + "."}, d.Value.Defined
}

func negate(v stats.Value) stats.Value { return stats.Value{X: -v.X, Defined: v.Defined} }

// rateMargin is for a table with one class of case, which has no Youden index.
func rateMargin(a *analysis.Analysis, pair analysis.Pair) (m margin, ok bool) {
	top, next := a.Tools[0], a.Tools[1]
	test := pair.McNemar
	if a.Metric == analysis.FalseAlarmRate {
		test = pair.FalseAlarms
	}
	wins := 0
	for i, c := range a.Table.Cases {
		ours, theirs := top.Best.Outcomes[i], next.Best.Outcomes[i]
		if ours != theirs && isVerdict(ours) && isVerdict(theirs) {
			if _, wrong := kindOf(c.Truth, ours); wrong {
				wins--
			} else {
				wins++
			}
		}
	}
	m = margin{test.Significant, wins < 0, fmt.Sprintf("McNemar's test gives a p-value of %s, where below %s is significant.",
		probability(test.P), probability(known(a.Alpha)))}
	// McNemar's test takes each case for an independent one.
	if m.ahead && !pair.Differ(a.Metric, a.Alpha) {
		m.ahead = false
		m.evidence += " But cases share origins, and a test that allows for it does not set the two apart."
	}
	return m, test.P.Defined
}

func isVerdict(o trial.Outcome) bool { return o == trial.Flagged || o == trial.Passed }
