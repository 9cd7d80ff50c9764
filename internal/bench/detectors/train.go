package detectors

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"stockade.example/stockade/internal/dataset"
)

const wordsPerLabel = 15

// A word is a feature of a model. A positive weight speaks for an attack.
type word struct {
	Word   string  `json:"word"`
	Weight float64 `json:"weight"`
}

// train fits d to cases in the empty folder dir, and returns it ready to run.
// The trainer is given those cases and no path to any others.
func (d Detector) train(ctx context.Context, cases []Case, seed uint64, dir string) (Detector, error) {
	bySplit := map[dataset.Split][]dataset.Row{}
	for _, c := range cases {
		bySplit[c.Split] = append(bySplit[c.Split], c.Row)
	}
	model := filepath.Join(dir, "model")
	command := []string{d.trainer, "train", "--detector", d.Name, "--seed", strconv.FormatUint(seed, 10), "--out", model}
	for _, split := range []dataset.Split{dataset.Train, dataset.Validation} {
		if len(bySplit[split]) == 0 {
			continue
		}
		var text bytes.Buffer
		if err := dataset.Write(&text, bySplit[split]); err != nil {
			return d, err
		}
		path := filepath.Join(dir, string(split)+".jsonl")
		if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
			return d, err
		}
		command = append(command, path)
	}
	if _, err := output(ctx, command); err != nil {
		return d, fmt.Errorf("training %w", err)
	}
	d.command = []string{d.trainer, "detect", "--model", model}
	return d, nil
}

// words asks a trained word or character model for its most telling features.
func (d Detector) words(ctx context.Context) ([]word, error) {
	listing, err := output(ctx, slices.Concat(d.command, []string{"--words", strconv.Itoa(wordsPerLabel)}))
	if err != nil {
		return nil, fmt.Errorf("listing words %w", err)
	}
	var words []word
	for line := range bytes.Lines(listing) {
		var w word
		if err := json.Unmarshal(line, &w); err != nil {
			return nil, fmt.Errorf("listing words: %w", err)
		}
		words = append(words, w)
	}
	return words, nil
}

func output(ctx context.Context, command []string) ([]byte, error) {
	var stderr tail
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("failed%s", stderr.explain(err))
	}
	return out, nil
}
