package launch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/home"
	"stockade.example/stockade/internal/proc"
)

const noteVersion = 1

// A Note tells the guards that an agent starts which session and store its run has. It is a file in the
// state folder, because agents drop variables, and because the way into the store is not for the agent.
type Note struct {
	Version  int    `json:"version"`
	Session  string `json:"session"`
	Store    string `json:"store,omitempty"`
	StoreKey string `json:"store_key,omitempty"`
}

// Post leaves the note for this process's descendants, until remove is called.
func (n Note) Post(state string) (remove func(), _ error) {
	dir := filepath.Join(state, home.Runs)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	sweep(dir)
	n.Version = noteVersion
	text, err := json.Marshal(n)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, noteName(proc.Lineage()[0]))
	return func() { _ = os.Remove(path) }, atomicfile.Write(path, text, 0o600)
}

func noteName(process string) string { return proc.Machine() + "." + process }

// sweep removes the notes of this machine's runs that were killed.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir) // the next run tries again
	for _, e := range entries {
		if process, ours := strings.CutPrefix(e.Name(), noteName("")); ours && proc.Ended(process) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

// FindNote returns the note of the nearest run that this process descends from, or nil.
func FindNote(state string) (*Note, error) {
	dir := filepath.Join(state, home.Runs)
	entries, _ := os.ReadDir(dir) // most state folders have none
	if len(entries) == 0 {
		return nil, nil
	}
	for _, process := range proc.Lineage()[1:] {
		name := noteName(process)
		if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
			continue
		}
		var n Note
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			err = json.Unmarshal(text, &n)
		}
		if err == nil && n.Version != noteVersion {
			err = errors.New("it was written by another version of Stockade")
		}
		if err != nil {
			return nil, fmt.Errorf("cannot join the run that %s describes: %w", filepath.Join(dir, name), err)
		}
		return &n, nil
	}
	return nil, nil
}
