package audit

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
)

// A Pruning is the signed statement that a prune leaves in the chain.
type Pruning struct {
	// At is when it was signed.
	At time.Time `json:"-"`
	// From is the first ID that this prune took, and Through the last that any has.
	From    uint64 `json:"from"`
	Through uint64 `json:"through"`
	// Decisions counts those that this prune took.
	Decisions int `json:"decisions"`
	// Newest and Until are the ID and time of the newest decision that any has taken.
	Newest uint64    `json:"newest"`
	Until  time.Time `json:"until,omitzero"`
	Keep   string    `json:"keep"`
	// Damaged means that what it took did not verify.
	Damaged bool `json:"damaged,omitzero"`
}

// A Plan is what pruning a log would delete: some of its rotated files, oldest first.
type Plan struct {
	Pruning
	Files []File
	// Problems are the signs of tampering that would go with them.
	Problems []Problem

	dir string
}

// A File is one rotated file.
type File struct {
	Name  string
	Bytes int64
	// Until is the time of its newest decision, or zero if it has none.
	Until time.Time

	span   span
	newest uint64 // that decision's ID
	forAge bool   // the size alone would keep it
}

// PlanPrune changes nothing. It verifies the files that k would not keep.
func PlanPrune(dir string, k Keep) (*Plan, error) {
	return retryIfPruned(func() (*Plan, error) { return planPrune(dir, k, math.MaxInt64) })
}

// planPrune stops adding files once they hold most bytes.
func planPrune(dir string, k Keep, most int64) (*Plan, error) {
	v, err := openView(filepath.Join(dir, LogName), nil)
	if err != nil {
		return nil, err
	}
	defer v.close()
	p := &Plan{dir: dir}
	if p.Files, err = v.beyond(k, most); err != nil || len(p.Files) == 0 {
		return p, err
	}
	// Not audit.pub, which anyone who can write the folder can replace.
	key, err := loadKey(dir, false)
	if err != nil {
		return nil, err
	}
	public := key.Public().(ed25519.PublicKey)
	// Even a log that has its first file may have been pruned, and had that file put back.
	pruned, err := v.lastPruning(public)
	if err != nil {
		return nil, err
	}
	check := newVerifier(public, pruned)
	if p.Files, err = check.confirm(dir, p.Files, k); err != nil || len(p.Files) == 0 {
		return p, err
	}
	if check.otherVersion != 0 {
		return nil, versionError(dir, check.otherVersion)
	}
	p.Problems = check.Problems
	p.Pruning = Pruning{
		From: min(p.Files[0].span.first, check.pruned.Through+1), Decisions: check.Records, Keep: k.String(), Damaged: len(check.Problems) > 0,
		Through: check.pruned.Through, Newest: check.pruned.Newest, Until: check.pruned.Until,
	}
	for _, f := range p.Files {
		if p.Through = max(p.Through, f.span.last); f.newest > p.Newest {
			p.Newest, p.Until = f.newest, f.Until
		}
	}
	return p, nil
}

// confirm verifies files, and returns those before the first that only seemed old:
// its last decision was dated by a wrong clock, or added by someone with no key.
func (v *verifier) confirm(dir string, files []File, k Keep) ([]File, error) {
	for i, f := range files {
		before := *v
		if err := v.readRotated(dir, []span{f.span}); err != nil {
			return nil, err
		}
		if f.forAge && time.Since(v.latest) <= k.age {
			*v = before
			return files[:i], nil
		}
	}
	return files, nil
}

// beyond returns the oldest rotated files, for as long as one of k's limits is passed.
func (v *view) beyond(k Keep, most int64) ([]File, error) {
	var total, taken int64
	if v.newest != nil {
		total = v.info.Size()
	}
	for _, s := range v.rotated {
		if info, err := os.Stat(filepath.Join(v.dir, s.name())); err == nil { // reading it reports a failure
			total += info.Size()
		}
	}
	var files []File
	for _, s := range v.rotated {
		file := File{Name: s.name(), span: s}
		err := readRotated(v.dir, s, func(f *os.File, size int64) error {
			e, err := lastEntry(f, size, typeDecision, nil)
			if file.Bytes = size; e != nil {
				file.Until, file.newest = e.Time, e.Seq
			}
			return err
		})
		tooLarge, tooOld := k.bytes > 0 && total-taken > k.bytes, k.age > 0 && time.Since(file.Until) > k.age
		if err != nil || taken >= most || !tooLarge && !tooOld {
			return files, err
		}
		file.forAge = !tooLarge
		files, taken = append(files, file), taken+file.Bytes
	}
	return files, nil
}

// Prune carries p out. Writers may be running.
func (p *Plan) Prune() error {
	if len(p.Files) == 0 {
		return nil
	}
	l, err := Open(p.dir)
	if err != nil {
		return err
	}
	return errors.Join(l.prune(lockPatience, p), l.Close())
}

// prune deletes nothing until its statement is on the disk and under the head,
// and then goes from the oldest, so that a crash leaves a log that verifies.
func (l *Log) prune(patience time.Duration, p *Plan) error {
	statement, err := json.Marshal(p.Pruning)
	if err != nil {
		return err
	}
	release, err := lockSigner(l.dir, patience)
	if err != nil {
		return err
	}
	defer release()
	if _, err := os.Lstat(filepath.Join(l.dir, p.Files[len(p.Files)-1].Name)); errors.Is(err, fs.ErrNotExist) {
		return nil // another prune came first, and its statement may reach further
	}
	err = l.commit(func() error {
		if p.Through > l.chain.last.Seq {
			return fmt.Errorf("%s is named after IDs that the log has not reached: move it out of %s", p.Files[len(p.Files)-1].Name, l.dir)
		}
		if err := l.chain.add(typePrune, append([]byte(`,"pruned":`), statement...), l.chain.key); err != nil {
			return err
		}
		return l.addCheckpoint()
	})
	if err != nil {
		return err
	}
	for _, f := range p.Files {
		if err := os.Remove(filepath.Join(l.dir, f.Name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// lastPruning returns v's newest statement, or the zero one. With a key, it passes over those that another signed.
func (v *view) lastPruning(key ed25519.PublicKey) (p Pruning, err error) {
	search := func(f *os.File, size int64) error {
		e, err := lastEntry(f, size, typePrune, func(e *entry, line []byte) bool {
			return e.Pruned != nil && (key == nil || e.signedBy(key, line))
		})
		if e != nil {
			p = *e.Pruned
		}
		return err
	}
	if v.newest != nil {
		err = search(v.newest, v.info.Size())
	}
	for i := len(v.rotated) - 1; i >= 0 && p.Through == 0 && err == nil; i-- {
		err = readRotated(v.dir, v.rotated[i], search)
	}
	return p, err
}

// retryIfPruned starts read over if a file was pruned under it.
func retryIfPruned[T any](read func() (*T, error)) (result *T, err error) {
	for range maxTries {
		if result, err = read(); !errors.Is(err, errVanished) {
			break
		}
	}
	return result, err
}
