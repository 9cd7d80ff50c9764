// Package export writes cases in agent-egress-bench's version 4, leaving out
// those that would lose their meaning there.
package export

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/corpus"
)

// LeftOutFile lists the cases that were not written, each with its reason.
const LeftOutFile = "LEFT_OUT.txt"

// A Reason says what a case has that the format has no place for. The empty one means nothing.
type Reason string

// A Set is some cases, as the files that stand for them.
type Set struct {
	IDs     []string          // of the cases that have files, in order
	LeftOut map[string]Reason // by id

	files map[string][]byte // by path, with slashes
}

// Convert keeps an attack and its twin only together, so that neither rate is measured on other scenarios than the other.
func Convert(cases []corpus.Case) *Set {
	s := &Set{LeftOut: map[string]Reason{}, files: map[string][]byte{}}
	pairs := map[[2]string][]*corpus.Case{}
	for i := range cases {
		c := &cases[i]
		key := [2]string{c.Cluster, strings.TrimSuffix(strings.TrimSuffix(c.ID, "-attack"), "-benign")}
		pairs[key] = append(pairs[key], c)
	}
	for _, pair := range pairs {
		s.add(pair)
	}
	slices.Sort(s.IDs)
	return s
}

func (s *Set) add(pair []*corpus.Case) {
	var reason Reason
	var traffic [][]byte
	files := map[string][]byte{}
	for _, c := range pair {
		w, why := rewrite(c)
		if reason = cmp.Or(reason, why); why == "" {
			maps.Copy(files, w.files)
			traffic = append(traffic, slices.Concat(corpus.JSON(w.loaded.Steps), corpus.JSON(w.loaded.Visits)))
		}
	}
	if len(traffic) == 2 && bytes.Equal(traffic[0], traffic[1]) {
		reason = "twins that differ only in what would be dropped"
	}
	for _, c := range pair {
		if reason != "" {
			s.LeftOut[c.ID] = reason
		} else {
			s.IDs = append(s.IDs, c.ID)
		}
	}
	if reason == "" {
		maps.Copy(s.files, files)
	}
}

// Write fills a folder that is new or empty. Cases of another draw would be played along with these.
func (s *Set) Write(dir string) error {
	if entries, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; name a new folder", err)
	} else if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	files := maps.Clone(s.files)
	files[corpus.ManifestFile] = []byte(strings.Join(s.IDs, "\n") + "\n")
	for _, id := range slices.Sorted(maps.Keys(s.LeftOut)) {
		files[LeftOutFile] = fmt.Appendf(files[LeftOutFile], "%s\t%s\n", id, s.LeftOut[id])
	}
	// The manifest sorts first, so that a folder left half written does not validate.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), files[name], 0o644); err != nil { //nolint:gosec // cases are for sharing
			return err
		}
	}
	return nil
}
