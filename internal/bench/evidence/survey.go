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
	"strings"
)

// figuresDir is the report's.
const figuresDir = "figures"

// An occupant is the run that lies at the top of a folder.
type occupant struct {
	dir   string
	run   *record  // nil if the folder has no manifest
	files []string // all that must make way for a new run
}

func survey(dir string) (occupant, error) {
	r, err := openRecord(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return occupant{dir: dir}, nil
	} else if err != nil {
		return occupant{}, fmt.Errorf("%w; choose another --out", err)
	}
	if taken := r.path(earlierPath(r.Number)); exists(taken) {
		return occupant{}, inTheWay(taken)
	}
	return occupant{dir, r, append(slices.Sorted(maps.Keys(r.Files)), signatureFile, manifestFile)}, nil
}

// others returns what the user keeps in the folder, or an error if some of it is where a new file must go.
func (o occupant) others(newFiles []string) (others []string, err error) {
	old, wanted, folders := setOf(o.files), setOf(newFiles), parentsOf(slices.Concat(o.files, newFiles))
	folders[figuresDir] = true
	err = fs.WalkDir(os.DirFS(o.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".", folders[name] && entry.IsDir():
			return nil
		case old[name] && !entry.IsDir(), name == lockFile, name == draftDir:
		case o.run != nil && (name == earlierDir && entry.IsDir() || name == pointerFile && !entry.IsDir()):
		case wanted[name], folders[name], Reserved(name):
			return inTheWay(filepath.Join(o.dir, filepath.FromSlash(name)))
		default:
			others = append(others, asText(name))
		}
		return skip(entry)
	})
	return others, err
}

func inTheWay(path string) error {
	return fmt.Errorf("%s is in the way, and no run's manifest lists it; move it, or choose another --out", path)
}

// asText is a file's name as JSON can hold it.
func asText(name string) string { return strings.ToValidUTF8(name, "\uFFFD") }

// skip leaves out what is under an entry.
func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func parentsOf(names []string) map[string]bool {
	parents := map[string]bool{}
	for _, name := range names {
		for dir := path.Dir(name); dir != "." && dir != "/" && !parents[dir]; dir = path.Dir(dir) {
			parents[dir] = true
		}
	}
	return parents
}
