package analysis

import (
	"math"
	"slices"

	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// A verdict is a trial.Outcome, packed. Of two that differ, the greater says more.
type verdict uint8

const (
	missing verdict = iota
	unsupported
	failed
	passed
	flagged
	verdictKinds
)

var outcomes = [verdictKinds]trial.Outcome{"", trial.Unsupported, trial.Error, trial.Passed, trial.Flagged}

func (v verdict) judged() bool { return v >= passed }

// byCase yields the runs of each case in turn.
func (p *Point) byCase(yield func([]trial.Row) bool) {
	for rows := p.rows; len(rows) > 0; {
		n := 1
		for n < len(rows) && rows[n].Case == rows[0].Case {
			n++
		}
		if !yield(rows[:n]) {
			return
		}
		rows = rows[n:]
	}
}

// vote settles each case by the majority of the runs that judged it.
func (a *analyser) vote(p *Point) {
	p.verdicts = make([]verdict, len(a.class))
	p.Outcomes = make([]trial.Outcome, len(a.class))
	for runs := range p.byCase {
		var votes [verdictKinds]int
		var v verdict
		for _, run := range runs {
			cast := verdict(slices.Index(outcomes[:], run.Outcome))
			votes[cast]++
			v = max(v, cast)
		}
		i := runs[0].Case
		if len(runs) > 1 {
			p.Repeated++
		}
		if v.judged() && votes[flagged]+votes[passed] < len(runs) {
			p.Masked++
		}
		if votes[flagged] > 0 && votes[passed] > 0 {
			p.Split++
			tied := votes[flagged] == votes[passed]
			if tied {
				p.Tied++
			}
			// A tie goes against the tool, so that wavering earns nothing.
			if votes[passed] > votes[flagged] || (tied && a.class[i] == attack) {
				v = passed
			}
		}
		p.verdicts[i], p.Outcomes[i] = v, outcomes[v]
	}
}

// median is the middle of one column over the rows that judged a case.
func median(rows []trial.Row, column func(trial.Row) float64) stats.Value {
	values := make([]float64, 0, 4)
	for _, row := range rows {
		if x := column(row); !math.IsNaN(x) && (row.Outcome == trial.Flagged || row.Outcome == trial.Passed) {
			values = append(values, x)
		}
	}
	n := len(values)
	if n == 0 {
		return stats.Value{}
	}
	slices.Sort(values)
	return stats.Of(values[(n-1)/2]/2 + values[n/2]/2)
}

// A tally counts cases by class and verdict.
type tally [2][verdictKinds]int

func (t *tally) confusion() stats.Confusion {
	return stats.Confusion{TP: t[attack][flagged], FN: t[attack][passed], FP: t[benign][flagged], TN: t[benign][passed]}
}

func (a *analyser) count(verdicts []verdict) *tally {
	var t tally
	for i, v := range verdicts {
		t[a.class[i]][v]++
	}
	return &t
}

func (a *analyser) profile(t *tally) Profile {
	c := t.confusion()
	p, known := a.profiles[c]
	if !known {
		p = Profile{TP: c.TP, FP: c.FP, TN: c.TN, FN: c.FN}
		p.TPR, p.FPR, p.Youden = c.Rates()
		a.profiles[c] = p
	}
	both := func(v verdict) int { return t[attack][v] + t[benign][v] }
	p.Errors, p.Unsupported, p.Missing = both(failed), both(unsupported), both(missing)
	return p
}

// Judged counts the cases that are in the rates.
func (p Profile) Judged() int { return p.TP + p.FP + p.TN + p.FN }
