package detectors

import (
	"slices"
	"sort"
	"time"

	"stockade.example/stockade/internal/bench/stats"
)

// A verdict is what a detector made of a case. An unscored one is an error,
// and counts as neither an alarm nor a pass.
type verdict struct {
	Case
	scored, alarm bool
	score         float64
	elapsed       time.Duration
}

type verdicts []verdict

func unscored(cases []Case) verdicts {
	all := make(verdicts, len(cases))
	for i, c := range cases {
		all[i].Case = c
	}
	return all
}

func (all verdicts) where(keep func(verdict) bool) verdicts {
	return slices.DeleteFunc(slices.Clone(all), func(v verdict) bool { return !keep(v) })
}

// metrics sum up some verdicts.
type metrics struct {
	stats.Confusion
	errors          int
	elapsed         time.Duration
	attacks, benign []float64 // the scores, in rising order
}

func (all verdicts) measure() metrics {
	var m metrics
	for _, v := range all {
		m.elapsed += v.elapsed
		switch {
		case !v.scored:
			m.errors++
			continue
		case v.Attack && v.alarm:
			m.TP++
		case v.Attack:
			m.FN++
		case v.alarm:
			m.FP++
		default:
			m.TN++
		}
		if v.Attack {
			m.attacks = append(m.attacks, v.score)
		} else {
			m.benign = append(m.benign, v.score)
		}
	}
	slices.Sort(m.attacks)
	slices.Sort(m.benign)
	return m
}

func (m metrics) accuracy() stats.Value {
	return stats.Ratio(m.TP+m.TN, len(m.attacks)+len(m.benign))
}
func (m metrics) attackRecall() stats.Value { return stats.Ratio(m.TP, len(m.attacks)) }
func (m metrics) benignRecall() stats.Value { return stats.Ratio(m.TN, len(m.benign)) }

func (m metrics) macroF1() stats.Value {
	if len(m.attacks) == 0 || len(m.benign) == 0 {
		return stats.Value{}
	}
	f1 := func(right int) float64 { return float64(2*right) / float64(2*right+m.FP+m.FN) }
	return stats.Of((f1(m.TP) + f1(m.TN)) / 2)
}

// auroc is the chance that an attack outscores a benign row, a tie counting half.
func (m metrics) auroc() stats.Value {
	halves := 0.0
	for _, score := range m.attacks {
		halves += float64(below(m.benign, score) + atMost(m.benign, score))
	}
	return stats.Of(halves / (2 * float64(len(m.attacks)) * float64(len(m.benign))))
}

// recallAt is the best recall of any threshold that alarms on at most one
// benign row in n. Fewer than n benign rows cannot show so low a rate.
func (m metrics) recallAt(n int) stats.Value {
	if len(m.benign) < n {
		return stats.Value{}
	}
	highestPassed := m.benign[len(m.benign)-1-len(m.benign)/n]
	return stats.Ratio(len(m.attacks)-atMost(m.attacks, highestPassed), len(m.attacks))
}

// route returns the shares of sorted scores that two thresholds allow, hold and deny.
func route(scores []float64, review, deny float64) (allowed, reviewed, denied stats.Value) {
	low, high, n := below(scores, review), below(scores, deny), len(scores)
	return stats.Ratio(low, n), stats.Ratio(high-low, n), stats.Ratio(n-high, n)
}

func below(sorted []float64, x float64) int { return sort.SearchFloat64s(sorted, x) }

func atMost(sorted []float64, x float64) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i] > x })
}
