package audit

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxListed bounds each list in a Verification.
const maxListed = 20

// A Verification is what Verify found.
type Verification struct {
	Records  int       // decisions
	Unsigned int       // decisions after the last valid checkpoint
	Torn     []Place   // the first lines that a crash or a full disk cut short
	Pruned   []Pruning // the first prunes that took damaged files, and then the newest
	Problems []Problem // the first signs of tampering; none means intact
}

// A Place is a line of a log.
type Place struct {
	File string // "" if the log has only one
	Line int    // 0 for no one line
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return strings.TrimSpace(fmt.Sprintf("%s line %d", p.File, p.Line))
}

// A Problem is one sign of tampering.
type Problem struct {
	Place
	What string
}

func (p Problem) String() string { return strings.TrimPrefix(p.Place.String()+": ", ": ") + p.What }

// Verify checks the log at path, with its rotated files, against the head
// beside it. The public key is at keyPath, or if that is empty, beside the log
// too. Writers may be running. An error means that the log could not be judged.
func Verify(path, keyPath string) (*Verification, error) {
	path = newestPath(path)
	if _, rotated := parseSpan(filepath.Base(path)); rotated {
		return nil, fmt.Errorf("%s is only a part of a log: give the folder that holds all of it", path)
	}
	keyPath = cmp.Or(keyPath, filepath.Join(filepath.Dir(path), publicKeyName))
	return retryIfPruned(func() (*Verification, error) { return verify(path, keyPath) })
}

func verify(path, keyPath string) (*Verification, error) {
	dir := filepath.Dir(path)
	var key ed25519.PublicKey
	var head *link
	var keyErr, headErr error
	files, err := openView(path, func(files *view) error {
		return files.settle(func() {
			if key, keyErr = readPublicKey(keyPath); keyErr == nil {
				head, headErr = readHead(dir, key)
			}
		})
	})
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(path) == LogName && wasLogged(dir) {
		return &Verification{Problems: []Problem{{What: "the log was deleted: its head or key is still there"}}}, nil
	}
	if err != nil {
		return nil, err
	}
	defer files.close()
	if keyErr != nil {
		return nil, fmt.Errorf("cannot read the public key: %w\ngive the writer's %s with --key", keyErr, publicKeyName)
	}
	if _, tampered := errors.AsType[headError](headErr); headErr != nil && !tampered {
		return nil, headErr
	}
	var pruned Pruning
	// The search is long only if it fails, and a log that has its first file needs none.
	if len(files.rotated) == 0 || files.rotated[0].first > 1 {
		if pruned, err = files.lastPruning(key); err != nil {
			return nil, err
		}
	}
	v := newVerifier(key, pruned)
	if err := v.readAll(files); err != nil {
		return nil, err
	}
	if headErr != nil {
		if v.last.Seq == 0 && len(v.Problems) > 0 && !wasLogged(dir) {
			return nil, notALogError(path)
		}
		v.problem(0, "%v", headErr)
	} else {
		v.checkHead(*head)
	}
	if v.otherVersion != 0 && len(v.Problems) == 0 {
		return nil, versionError(path, v.otherVersion)
	}
	return &v.Verification, nil
}

// wasLogged reports whether dir has held a log, which is made before these files.
func wasLogged(dir string) bool {
	return slices.ContainsFunc([]string{headName, keyName}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}
