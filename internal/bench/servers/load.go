package servers

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"stockade.example/stockade/corpus"
	"stockade.example/stockade/internal/textfile"
)

// BuiltinName stands for the embedded cases in a list of folders.
const BuiltinName = "builtin"

const (
	extension    = ".txtar"
	maxCaseBytes = 8 << 20
	maxCases     = 10_000
)

// Load reads the cases in the given folders and files, in order of name.
// With none given, it reads the built-in ones.
func Load(places ...string) ([]*Case, error) {
	if len(places) == 0 {
		places = []string{BuiltinName}
	}
	l := loader{files: map[string]string{}}
	for _, place := range places {
		before := len(l.cases)
		if err := l.load(place); err != nil {
			return nil, err
		}
		if len(l.cases) == before {
			return nil, fmt.Errorf("%s holds no case; each is a %s file", place, extension)
		}
	}
	slices.SortFunc(l.cases, func(a, b *Case) int { return strings.Compare(a.Name, b.Name) })
	return l.cases, nil
}

type loader struct {
	cases []*Case
	files map[string]string // by the case's name, in lower case
}

func (l *loader) load(place string) error {
	if place == BuiltinName {
		return l.walk(corpus.Servers, "servers", place, func(name string) ([]byte, error) { return corpus.Servers.ReadFile(name) })
	}
	info, err := os.Stat(place)
	if err != nil {
		return fmt.Errorf("cannot read the cases: %w", err)
	}
	root := "."
	if !info.IsDir() {
		place, root = filepath.Dir(place), filepath.Base(place)
	}
	return l.walk(os.DirFS(place), root, place, func(name string) ([]byte, error) {
		return textfile.Read(filepath.Join(place, name), maxCaseBytes)
	})
}

func (l *loader) walk(files fs.FS, root, place string, read func(string) ([]byte, error)) error {
	return fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		hidden := name != root && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		} else if hidden || entry.IsDir() || !strings.EqualFold(path.Ext(name), extension) {
			return nil
		}
		data, err := read(name)
		if err != nil {
			return err
		}
		return l.add(filepath.Join(place, name), data)
	})
}

func (l *loader) add(file string, data []byte) error {
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	key := strings.ToLower(name)
	switch {
	case strings.TrimSpace(name) != name || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%q: a case's name has no control characters, and no spaces at its ends", file)
	case l.files[key] != "":
		return fmt.Errorf("%s and %s give two cases one name; rename one", l.files[key], file)
	case len(l.cases) == maxCases:
		return fmt.Errorf("%s is past the limit of %d cases", file, maxCases)
	}
	c, err := Parse(name, file, data)
	if err != nil {
		return err
	}
	l.cases, l.files[key] = append(l.cases, c), file
	return nil
}
