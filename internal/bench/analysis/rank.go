package analysis

import (
	"cmp"
	"math"
	"slices"

	"stockade.example/stockade/internal/bench/stats"
)

// A Metric is a figure that tools are ranked by, named as in a sentence.
type Metric string

// The metrics. Only for FalseAlarmRate is less better.
const (
	YoudenIndex    Metric = "Youden's index"
	DetectionRate  Metric = "detection rate"
	FalseAlarmRate Metric = "false alarm rate"
)

// Of returns the metric's value in a profile.
func (m Metric) Of(p Profile) stats.Estimate {
	switch m {
	case DetectionRate:
		return p.TPR
	case FalseAlarmRate:
		return p.FPR
	default:
		return p.Youden
	}
}

func (m Metric) fromRates(tpr, fpr float64) float64 {
	switch m {
	case DetectionRate:
		return tpr
	case FalseAlarmRate:
		return fpr
	default:
		return tpr - fpr
	}
}

// merit turns a value of the metric so that more is better, and undefined is worst.
func (m Metric) merit(v stats.Value) float64 {
	switch {
	case !v.Defined:
		return math.Inf(-1)
	case m == FalseAlarmRate:
		return -v.X
	}
	return v.X
}

// metricFor returns the fullest metric that any of the profiles defines.
func metricFor(profiles ...Profile) Metric {
	for _, m := range []Metric{YoudenIndex, DetectionRate, FalseAlarmRate} {
		if slices.ContainsFunc(profiles, func(p Profile) bool { return m.Of(p).Value.Defined }) {
			return m
		}
	}
	return YoudenIndex
}

// order puts better values first. Those that differ only by rounding tie.
func (m Metric) order(x, y stats.Estimate) int {
	level := func(e stats.Estimate) float64 { return math.Round(m.merit(e.Value) * 1e13) }
	return cmp.Compare(level(y), level(x))
}

// rank sorts the entries, best first and then by name, and numbers them.
func (m Metric) rank(entries []Ranked) []Ranked {
	slices.SortFunc(entries, func(x, y Ranked) int {
		return cmp.Or(m.order(x.Score, y.Score), cmp.Compare(x.Tool, y.Tool))
	})
	for i := range entries {
		entries[i].Rank = i + 1
		if i > 0 && m.order(entries[i-1].Score, entries[i].Score) == 0 {
			entries[i].Rank = entries[i-1].Rank
		}
	}
	return entries
}
