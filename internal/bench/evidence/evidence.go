// Package evidence writes a run's folder, in agent-egress-bench's formats.
package evidence

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/trial"
)

// The versions of agent-egress-bench's formats that we write.
const (
	profileVersion = 4
	resultVersion  = 6
	summaryVersion = 5
	scoringVersion = "2.8"
)

// Origin is what the runs in one folder have in common.
type Origin struct {
	Corpus *corpus.Corpus
	Runner string // this program and its version
	Date   time.Time
}

type registry struct {
	ID       string `json:"id"`
	Format   int    `json:"format"`
	Revision int    `json:"revision"`
	SHA256   string `json:"sha256"`
}

// subject opens every file: the tool, and the vocabulary of its capability tags.
type subject struct {
	SchemaVersion int      `json:"schema_version"`
	Tool          string   `json:"tool"`
	ToolVersion   string   `json:"tool_version"`
	Registry      registry `json:"capability_registry"`
}

func subjectOf(run bench.Run, schemaVersion int) subject {
	return subject{schemaVersion, run.Target.Name, run.Target.Version, registry{
		"aeb.core-capabilities", 1, 3, "ff75d5867ad0a198d9724f1f2a27f774c6ef10ee58277b11833c5e528acfcb7f",
	}}
}

// profile claims nothing, because every case is played whatever a tool claims.
type profile struct {
	subject
	RunnerVersion string   `json:"runner_version"`
	Claims        []string `json:"claims"`
}

// Write writes a folder for each run under dir, and one trial table for them all.
func Write(dir string, o Origin, runs []bench.Run) error {
	var trials []trial.Trial
	for _, run := range runs {
		if err := writeRun(filepath.Join(dir, run.Target.Name), o, run); err != nil {
			return err
		}
		for _, r := range run.Results {
			trials = append(trials, r.Trial(run.Target.Name))
		}
	}
	var table bytes.Buffer
	if err := trial.Write(&table, trials); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "trials.csv"), table.Bytes(), 0o666)
}

func writeRun(dir string, o Origin, run bench.Run) error {
	var results []byte
	for _, r := range run.Results {
		results = append(append(results, corpus.JSON(lineOf(run, r))...), '\n')
	}
	toolProfile, err := indented(profile{subject: subjectOf(run, profileVersion), RunnerVersion: o.Runner})
	if err != nil {
		return err
	}
	summary, err := indented(summarize(o, run, fmt.Sprintf("%x", sha256.Sum256(toolProfile))))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, data := range map[string][]byte{"results.jsonl": results, "tool-profile.json": toolProfile, "summary.json": summary} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func indented[T any](v T) ([]byte, error) {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(data, '\n'), err
}
