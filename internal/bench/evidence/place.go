package evidence

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"stockade.example/stockade/internal/atomicfile"
)

// planFile stays in readyDir until the old run is out of the way.
const planFile = ".plan.json"

// A plan says which files make way for a new run, and where they go.
type plan struct {
	To    string   `json:"to"`
	Files []string `json:"files"`
}

// replace puts the draft in the old run's place. One rename decides it: before that the
// draft can be thrown away, and after it any writer can finish the moves.
func replace(dir string, p plan) error {
	draft := filepath.Join(dir, draftDir)
	if err := atomicfile.Write(filepath.Join(draft, planFile), indented(p), 0o644); err != nil {
		return err
	}
	if err := os.Rename(draft, filepath.Join(dir, readyDir)); err != nil {
		return err
	}
	return place(dir)
}

// place makes whichever moves are left. None leaves the folder, even through a symbolic link.
func place(dir string) error {
	if !exists(filepath.Join(dir, readyDir)) {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it holds no writes
	if err = putAway(root); err == nil {
		err = merge(root, ".")
	}
	if err != nil {
		return fmt.Errorf("cannot move a run into place in %s: %w\nnothing is lost: mend that, and the next run into the folder finishes the move", dir, err)
	}
	return nil
}

func putAway(root *os.Root) error {
	text, err := root.ReadFile(path.Join(readyDir, planFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var p plan
	if err := json.Unmarshal(text, &p); err != nil {
		return err
	}
	made := map[string]bool{}
	for _, name := range p.Files {
		if _, err := root.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			continue // moved before, or lost, which Verify will say
		}
		to := path.Join(p.To, name)
		if dir := path.Dir(to); !made[dir] {
			if err := root.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			made[dir] = true
		}
		if err := move(root, name, to); err != nil {
			return err
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(parentsOf(p.Files)))) {
		if info, err := root.Lstat(dir); err == nil && info.IsDir() {
			_ = root.Remove(dir) // one with a file of the user's in it stays
		}
	}
	return root.Remove(path.Join(readyDir, planFile))
}

// merge moves a folder of the new run up, into one that is there already.
func merge(root *os.Root, dir string) error {
	entries, err := fs.ReadDir(root.FS(), path.Join(readyDir, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if there, statErr := root.Lstat(name); statErr == nil && there.IsDir() && entry.IsDir() {
			err = merge(root, name)
		} else {
			err = move(root, path.Join(readyDir, name), name)
		}
		if err != nil {
			return err
		}
	}
	return root.Remove(path.Join(readyDir, dir))
}

// move replaces nothing but the pointer.
func move(root *os.Root, from, to string) error {
	if _, err := root.Lstat(to); err == nil && to != pointerFile {
		return fmt.Errorf("%s is in the way", to)
	}
	return root.Rename(from, to)
}
