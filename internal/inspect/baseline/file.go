package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// Magic starts a model's file, which is one JSON object.
const Magic = `{"format":"stockade-baseline",`

const (
	fileVersion = 1
	// maxNumber is far beyond what training gives, and keeps every score finite.
	maxNumber = 1e6
)

type fileHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type file struct {
	fileHeader
	Kind    Kind      `json:"kind"`
	Bias    float64   `json:"bias"`
	Terms   []string  `json:"terms"`
	IDF     []float64 `json:"idf"`
	Weights []float64 `json:"weights"`
}

// Save writes the model in the form that Parse reads.
func (m *Model) Save(w io.Writer) error {
	return json.NewEncoder(w).Encode(file{fileHeader{"stockade-baseline", fileVersion}, m.kind, m.bias, m.terms, m.idf, m.weights})
}

// Parse reads a saved model.
func Parse(data []byte) (*Model, error) {
	if !bytes.HasPrefix(data, []byte(Magic)) {
		return nil, errors.New("not a model; make one with 'stockade train'")
	}
	var f file
	err := json.Unmarshal(data, &f)
	// Another version may give its fields other types, so this check comes first.
	if f.Version > fileVersion {
		return nil, fmt.Errorf("the model has format version %d and this build reads %d; upgrade stockade or train it again", f.Version, fileVersion)
	}
	if err != nil || !f.sound() {
		return nil, errors.New("the model is damaged; train it again")
	}
	m := newModel(f.Kind, f.Terms, f.IDF)
	m.weights, m.bias = f.Weights, f.Bias
	return m, nil
}

func (f file) sound() bool {
	return f.Version == fileVersion && f.Kind.known() &&
		len(f.Terms) > 0 && len(f.IDF) == len(f.Terms) && len(f.Weights) == len(f.Terms) &&
		!slices.ContainsFunc(f.IDF, func(x float64) bool { return x < 1 || x > maxNumber }) &&
		!slices.ContainsFunc(f.Weights, func(x float64) bool { return math.Abs(x) > maxNumber })
}
