package evidence

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/filelock"
)

// A Verifier checks folders, and changes nothing in them.
type Verifier struct {
	Key   ed25519.PublicKey // if set, it must have signed the newest run, whose links cover the rest
	Runs  int               // how many to check, from the newest; zero for all
	Audit Auditor
}

// A Verification is what a Verifier found.
type Verification struct {
	Runs     []Checked // newest first
	Problems []string  // none means intact
	Latest   int       // the number of the latest verified run, or zero
	Others   []string  // the user's own files, which no manifest covers
}

// Checked describes a run that was looked at.
type Checked struct {
	Origin
	Number, Cases    int
	Signed, Complete bool
}

func (v *Verification) problem(format string, args ...any) {
	v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
}

// Verify checks the run in dir, and those before it. An error means that it could not be judged.
func (o Verifier) Verify(dir string) (*Verification, error) {
	defer awaitWriters(dir)()
	v := &Verification{}
	r, err := openNewest(dir)
	if err != nil {
		if errors.Is(err, errNewer) || errors.Is(err, errUnplaced) || errors.Is(err, fs.ErrPermission) || !heldRun(dir) {
			return nil, err
		}
		v.problem("changed or missing: %v", err)
		return v, nil
	}
	if o.Key != nil && r.Key == nil {
		v.problem("signature: %s is not signed", r.path(manifestFile))
	} else if o.Key != nil && !o.Key.Equal(r.Key) {
		v.problem("signature: %s was signed with another key", r.path(manifestFile))
	}
	if latest := r.latestVerified(); latest != nil {
		v.Latest = latest.Number
	}
	home, top := r.home()
	if top {
		v.Others = r.Others
		v.checkPointer(r, o.Runs == 0)
		v.checkEarlierNames(r)
	}
	for ; r != nil; top = false {
		if err := v.checkRun(r, top, o.Audit); err != nil {
			return nil, err
		}
		if r.Previous == nil || len(v.Runs) == o.Runs {
			break
		}
		r = v.follow(r, home)
	}
	return v, nil
}

var errUnplaced = errors.New("a run was cut short while moving into place; the next 'stockade bench --out' into the folder finishes the move")

func openNewest(dir string) (*record, error) {
	if exists(filepath.Join(dir, readyDir)) {
		return nil, fmt.Errorf("%s: %w", dir, errUnplaced)
	}
	r, err := openRecord(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s; 'stockade bench --out DIR' writes one", dir, manifestFile)
	}
	return r, err
}

// heldRun tells a folder whose manifest is damaged from one that never had any.
func heldRun(dir string) bool {
	return exists(filepath.Join(dir, casesFile)) && exists(filepath.Join(dir, trial.File))
}

// awaitWriters holds writers off until release is called. A copy with no lock can do without.
func awaitWriters(dir string) (release func()) {
	lock, _, err := openRegular(filepath.Join(dir, lockFile))
	if err != nil {
		return func() {}
	}
	_ = filelock.Lock(lock, lockPatience)
	return func() { _ = lock.Close() }
}

// home returns the folder that r was written to, and whether r is still at the top of it.
func (r *record) home() (dir string, top bool) {
	full, err := filepath.Abs(r.dir)
	if err == nil && path.Join(filepath.Base(filepath.Dir(full)), filepath.Base(full)) == earlierPath(r.Number) {
		return filepath.Join(r.dir, "..", ".."), false
	}
	return r.dir, true
}

// follow returns the run before r, or nil if the chain ends.
func (v *Verification) follow(r *record, home string) *record {
	before, err := openRecord(filepath.Join(home, earlierPath(r.Previous.Number)))
	switch {
	case err != nil:
		v.problem("chain: cannot read the run before run %d: %v", r.Number, err)
		return nil
	case *before.link() != *r.Previous:
		v.problem("chain: %s is not the manifest that run %d links to", before.path(manifestFile), r.Number)
		return nil
	case !same(before.latestVerified(), r.VerifiedBefore):
		v.problem("chain: %s names the wrong run as verified before it", r.path(manifestFile))
	}
	return before
}

func (v *Verification) checkRun(r *record, top bool, audit Auditor) error {
	v.Runs = append(v.Runs, Checked{r.Origin, r.Number, r.Cases, r.Key != nil, r.Verified})
	if r.Key != nil {
		signature, err := readFile(r.path(signatureFile), ed25519.SignatureSize)
		if err != nil || !ed25519.Verify(r.Key, r.text, signature) {
			v.problem("signature: %s is missing, or is not the signature of this manifest", r.path(signatureFile))
		}
	}
	if r.Previous == nil && r.VerifiedBefore != nil {
		v.problem("chain: %s names a verified run before the first", r.path(manifestFile))
	}
	whole, err := v.checkFiles(r, top)
	if err == nil && whole {
		v.Problems = append(v.Problems, r.recompute(audit)...)
	}
	return err
}

// checkFiles reports whether every listed file is as it was. It follows no symbolic link.
func (v *Verification) checkFiles(r *record, top bool) (whole bool, err error) {
	ignored := map[string]bool{manifestFile: true, signatureFile: r.Key != nil}
	if top {
		maps.Copy(ignored, setOf(append([]string{lockFile, draftDir, pointerFile, earlierDir}, r.Others...)))
	}
	var found []string
	err = fs.WalkDir(os.DirFS(r.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		_, listed := r.Files[name]
		switch {
		case err != nil:
			return err
		case listed && entry.Type().IsRegular():
			found = append(found, name)
		case ignored[asText(name)] && name != ".":
			return skip(entry)
		case !listed && !entry.IsDir():
			v.problem("added: %s", r.path(name))
		}
		return nil
	})
	if err != nil {
		return false, fmt.Errorf("%s: %w", r.dir, err)
	}
	sums, err := hashFiles(r.dir, found)
	if err != nil {
		return false, err
	}
	before, present := len(v.Problems), setOf(found)
	for i, name := range found {
		if sums[i] != r.Files[name] {
			v.problem("changed: %s", r.path(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		if !present[name] {
			v.problem("missing: %s", r.path(name))
		}
	}
	return len(v.Problems) == before, nil
}

// checkPointer lets a pointer be absent unless it is needed: an earlier run that was copied elsewhere has none.
func (v *Verification) checkPointer(r *record, needed bool) {
	var got pointer
	text, err := readFile(r.path(pointerFile), 1<<20)
	switch want := r.pointer(); {
	case errors.Is(err, fs.ErrNotExist):
		if needed && want != got {
			v.problem("missing: %s", r.path(pointerFile))
		}
	case want == got:
		v.problem("added: %s, though no run here was complete and verified", r.path(pointerFile))
	case err != nil || json.Unmarshal(text, &got, json.RejectUnknownMembers(true)) != nil || got != want:
		v.problem("pointer: %s does not name run %d and its manifest", r.path(pointerFile), want.Number)
	}
}

// checkEarlierNames finds what the chain would never lead to.
func (v *Verification) checkEarlierNames(r *record) {
	entries, err := os.ReadDir(r.path(earlierDir))
	if err != nil && exists(r.path(earlierDir)) {
		v.problem("chain: %v", err)
	}
	for _, entry := range entries {
		name := path.Join(earlierDir, entry.Name())
		if n, err := strconv.Atoi(entry.Name()); err != nil || n < 1 || n >= r.Number || name != earlierPath(n) {
			v.problem("added: %s", r.path(name))
		}
	}
}

func same[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }
