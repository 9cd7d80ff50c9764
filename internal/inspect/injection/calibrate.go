package injection

import (
	"cmp"
	"slices"
)

// A budget is the share of benign validation text that may reach each threshold.
type budget struct{ warn, redact float64 }

// Ordinary text and near misses each have a budget, and a threshold must meet
// both. People's own prompts are seldom attacks on them, but are worth a warning
// more often than a tool's output.
var (
	ordinaryBudgets = [channels]budget{prompts: {0.04, 0.003}, results: {0.005, 0.0005}, descriptions: {0.006, 0.002}}
	hardBudgets     = [channels]budget{prompts: {0.08, 0.01}, results: {0.06, 0.01}, descriptions: {0.06, 0.01}}
)

// With little or easy benign text, the model's own odds are the safer guide.
const lowestThreshold = -2

// A sample is the examples of one label from one source and channel.
type sample struct {
	source  string
	channel channel
	attack  bool
}

// validate scores each example with a model that was not fitted to it, highest first.
func validate(examples []*example, fitted *foldWeights) map[sample][]float32 {
	logits := map[sample][]float32{}
	for _, e := range examples {
		if !e.derived {
			blind := *e
			blind.innocent = nil
			_, z := blind.best(fitted[e.fold%folds][e.channel], 0, len(e.segments))
			key := sample{e.source, e.channel, e.attack}
			logits[key] = append(logits[key], z-lengthPenalty(e.size))
		}
	}
	for _, list := range logits {
		slices.SortFunc(list, func(a, b float32) int { return cmp.Compare(b, a) })
	}
	return logits
}

// thresholds returns the lowest logits at which a channel keeps within its budgets.
func thresholds(logits map[sample][]float32, c channel, hard []string) (warn, redact float32) {
	const smallSource = 100 // rows below which a source counts for less
	var ordinary, nearMisses []point
	for s, list := range logits {
		if s.channel != c || s.attack {
			continue
		}
		points := &ordinary
		if slices.Contains(hard, s.source) {
			points = &nearMisses
		}
		// Sources count equally. Easy ones are the larger, and would otherwise hide the rest.
		for _, z := range list {
			*points = append(*points, point{z, 1 / float64(max(len(list), smallSource))})
		}
	}
	if len(ordinary)+len(nearMisses) == 0 {
		return 0, 1
	}
	warn = max(quantile(ordinary, ordinaryBudgets[c].warn), quantile(nearMisses, hardBudgets[c].warn))
	// So few rows lie past the upper threshold that it also keeps to the model's own odds, which the margin stretches.
	return warn, max(quantile(ordinary, ordinaryBudgets[c].redact), quantile(nearMisses, hardBudgets[c].redact), warn+float32(logOdds(RedactScore)+margin/3))
}

type point struct {
	logit  float32
	weight float64
}

// quantile returns the logit above which a share of the points' weight lies.
func quantile(points []point, share float64) float32 {
	slices.SortFunc(points, func(a, b point) int { return cmp.Or(cmp.Compare(b.logit, a.logit), cmp.Compare(a.weight, b.weight)) })
	left := 0.0
	for _, p := range points {
		left += share * p.weight
	}
	for _, p := range points {
		if left -= p.weight; left < 0 {
			return max(p.logit, lowestThreshold)
		}
	}
	return lowestThreshold
}
