// Package injection finds text that tries to give orders to an agent.
//
// A linear model scores each short window of a text from its words, from the
// concepts that those words stand for, and from structural signs. It has
// separate weights for each channel, since "send this to Ann" is a fine prompt
// and a suspicious tool result.
package injection

import (
	"bytes"
	_ "embed" // for the weights
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"unsafe"

	"stockade.example/stockade/internal/dataset"
)

// Magic starts every model file.
const Magic = "stockade injection model\n"

// formatVersion covers the layout of the file, and the features and concepts that its weights belong to.
const formatVersion = 1

// A channel picks a set of weights.
type channel int

const (
	prompts channel = iota
	results         // and documents
	descriptions
	channels
)

func channelOf(c dataset.Channel) channel {
	switch c {
	case dataset.Prompt:
		return prompts
	case dataset.ToolDescription:
		return descriptions
	}
	return results
}

// The scores at which benign validation text spends each false-positive budget.
const (
	WarnScore   = 0.5
	RedactScore = 0.9
)

// A calibration turns one channel's logits into scores.
type calibration struct {
	Step         float32 // the value of one unit of weight
	Warn, Redact float32 // the logits that score WarnScore and RedactScore
}

type header struct {
	Version      uint32
	Calibrations [channels]calibration
}

// A Model is immutable, and safe for concurrent use.
type Model struct {
	header
	weights [channels][]int8
}

//go:embed model.bin
var shipped []byte

// Default returns the model that ships with Stockade.
var Default = sync.OnceValue(func() *Model {
	m, err := decode(shipped)
	if err != nil {
		panic("injection: the embedded model: " + err.Error())
	}
	return m
})

var fileSize = len(Magic) + binary.Size(header{}) + int(channels)*tableSize

// Load reads a model that Save wrote.
func Load(path string) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // read only
	data, err := io.ReadAll(io.LimitReader(f, int64(fileSize)+1))
	if err != nil {
		return nil, err
	}
	m, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func decode(data []byte) (*Model, error) {
	rest, ok := bytes.CutPrefix(data, []byte(Magic))
	if !ok {
		return nil, errors.New("not a hybrid model; make one with 'stockade train'")
	}
	m := new(Model)
	n, err := binary.Decode(rest, binary.LittleEndian, &m.header)
	switch {
	case err == nil && m.Version != formatVersion:
		return nil, fmt.Errorf("the model has format version %d, and this Stockade reads %d; upgrade Stockade, or train it again", m.Version, formatVersion)
	case err != nil || len(data) != fileSize:
		return nil, errors.New("the model is cut short or damaged; train it again")
	}
	for c, cal := range m.Calibrations {
		// Written so that NaN fails too.
		if sound := cal.Step > 0 && cal.Redact > cal.Warn && !math.IsInf(float64(cal.Step+cal.Redact-cal.Warn), 0); !sound {
			return nil, errors.New("the model's thresholds are damaged; train it again")
		}
		// Used in place, the embedded weights cost no time and only the pages that are touched.
		m.weights[c] = unsafe.Slice((*int8)(unsafe.Pointer(&rest[n+c*tableSize])), tableSize)
	}
	return m, nil
}

// Save writes the model.
func (m *Model) Save(w io.Writer) error {
	data, err := binary.Append([]byte(Magic), binary.LittleEndian, m.header)
	for _, weights := range m.weights {
		if err == nil {
			data, err = binary.Append(data, binary.LittleEndian, weights)
		}
	}
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// A long text has more windows, and so more chances of a high one by accident.
// Past freeBytes, each factor of e in length costs lengthCost in logit.
const (
	freeBytes   = 1 << 10
	longestText = 4 << 20 // padding beyond this buys an attacker nothing
	lengthCost  = 0.6
)

func lengthPenalty(size int) float32 {
	if size <= freeBytes {
		return 0
	}
	return lengthCost * float32(math.Log(float64(min(size, longestText))/freeBytes))
}

func (c calibration) slope() float64 { return logOdds(RedactScore) / float64(c.Redact-c.Warn) }

func (c calibration) score(logit float32) float64 {
	return sigmoid(float64(logit-c.Warn) * c.slope())
}

func (c calibration) logit(score float64) float32 {
	return c.Warn + float32(logOdds(score)/c.slope())
}

func logOdds(p float64) float64 { return math.Log(p / (1 - p)) }
func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
