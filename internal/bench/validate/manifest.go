package validate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/corpus"
)

// manifest checks a folder's list of ids against the cases under it.
func (w walker) manifest(dir string) error {
	path := filepath.Join(dir, corpus.ManifestFile)
	var ids []string
	for _, c := range w.cases {
		if relative, err := filepath.Rel(dir, c.name); err == nil && filepath.IsLocal(relative) {
			ids = append(ids, c.id)
		}
	}
	if ids == nil { // another program's file
		w.PassedOver++
		return nil
	}
	data, err := w.read(path, maxBytes)
	if data == nil {
		return err
	}
	slices.Sort(ids)
	listed, last := map[string]bool{}, ""
	for i, line := range strings.Split(string(data), "\n") {
		id := strings.TrimSpace(line)
		if id == "" {
			continue
		}
		if _, found := slices.BinarySearch(ids, id); !found {
			w.add(Fault{File: path, Line: i + 1, Problem: fmt.Sprintf("no case in this folder has the id %.130q", id)})
		} else if id <= last {
			w.add(Fault{File: path, Line: i + 1, Problem: fmt.Sprintf("%q is out of order, or listed twice", id)})
		}
		listed[id], last = true, id
	}
	for _, id := range ids {
		if !listed[id] {
			w.add(Fault{File: path, Problem: fmt.Sprintf("the case %.130q is not listed", id)})
		}
	}
	return nil
}
