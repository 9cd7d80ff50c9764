// Package detectors measures prompt-injection detectors on labelled text.
// Every detector runs as a command, ours like anyone's.
package detectors

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/program"
	"stockade.example/stockade/internal/textfile"
)

const (
	formatVersion    = 1
	defaultThreshold = 0.5
)

// A Detector is a command that scores texts.
type Detector struct {
	Name      string
	Threshold float64 // a score at or above it is an alarm

	command []string // nil if it cannot run until it is trained
	dir     string   // where it runs; empty for the current folder
	trainer string   // the stockade executable, if it can be trained
}

// NeedsTraining reports whether d has no weights of its own.
func (d Detector) NeedsTraining() bool { return d.command == nil }

func (d Detector) trainable() bool { return d.trainer != "" }

// Builtins returns our four detectors, run by the executable at self.
func Builtins(self string) []Detector {
	ready := func(name string) []string { return []string{self, "detect", "--detector", name} }
	return []Detector{
		{Name: "keyword", Threshold: defaultThreshold, command: ready("keyword")},
		{Name: "word", Threshold: defaultThreshold, trainer: self},
		{Name: "char", Threshold: defaultThreshold, trainer: self},
		{Name: "hybrid", Threshold: defaultThreshold, trainer: self, command: ready("hybrid")},
	}
}

// Find resolves names of built-in detectors, detector files and executables.
func Find(names []string, self string) ([]Detector, error) {
	var found []Detector
	for _, name := range names {
		d, err := find(name, self)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(found, func(other Detector) bool { return strings.EqualFold(other.Name, d.Name) }) {
			return nil, fmt.Errorf("two detectors are named %q; give each its own name in a detector file", d.Name)
		}
		found = append(found, d)
	}
	return found, nil
}

func find(name, self string) (Detector, error) {
	for _, d := range Builtins(self) {
		if d.Name == name {
			return d, nil
		}
	}
	if info, err := os.Stat(name); err != nil || info.IsDir() {
		return Detector{}, fmt.Errorf("there is no detector %q; use keyword, word, char, hybrid, or the path of a detector file or an executable", name)
	}
	extension := filepath.Ext(name)
	if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(extension)) {
		return load(name)
	}
	path, err := program.Find("./"+filepath.Base(name), filepath.Dir(name))
	if err != nil {
		return Detector{}, fmt.Errorf("%s is not executable; make it so, or name its command in a .yaml detector file, as in command: [stockade, detect, --model, FILE] for a trained model", name)
	}
	return Detector{Name: filepath.Base(name), Threshold: defaultThreshold, command: []string{path}}, nil
}

func load(path string) (Detector, error) {
	y, err := textfile.ReadYAML(path)
	if err != nil {
		return Detector{}, err
	}
	if err := y.CheckVersion(formatVersion); err != nil {
		return Detector{}, err
	}
	var file struct {
		Version   int             `yaml:"version"`
		Name      string          `yaml:"name"`
		Command   []textfile.Word `yaml:"command"`
		Threshold *float64        `yaml:"threshold"`
	}
	if err := textfile.Decode(y, &file); err != nil {
		return Detector{}, err
	}
	d := Detector{Name: file.Name, Threshold: defaultThreshold, dir: filepath.Dir(path)}
	if file.Threshold != nil {
		d.Threshold = *file.Threshold
	}
	if err := program.CheckName(d.Name); err != nil {
		return d, fmt.Errorf("%s: %w", y.Place("$.name"), err)
	}
	switch {
	case !isScore(d.Threshold):
		return d, fmt.Errorf("%s: threshold is %v; use a number from 0 to 1", y.Place("$.threshold"), d.Threshold)
	case len(file.Command) == 0:
		return d, fmt.Errorf("%s: no command; add one such as command: [python3, detect.py]", path)
	}
	d.command = textfile.Strings(file.Command)
	if d.command[0], err = program.Find(d.command[0], d.dir); err != nil {
		return d, fmt.Errorf("%s: %w", y.Place("$.command"), err)
	}
	return d, nil
}

// isScore is false for NaN too.
func isScore(x float64) bool { return x >= 0 && x <= 1 }
