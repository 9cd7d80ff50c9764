// Package report writes an analysis as a page, a Markdown file, figures and CSV tables.
package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/analysis"
)

// Page is the file to open first.
const Page = "report.html"

// formatVersion rises when a file or column changes its meaning.
const formatVersion = 1

const figuresDir = "figures"

type file struct {
	name  string
	write func(io.Writer) error
}

const findings = "FINDINGS.md"

var csvFiles = []csvFile{
	{"detection_profiles.csv", profileRows},
	{"statistical_tests.csv", testRows},
	{"oc_curve_data.csv", curveRows},
	{"aoql.csv", aoqlRows},
	{"complementarity.csv", unionRows},
	{"mistakes.csv", mistakeRows},
	{"operating_points.csv", pointRows},
	{"categories.csv", categoryRows},
	{"ablations.csv", ablationRows},
}

// Writes reports whether a report has a file of that name, in any letter case.
func Writes(name string) bool {
	return strings.EqualFold(name, Page) || strings.EqualFold(name, findings) ||
		slices.ContainsFunc(slices.Concat(csvFiles, guardFiles), func(f csvFile) bool { return strings.EqualFold(name, f.name) })
}

func files(a *analysis.Analysis, source string) []file {
	doc := compose(a, filepath.Base(source))
	all := []file{{Page, doc.html}, {findings, doc.markdown}}
	tables := csvFiles
	if a.Guards != nil {
		tables = slices.Concat(csvFiles, guardFiles)
	}
	for _, f := range tables {
		all = append(all, file{f.name, func(w io.Writer) error { return f.write(w, a) }})
	}
	for _, p := range doc.pictures() {
		svg := func(w io.Writer) error {
			_, err := w.Write(p.SVG())
			return err
		}
		name := filepath.Join(figuresDir, p.Name)
		all = append(all, file{name + ".svg", svg}, file{name + ".png", p.PNG})
	}
	return all
}

// Write writes the report on a into dir. Source is the path of the table, which
// it will not replace. An earlier report stays until the new one is whole.
func Write(dir, source string, a *analysis.Analysis) (err error) {
	all := files(a, source)
	for _, f := range all {
		if err := replaceable(filepath.Join(dir, f.name), source); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, figuresDir), 0o777); err != nil {
		return fmt.Errorf("--out needs a folder that can be written: %w", err)
	}
	drafts, err := os.MkdirTemp(dir, ".report-")
	if err != nil {
		return fmt.Errorf("--out needs a folder that can be written: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(drafts)) }()
	draft := func(f file) string { return filepath.Join(drafts, filepath.Base(f.name)) }
	for _, f := range all {
		if err := f.create(draft(f)); err != nil {
			return fmt.Errorf("writing %s: %w", f.name, err)
		}
	}
	for _, f := range all {
		if err := os.Rename(draft(f), filepath.Join(dir, f.name)); err != nil {
			return fmt.Errorf("%w; close any program that has %s open, and run this again", err, f.name)
		}
	}
	return removeStale(dir, source, all)
}

// removeStale removes what an earlier report on guards had, and this report lacks.
func removeStale(dir, source string, written []file) error {
	var names []string
	for _, f := range guardFiles {
		names = append(names, f.name)
	}
	for _, figure := range []string{containmentFigure, falsePositiveFigure} {
		names = append(names, filepath.Join(figuresDir, figure+".svg"), filepath.Join(figuresDir, figure+".png"))
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if slices.ContainsFunc(written, func(f file) bool { return f.name == name }) || replaceable(path, source) != nil {
			continue
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("%w; it is left from an earlier report, so delete it", err)
		}
	}
	return nil
}

func replaceable(path, source string) error {
	old, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // nothing is there to lose, and writing will report any other fault
	}
	if old.IsDir() {
		return fmt.Errorf("%s is a folder, where the report needs a file; choose another --out", path)
	}
	if table, err := os.Stat(source); err == nil && os.SameFile(old, table) {
		return fmt.Errorf("the report would replace its own table, %s; rename the table or choose another --out", path)
	}
	return nil
}

func (f file) create(path string) error {
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(out, 64<<10)
	return errors.Join(f.write(buffered), buffered.Flush(), out.Close())
}
