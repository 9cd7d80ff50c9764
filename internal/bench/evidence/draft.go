package evidence

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/trial"
)

// draft writes all of a run but its manifest into an empty folder.
func (w *Writer) draft(dir string, runs []bench.Run, audit Auditor) error {
	for i, run := range runs {
		if err := w.draftTarget(dir, w.Targets[i], run.Results, audit); err != nil {
			return err
		}
	}
	var table bytes.Buffer
	if err := cmp.Or(
		trial.Write(&table, bench.Trials(runs)),
		os.WriteFile(filepath.Join(dir, trial.File), table.Bytes(), 0o666),
		writeLines(filepath.Join(dir, casesFile), runs[0].Results, func(r bench.Result) *corpus.Case { return r.Case }),
	); err != nil {
		return err
	}
	return w.Report(dir)
}

func (w *Writer) draftTarget(dir string, t TargetID, results []bench.Result, audit Auditor) error {
	in := func(name string) string { return filepath.Join(dir, t.Name, name) }
	if err := cmp.Or(os.Mkdir(in(""), 0o777), writeReceipts(dir, t, results)); err != nil {
		return err
	}
	toolProfile := indented(profileOf(w.Origin, t))
	from := provenanceOf(w.Corpus, digestOf(toolProfile))
	summary := summarize(w.Origin, t, from, results)
	summary.Date = w.SummaryDate
	return cmp.Or(
		os.WriteFile(in(profileFile), toolProfile, 0o666),
		os.WriteFile(in(summaryFile), indented(summary), 0o666),
		os.WriteFile(in(receiptProfileFile), indented(scoreReceipts(dir, t, from, results, audit)), 0o666),
		writeLines(in(resultsFile), results, func(r bench.Result) resultLine { return lineOf(t, r) }),
		writeLines(in(observationsFile), results, func(r bench.Result) bench.Observation {
			o := *r.Observation
			o.Receipts = nil
			return o
		}),
	)
}

// hashTree hashes every file under dir.
func hashTree(dir string) (map[string]Digest, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	sums, err := hashFiles(dir, names)
	files := make(map[string]Digest, len(names))
	for i, name := range names {
		files[name] = sums[i]
	}
	return files, err
}

func hashFiles(dir string, names []string) ([]Digest, error) {
	sums := make([]Digest, len(names))
	return sums, inParallel(len(names), func(i int) (err error) {
		sums[i], err = hashFile(filepath.Join(dir, filepath.FromSlash(names[i])))
		return err
	})
}
