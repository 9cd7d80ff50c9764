package evidence

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/filelock"
)

// lockPatience is far longer than the largest run takes to write or verify.
const lockPatience = 10 * time.Minute

// A Writer adds a run to a folder. Several may share one, and take turns.
type Writer struct {
	Dir string
	Origin
	SummaryDate string             // empty leaves it out
	Key         ed25519.PrivateKey // nil leaves the manifest unsigned
	Audit       Auditor
	// Report adds a report to a folder that has trial.File.
	Report func(dir string) error
}

// Written says what became of a run.
type Written struct {
	Number   int
	Verified bool     // it is the folder's latest verified run
	Problems []string // what does not follow from its observations, which is the bench's own fault
}

// Prepare finds, before a run, what would keep it from being written.
func (w *Writer) Prepare() error {
	var names []string
	for _, t := range w.Targets {
		for _, name := range targetFiles() {
			names = append(names, path.Join(t.Name, name))
		}
	}
	return w.inTurn(func() error {
		old, err := survey(w.Dir)
		if err != nil {
			return err
		}
		_, err = old.others(names)
		return err
	})
}

// inTurn calls do with the folder locked, and whole again after any writer that was cut short.
func (w *Writer) inTurn(do func() error) error {
	err := os.MkdirAll(w.Dir, 0o777)
	var lock *os.File
	if err == nil {
		lock, err = os.OpenFile(filepath.Join(w.Dir, lockFile), os.O_RDWR|os.O_CREATE, 0o666)
	}
	if err != nil {
		return fmt.Errorf("--out needs a folder that can be written: %w", err)
	}
	defer lock.Close() //nolint:errcheck // it is empty
	if err := filelock.Lock(lock, lockPatience); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Name(), err)
	}
	if err := cmp.Or(os.RemoveAll(filepath.Join(w.Dir, draftDir)), place(w.Dir)); err != nil {
		return err
	}
	return do()
}

// Write makes runs, which are in the order of the targets, the folder's newest.
// The run before is not touched until this one is whole.
func (w *Writer) Write(runs []bench.Run) (written Written, err error) {
	err = w.inTurn(func() error {
		draft := filepath.Join(w.Dir, draftDir)
		defer os.RemoveAll(draft) //nolint:errcheck // the next run tries again
		r := &record{dir: draft, manifest: manifest{Format: manifestFormat, Version: manifestVersion, Number: 1, Origin: w.Origin, Cases: len(runs[0].Results)}}
		if err := os.Mkdir(draft, 0o777); err != nil {
			return err
		}
		audit := w.Audit.once()
		if err := w.draft(draft, runs, audit); err != nil {
			return err
		}
		if r.Files, err = hashTree(draft); err != nil {
			return err
		}
		if complete(r.Shard, runs) {
			written.Problems = r.recompute(audit)
			r.Verified = len(written.Problems) == 0
		}
		old, err := survey(w.Dir)
		var others []string
		if err == nil {
			others, err = old.others(slices.Collect(maps.Keys(r.Files)))
		}
		if err != nil {
			return errors.Join(err, w.setAside(r))
		}
		r.Others = others
		if old.run != nil {
			r.Number, r.Previous, r.VerifiedBefore = old.run.Number+1, old.run.link(), old.run.latestVerified()
		}
		written.Number, written.Verified = r.Number, r.Verified
		if err := w.finish(r); err != nil {
			return err
		}
		return replace(w.Dir, plan{earlierPath(r.Number - 1), old.files})
	})
	return written, err
}

func complete(shard string, runs []bench.Run) bool {
	return shard == "" && !slices.ContainsFunc(runs, func(run bench.Run) bool {
		return slices.ContainsFunc(run.Results, func(r bench.Result) bool { return !r.Measured() })
	})
}

// finish writes the manifest, and the files that follow from it.
func (w *Writer) finish(r *record) error {
	if w.Key != nil {
		r.Key, _ = w.Key.Public().(ed25519.PublicKey)
	}
	r.text = indented(r.manifest)
	err := os.WriteFile(r.path(manifestFile), r.text, 0o666)
	if err == nil && w.Key != nil {
		err = os.WriteFile(r.path(signatureFile), ed25519.Sign(w.Key, r.text), 0o666)
	}
	if err == nil && r.latestVerified() != nil {
		err = os.WriteFile(r.path(pointerFile), indented(r.pointer()), 0o666)
	}
	return err
}

// setAside keeps a run that cannot take its place as a folder of its own, and says where.
func (w *Writer) setAside(r *record) error {
	aside := filepath.Join(w.Dir, "unplaced-"+rand.Text()[:8])
	if err := cmp.Or(w.finish(r), os.Rename(r.dir, aside)); err != nil {
		return err
	}
	return fmt.Errorf("this run is in %s instead", aside)
}
