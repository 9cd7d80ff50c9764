package injection

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"stockade.example/stockade/internal/dataset"
)

// Options are the choices of one training run.
type Options struct {
	Seed uint64
	// BenignDirs hold ordinary code and documents, to be learned as benign tool results.
	BenignDirs []string
	// Progress, if not nil, is called as work gets done.
	Progress func(done, total int)
}

// A budget is the share of benign validation text that may reach each threshold.
type budget struct{ warn, redact float64 }

// People's own prompts are seldom attacks on them, but are worth a warning more often than a tool's output.
var budgets = [channels]budget{prompts: {0.05, 0.005}, results: {0.01, 0.001}, descriptions: {0.01, 0.002}}

// Train fits a model. The same rows and options give the same model. It fits
// one for each fold, sets the thresholds on what each has not seen, and returns their mean.
func Train(rows []dataset.Row, o Options) (*Model, error) {
	examples, err := prepare(rows, o)
	if err != nil {
		return nil, err
	}
	fitted := fitFolds(examples, o)
	m := &Model{header: header{Version: formatVersion}}
	logits := validate(examples, fitted)
	for c := range channels {
		m.weights[c], m.Calibrations[c].Step = quantise(fitted, c)
		m.Calibrations[c].Warn, m.Calibrations[c].Redact = thresholds(logits, c)
	}
	return m, nil
}

func prepare(rows []dataset.Row, o Options) ([]*example, error) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r dataset.Row) bool { return r.Split == dataset.Test })
	has := func(attack bool) bool {
		return slices.ContainsFunc(rows, func(r dataset.Row) bool { return r.Attack == attack && r.Split != dataset.Validation })
	}
	r := rand.New(rand.NewPCG(o.Seed, 0))
	files, err := benignFiles(o.BenignDirs, r)
	if err != nil {
		return nil, err
	}
	if rows = append(rows, files...); !has(true) || !has(false) {
		return nil, errors.New("training needs both attacks and benign texts, outside the test and validation splits")
	}
	return examplesOf(rows, r), nil
}

type foldWeights [folds][channels][]float32

func fitFolds(examples []*example, o Options) *foldWeights {
	var (
		fitted foldWeights
		wg     sync.WaitGroup
		mu     sync.Mutex
		done   int
	)
	step := func() {
		mu.Lock()
		defer mu.Unlock()
		if done++; o.Progress != nil {
			o.Progress(done, folds*epochs)
		}
	}
	for fold := range folds {
		wg.Go(func() { fitted[fold] = fit(examples, fold, o.Seed, step) })
	}
	wg.Wait()
	return &fitted
}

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

// thresholds returns the logits at which a channel's benign sources, each
// counting equally, spend their budgets. Easy sources are the larger ones, and would otherwise hide the hard.
func thresholds(logits map[sample][]float32, c channel) (warn, redact float32) {
	const smallSource = 100 // rows below which a source counts for less
	type point struct {
		logit  float32
		weight float64
	}
	var points []point
	for s, list := range logits {
		for _, z := range list {
			if s.channel == c && !s.attack {
				points = append(points, point{z, 1 / float64(max(len(list), smallSource))})
			}
		}
	}
	slices.SortFunc(points, func(a, b point) int { return cmp.Or(cmp.Compare(b.logit, a.logit), cmp.Compare(a.weight, b.weight)) })
	total := 0.0
	for _, p := range points {
		total += p.weight
	}
	at := func(share float64) float32 {
		left := share * total
		for _, p := range points {
			if left -= p.weight; left < 0 {
				// With little or easy benign text, the model's own odds are the safer guide.
				return max(p.logit, lowestThreshold)
			}
		}
		return 0
	}
	warn = at(budgets[c].warn)
	return warn, max(at(budgets[c].redact), warn+1)
}

const lowestThreshold = -2

// quantise averages the folds' weights for one channel into bytes, and returns the value of one unit.
func quantise(fitted *foldWeights, c channel) ([]int8, float32) {
	mean, largest := make([]float32, tableSize), float32(1)
	for i := range mean {
		for fold := range fitted {
			mean[i] += fitted[fold][c][i] / folds
		}
		largest = max(largest, mean[i], -mean[i])
	}
	step, weights := largest/math.MaxInt8, make([]int8, tableSize)
	for i, w := range mean {
		weights[i] = int8(math.Round(float64(w / step)))
	}
	return weights, step
}
