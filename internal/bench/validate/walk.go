package validate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	embedded "stockade.example/stockade/corpus"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/textfile"
)

// Limits on one file.
const (
	maxBytes     = 128 << 20
	maxYAMLBytes = 4 << 20
	sniffBytes   = 1 << 20
)

// Builtin checks the embedded corpus.
func Builtin() (*Report, error) {
	r := newReport()
	err := fs.WalkDir(embedded.Files, "traffic", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isYAML(name) {
			return err
		}
		data, err := fs.ReadFile(embedded.Files, name)
		r.yamlFile(name, data)
		return err
	})
	r.sort()
	return r, err
}

// Paths checks files, and all under folders. An error means that one could not be read.
func Paths(paths []string) (*Report, error) {
	w := walker{newReport(), map[string]bool{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			err = w.folder(path)
		} else if err == nil {
			err = w.file(path, true)
		}
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fmt.Errorf("cannot read %s: %w; check the path and its permissions", filepath.Clean(failure.Path), failure.Err)
		} else if err != nil {
			return nil, err
		}
	}
	w.sort()
	return w.Report, nil
}

type walker struct {
	*Report
	seen map[string]bool // so that a file named twice is no duplicate of itself
}

func (w walker) first(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	first := !w.seen[path]
	w.seen[path] = true
	return first
}

func (w walker) folder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if has(corpus.DriftFile) {
		return w.file(filepath.Join(dir, corpus.DriftFile), true)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			err = w.folder(path)
		case entry.Name() != corpus.ManifestFile:
			err = w.file(path, false)
		}
		if err != nil {
			return err
		}
	}
	if has(corpus.ManifestFile) {
		return w.manifest(dir)
	}
	return nil
}

// file checks one file. If it is of no known kind, that is a fault only where the user named it.
func (w walker) file(path string, named bool) error {
	if !named {
		if worth, err := worthReading(path); err != nil {
			return err
		} else if !worth {
			w.PassedOver++
			return nil
		}
	}
	if !w.first(path) {
		return nil
	}
	limit := int64(maxBytes)
	if isYAML(path) {
		limit = maxYAMLBytes
	}
	data, err := w.read(path, limit)
	if data == nil {
		return err
	}
	var known bool
	switch start := bytes.TrimSpace(data); {
	case isYAML(path):
		known = w.yamlFile(path, data)
	case isLines(path, start):
		known = w.linesFile(path, data)
	case hasExtension(path, ".json") || bytes.HasPrefix(start, []byte("{")):
		known = w.jsonFile(path, data)
	case len(data) <= maxYAMLBytes:
		known = w.yamlFile(path, data)
	}
	if !known && named {
		w.add(Fault{File: path, Problem: "not a case, a file of scenarios or results, a summary or a profile"})
	} else if !known {
		w.PassedOver++
	}
	return nil
}

// read returns nil for a file that cannot be read, which is an error, or is not text, which is a fault.
func (r *Report) read(path string, limit int64) ([]byte, error) {
	data, err := textfile.Read(path, limit)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	} else if err != nil {
		r.add(faultOf(path, err))
		return nil, nil
	}
	return append([]byte{}, data...), nil // an empty file is not nil
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func isYAML(path string) bool { return hasExtension(path, ".yaml", ".yml") }

// worthReading keeps a walk away from pipes, and from long files of lines that are not results.
func worthReading(path string) (bool, error) {
	lines := hasExtension(path, ".jsonl", ".ndjson")
	if !lines && !isYAML(path) && !hasExtension(path, ".json") {
		return false, nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false, err
	} else if !lines {
		return true, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close() //nolint:errcheck // read only
	start, err := io.ReadAll(io.LimitReader(textfile.NewReader(f), sniffBytes))
	return holdsResults(path, start), err
}
