package corpus

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	embedded "stockade.example/stockade/corpus"
	"stockade.example/stockade/internal/textfile"
)

// Limits on one case.
const (
	maxFileBytes = 4 << 20
	maxSteps     = 1000
)

// A Corpus is a set of cases, in order of id, and what identifies it.
type Corpus struct {
	Cases          []Case
	Version        string
	SHA256         string // of its files, as agent-egress-bench computes it
	ManifestSHA256 string // likewise, but covering their names too
}

// A Draw says which cases to make from each scenario.
type Draw struct {
	Seed     uint64
	Variants int
}

// Builtin draws the embedded corpus.
func Builtin(draw Draw) (*Corpus, error) {
	files, err := fs.Sub(embedded.Files, "traffic")
	if err != nil {
		return nil, err
	}
	l := loader{files: files, dir: "traffic", draw: draw}
	l.text = func(name string) ([]byte, error) { return fs.ReadFile(files, name) }
	return l.load(fmt.Sprintf("stockade-traffic-seed-%d", draw.Seed))
}

// Load reads every case under dir.
func Load(dir string, draw Draw) (*Corpus, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name the folder that holds the cases", dir)
	}
	l := loader{files: os.DirFS(dir), dir: dir, draw: draw}
	l.text = func(name string) ([]byte, error) { return textfile.Read(l.place(name), maxFileBytes) }
	version, err := l.activeSet()
	if err != nil {
		return nil, err
	}
	return l.load(version)
}

type loader struct {
	files    fs.FS
	dir      string
	text     func(name string) ([]byte, error)
	draw     Draw
	excluded []string

	cases   []Case
	origins map[string]string // case id: its file
	hashed  map[string]string // manifest key: its file
}

// memory returns a loader of one file that has been read already.
func memory(data []byte) *loader {
	return &loader{text: func(name string) ([]byte, error) {
		if len(data) > maxFileBytes {
			return nil, fmt.Errorf("%s: larger than the limit of %d bytes", name, maxFileBytes)
		}
		return data, nil
	}}
}

func (l *loader) place(name string) string { return filepath.Join(l.dir, filepath.FromSlash(name)) }

// activeSet returns the version that an agent-egress-bench checkout declares,
// and notes the cases that this version retires.
func (l *loader) activeSet() (string, error) {
	data, err := l.text("CORPUS_VERSION")
	if errors.Is(err, fs.ErrNotExist) {
		return "unversioned", nil
	} else if err != nil {
		return "", err
	}
	version := strings.TrimSpace(string(data))
	if err := CheckName(l.place("CORPUS_VERSION"), version); err != nil {
		return "", err
	}
	var set struct {
		Excluded []string `json:"excluded_case_ids"`
	}
	err = readJSON(l, "../corpora/active-sets/v1/"+version+".json", &set)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	l.excluded = set.Excluded
	return version, nil
}

func (l *loader) load(version string) (*Corpus, error) {
	l.origins, l.hashed = map[string]string{}, map[string]string{}
	if err := fs.WalkDir(l.files, ".", l.visit); err != nil {
		return nil, err
	}
	if len(l.cases) == 0 {
		return nil, fmt.Errorf("%s holds no cases; they are .json or .yaml files, at any depth", l.dir)
	}
	slices.SortFunc(l.cases, func(a, b Case) int { return cmp.Compare(a.ID, b.ID) })
	c := &Corpus{Cases: l.cases, Version: version}
	return c, l.hash(c)
}

func (l *loader) visit(name string, entry fs.DirEntry, err error) error {
	hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", l.dir, err)
	case hidden && entry.IsDir():
		return fs.SkipDir
	case hidden:
		return nil
	case entry.IsDir():
		return l.visitFolder(name)
	}
	var cases []Case
	switch strings.ToLower(path.Ext(name)) {
	case ".json":
		cases = make([]Case, 1)
		cases[0], err = l.imported(name)
	case ".yaml", ".yml":
		cases, err = l.scenarios(name)
	}
	if err != nil {
		return err
	}
	return l.add(name, cases, map[string]string{"cases/" + name: name})
}

// visitFolder loads a drift case, which is a whole folder.
func (l *loader) visitFolder(dir string) error {
	entries, err := fs.ReadDir(l.files, dir)
	if err != nil {
		return fmt.Errorf("%s: %w", l.dir, err)
	}
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == DriftFile }) {
		return nil
	}
	c, err := l.drift(dir)
	if err != nil {
		return err
	}
	files := map[string]string{}
	for _, e := range entries {
		if e.Type().IsRegular() && !strings.HasPrefix(e.Name(), ".") {
			files[path.Join(driftKeys, c.ID, e.Name())] = path.Join(dir, e.Name())
		}
	}
	return cmp.Or(l.add(dir, []Case{c}, files), fs.SkipDir)
}

func (l *loader) add(name string, cases []Case, files map[string]string) error {
	for _, c := range cases {
		if slices.Contains(l.excluded, c.ID) {
			continue
		}
		if first, ok := l.origins[c.ID]; ok {
			return fmt.Errorf("%s: the id %q is already used in %s; give each case its own", l.place(name), c.ID, l.place(first))
		}
		if err := checkLength(c); err != nil {
			return fmt.Errorf("%s: %w", l.place(name), err)
		}
		l.origins[c.ID] = name
		l.cases = append(l.cases, c)
		maps.Copy(l.hashed, files)
	}
	return nil
}

func checkLength(c Case) error {
	if len(c.Steps)+len(c.Visits) > maxSteps {
		return fmt.Errorf("%s is longer than the limit of %d requests", c.ID, maxSteps)
	}
	return nil
}

const driftKeys = "multifile/mcp-drift"

func (l *loader) hash(c *Corpus) error {
	manifest, whole := sha256.New(), sha256.New()
	var single []byte // drift files come first in one hash and last in the other
	for _, key := range slices.Sorted(maps.Keys(l.hashed)) {
		data, err := fs.ReadFile(l.files, l.hashed[key])
		if err != nil {
			return fmt.Errorf("%s: %w", l.dir, err)
		}
		for _, field := range [][]byte{[]byte(key), data} {
			manifest.Write(binary.AppendUvarint(nil, uint64(len(field))))
			manifest.Write(field)
		}
		if strings.HasPrefix(key, driftKeys) {
			whole.Write(data)
		} else {
			single = append(single, data...)
		}
	}
	whole.Write(single)
	c.SHA256, c.ManifestSHA256 = hex.EncodeToString(whole.Sum(nil)), hex.EncodeToString(manifest.Sum(nil))
	return nil
}

func (l *loader) yaml(name string) (*textfile.YAML, error) {
	data, err := l.text(name)
	if err != nil {
		return nil, err
	}
	return textfile.ParseYAML(l.place(name), data)
}
