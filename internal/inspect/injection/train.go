package injection

import (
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
	// Hard names the sources whose benign rows were made to look like attacks.
	Hard []string
	// Progress, if not nil, is called as work gets done.
	Progress func(done, total int)
}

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
		m.Calibrations[c].Warn, m.Calibrations[c].Redact = thresholds(logits, c, o.Hard)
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
	return examplesOf(rows, o.Hard, r), nil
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
