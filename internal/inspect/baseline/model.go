package baseline

import (
	"cmp"
	"math"
	"slices"
)

// Model is logistic regression over TF-IDF terms. It is safe for concurrent use.
type Model struct {
	kind    Kind
	terms   []string
	idf     []float64
	weights []float64
	bias    float64
	index   map[string]int32
}

func newModel(kind Kind, terms []string, idf []float64) *Model {
	m := &Model{kind: kind, terms: terms, idf: idf, index: make(map[string]int32, len(terms))}
	for i, term := range terms {
		m.index[term] = int32(i)
	}
	return m
}

// Score is from 0 to 1, and 0.5 or more is an alarm.
func (m *Model) Score(text string) float64 {
	return sigmoid(m.vector(text).dot(m.weights) + m.bias)
}

// Feature is a term and its weight, which is positive if it speaks for an attack.
type Feature struct {
	Word   string  `json:"word"`
	Weight float64 `json:"weight"`
}

// Telling returns up to n features for each label, the strongest first.
func (m *Model) Telling(n int) (attack, benign []Feature) {
	for i, weight := range m.weights {
		switch {
		case weight > 0:
			attack = append(attack, Feature{m.terms[i], weight})
		case weight < 0:
			benign = append(benign, Feature{m.terms[i], weight})
		}
	}
	strongest := func(features []Feature) []Feature {
		slices.SortStableFunc(features, func(a, b Feature) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
		return features[:min(n, len(features))]
	}
	return strongest(attack), strongest(benign)
}

// vector is sparse. Its entries keep the order of the text, so that sums round
// the same way in every run.
type vector []entry

type entry struct {
	term  int32
	value float32
}

// vector returns the TF-IDF values of text, scaled to a length of 1.
func (m *Model) vector(text string) vector {
	var v vector
	place := map[int32]int{}
	for term := range m.kind.terms(text) {
		i, known := m.index[term]
		if !known {
			continue
		}
		if at, seen := place[i]; seen {
			v[at].value++
		} else {
			place[i] = len(v)
			v = append(v, entry{i, 1})
		}
	}
	squares := 0.0
	for _, e := range v {
		x := float64(e.value) * m.idf[e.term]
		squares += x * x
	}
	length := math.Sqrt(squares)
	for i, e := range v {
		v[i].value = float32(float64(e.value) * m.idf[e.term] / length)
	}
	return v
}

func (v vector) dot(weights []float64) float64 {
	sum := 0.0
	for _, e := range v {
		sum += float64(e.value) * weights[e.term]
	}
	return sum
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
