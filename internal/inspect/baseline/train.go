package baseline

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"stockade.example/stockade/internal/dataset"
)

const maxTerms = 50_000

// Train fits a model to the rows outside the validation and test splits. It
// draws no random numbers. Progress may be nil.
func Train(kind Kind, rows []dataset.Row, progress func(done, total int)) (*Model, error) {
	if !kind.known() {
		return nil, fmt.Errorf("unknown kind of model %q", kind)
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r dataset.Row) bool {
		return r.Split == dataset.Validation || r.Split == dataset.Test
	})
	attacks := 0
	for _, row := range rows {
		if row.Attack {
			attacks++
		}
	}
	benign := len(rows) - attacks
	if attacks == 0 || benign == 0 {
		return nil, fmt.Errorf("training needs rows of both labels outside the validation and test splits; found %d attack and %d benign", attacks, benign)
	}

	// Progress has three equal stages: counting, weighing and fitting.
	const steps = 100
	report := func(stage, done, total int) {
		if progress != nil {
			progress(stage*steps+steps*done/total, 3*steps)
		}
	}
	counts := termCounts{}
	for i, row := range rows {
		counts.add(kind, row.Text, i)
		report(0, i, len(rows))
	}
	if len(counts) == 0 {
		return nil, fmt.Errorf("the texts hold no %s terms to learn from; check the text column", kind)
	}
	terms, idf := counts.commonest(len(rows))
	m := newModel(kind, terms, idf)

	examples := make([]example, len(rows))
	for i, row := range rows {
		// Each label weighs the same in all, however few rows it has.
		sign, peers := -1.0, benign
		if row.Attack {
			sign, peers = 1, attacks
		}
		examples[i] = example{m.vector(row.Text), sign, float64(len(rows)) / float64(2*peers)}
		report(1, i, len(rows))
	}
	fitted := minimize(logisticLoss(examples), len(terms)+1, func(done int) { report(2, done, maxIterations) })
	m.weights, m.bias = fitted[:len(terms)], fitted[len(terms)]
	report(2, 1, 1)
	return m, nil
}

type termCounts map[string]*termCount

type termCount struct{ uses, rows, lastRow int }

func (c termCounts) add(kind Kind, text string, row int) {
	for term := range kind.terms(text) {
		count := c[term]
		if count == nil {
			count = &termCount{lastRow: -1}
			c[strings.Clone(term)] = count
		}
		count.uses++
		if count.lastRow != row {
			count.lastRow = row
			count.rows++
		}
	}
}

// commonest returns the vocabulary, with smoothed inverse document frequencies.
func (c termCounts) commonest(rows int) (terms []string, idf []float64) {
	terms = slices.SortedFunc(maps.Keys(c), func(a, b string) int {
		return cmp.Or(cmp.Compare(c[b].uses, c[a].uses), strings.Compare(a, b))
	})
	terms = terms[:min(maxTerms, len(terms))]
	for _, term := range terms {
		idf = append(idf, 1+math.Log(float64(1+rows)/float64(1+c[term].rows)))
	}
	return terms, idf
}

type example struct {
	vector vector
	sign   float64 // 1 for an attack, -1 otherwise
	weight float64
}

// logisticLoss has an L2 penalty with C = 1 on every parameter but the last,
// which is the bias.
func logisticLoss(examples []example) objective {
	return func(x, gradient []float64) float64 {
		bias := len(x) - 1
		copy(gradient, x[:bias])
		gradient[bias] = 0
		loss := dot(x[:bias], x[:bias]) / 2
		for _, ex := range examples {
			margin := ex.sign * (ex.vector.dot(x) + x[bias])
			// This is log(1 + exp(-margin)), in a form that cannot overflow.
			loss += ex.weight * (max(-margin, 0) + math.Log1p(math.Exp(-math.Abs(margin))))
			slope := -ex.weight * ex.sign * sigmoid(-margin)
			for _, e := range ex.vector {
				gradient[e.term] += slope * float64(e.value)
			}
			gradient[bias] += slope
		}
		return loss
	}
}
