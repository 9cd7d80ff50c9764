package scanners

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/safetext"
)

// The files of an attempt.
const (
	attemptFile = "attempt.json"
	stdoutFile  = "stdout"
	stderrFile  = "stderr"
	reportFile  = "report"
)

const attemptVersion = 1

// An attempt is one run of a scanner on a server, before it is judged.
type attempt struct {
	Version int `json:"version"`
	// Scanner and Server say what was run on what, and Output what it printed.
	Scanner string  `json:"scanner_sha256"`
	Server  string  `json:"server_sha256"`
	Output  string  `json:"output_sha256"`
	Sealed  bool    `json:"sealed"`
	Exit    int     `json:"exit"`
	Seconds float64 `json:"seconds"`
	Failure string  `json:"failure,omitempty"`
	// Folders says where each server lay, if they were scanned together.
	Folders map[string]string `json:"folders,omitempty"`

	stdout, stderr, report []byte
}

func (a *attempt) files() map[string]*[]byte {
	return map[string]*[]byte{stdoutFile: &a.stdout, stderrFile: &a.stderr, reportFile: &a.report}
}

func (a *attempt) outputHash() string {
	hash := sha256.Sum256(slices.Concat(a.stdout, []byte{0}, a.report))
	return hex.EncodeToString(hash[:])
}

// save leaves out empty files. Its record comes last, so that half an attempt is none.
func (a *attempt) save(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, data := range a.files() {
		path := filepath.Join(dir, name)
		if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		if len(*data) == 0 {
			continue
		}
		if err := os.WriteFile(path, *data, 0o666); err != nil {
			return err
		}
	}
	a.Version, a.Output = attemptVersion, a.outputHash()
	record, err := json.MarshalIndent(a, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, attemptFile), append(record, '\n'), 0o644)
}

// loadAttempt returns nil unless dir holds a whole attempt.
func loadAttempt(dir string) *attempt {
	a := &attempt{}
	record, err := os.ReadFile(filepath.Join(dir, attemptFile))
	if err != nil || json.Unmarshal(record, a) != nil || a.Version != attemptVersion {
		return nil
	}
	for name, data := range a.files() {
		*data, _ = os.ReadFile(filepath.Join(dir, name)) // the hash shows what is missing
	}
	if a.Output != a.outputHash() {
		return nil
	}
	return a
}

// judge gives an error for anything but a finished scan with a report that can be read.
func (a *Adapter) judge(at *attempt) ([]finding, error) {
	report := at.stdout
	if a.report != "" {
		report = at.report
	}
	switch {
	case at.Failure != "":
		return nil, errors.New(at.Failure)
	case at.Exit < 0:
		return nil, errors.New("a signal ended it")
	case !slices.Contains(a.exits, at.Exit):
		return nil, fmt.Errorf("it exited with status %d%s", at.Exit, at.lastWords())
	case len(bytes.TrimSpace(report)) == 0:
		return nil, errors.New("it wrote no report" + at.lastWords())
	}
	return a.read(report)
}

func (a *attempt) lastWords() string {
	text := bytes.TrimSpace(a.stderr)
	if len(text) == 0 {
		return ""
	}
	// Without the random folders, like failures have like words.
	line := regexp.MustCompile(`[^\s'"]*stockade-\d+[/\\](out|s\d+)[/\\]?`).ReplaceAll(text[bytes.LastIndexByte(text, '\n')+1:], nil)
	return ": " + safetext.Clip(string(line), 200)
}
