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
	"time"

	"stockade.example/stockade/internal/filelock"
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
	f, err := os.OpenFile(filepath.Join(dir, proc.Lineage()[0]), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	remove = func() { _ = f.Close(); _ = os.Remove(f.Name()) }
	// The lock lasts as long as we do, which tells a live run's note from a killed one's.
	if err = filelock.Lock(f, time.Second); err == nil {
		_, err = f.Write(text)
	}
	if err != nil {
		remove()
		return nil, err
	}
	return remove, nil
}

// sweep removes the notes of runs that were killed. What it cannot, the next run may.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if info, err := e.Info(); err != nil || !strings.HasPrefix(e.Name(), "pid-") || info.Size() == 0 {
			continue // it is not a note, or may not be locked yet
		}
		if f, err := os.OpenFile(filepath.Join(dir, e.Name()), os.O_WRONLY, 0); err == nil {
			err = filelock.Lock(f, 0)
			if _ = f.Close(); err == nil {
				_ = os.Remove(f.Name())
			}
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
	for _, name := range proc.Lineage()[1:] {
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
