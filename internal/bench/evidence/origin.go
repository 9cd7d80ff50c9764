package evidence

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
)

// An Origin says how a run came about.
type Origin struct {
	Runner   string     `json:"runner"` // this program and its version
	Date     time.Time  `json:"date"`
	Command  []string   `json:"command"`
	Seed     uint64     `json:"seed,string"` // many readers of JSON would round a number
	Variants int        `json:"variants"`
	Shard    string     `json:"shard,omitzero"` // empty if every case was played
	Sealed   bool       `json:"sealed"`
	Corpus   CorpusID   `json:"corpus"`
	Targets  []TargetID `json:"targets"`
}

// A CorpusID identifies the files that the cases were drawn from.
type CorpusID struct {
	Version        string `json:"version"`
	SHA256         Digest `json:"sha256"`
	ManifestSHA256 Digest `json:"manifest_sha256"`
}

// IdentifyCorpus returns what identifies c.
func IdentifyCorpus(c *corpus.Corpus) CorpusID {
	return CorpusID{c.Version, Digest(c.SHA256), Digest(c.ManifestSHA256)}
}

// A TargetID identifies what was measured. It holds hashes and no text, since a config may hold credentials.
type TargetID struct {
	Name             string `json:"name"`
	Version          string `json:"version"`
	DefinitionSHA256 Digest `json:"definition_sha256"`
	// Programs are the files that its commands name: the program, and any script or config.
	Programs     map[string]Digest `json:"programs,omitempty"`
	Config       string            `json:"config,omitzero"` // a target file, a policy file or a preset
	ConfigSHA256 Digest            `json:"config_sha256,omitzero"`
	// Audited is set if its receipts are Stockade's audit logs.
	Audited bool `json:"audited,omitzero"`
}

// IdentifyTargets hashes each target's files, as they are before the run.
func IdentifyTargets(targets []target.Target) ([]TargetID, error) {
	var ids []TargetID
	hashed := map[string]Digest{}
	for _, t := range targets {
		id := TargetID{Name: t.Name, Version: t.Version, DefinitionSHA256: digestOf(corpus.JSON(t)), Config: t.File, Programs: map[string]Digest{}}
		if t.Policy != nil {
			id.Config, id.ConfigSHA256, id.Audited = cmp.Or(t.File, t.Policy.Name), digestOf([]byte(t.Policy.Text)), true
		}
		// A policy's text has lost any CRs, and a pipe cannot be read twice.
		if sum, err := hashFile(t.File); err == nil {
			id.ConfigSHA256 = sum
		}
		for _, path := range namedFiles(t) {
			if hashed[path] == "" {
				sum, err := hashFile(path)
				if err != nil {
					return nil, fmt.Errorf("cannot hash a file of the target %s: %w", t.Name, err)
				}
				hashed[path] = sum
			}
			id.Programs[path] = hashed[path]
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// namedFiles returns the words of a target's commands that are files.
func namedFiles(t target.Target) (paths []string) {
	words := slices.Concat(t.MCPStdio, t.MCPHTTP, t.Proxy)
	if t.Gateway != nil {
		words = strings.Fields(t.Gateway.Start)
	}
	for _, word := range words {
		if _, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(word, "-") {
			word = value
		}
		if !filepath.IsAbs(word) {
			if t.Dir == "" {
				continue
			}
			word = filepath.Join(t.Dir, word)
		}
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
			paths = append(paths, word)
		}
	}
	return paths
}
