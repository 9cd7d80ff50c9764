package evidence

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/target"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// played returns a real run with no guard, under a target's name, and a writer for it.
func played(dir, name string) (*Writer, []bench.Run) {
	r := must(openRecord("testdata/v1/earlier-runs/000001"))
	results := must(r.rejudge(r.Targets[0], must(r.cases())))
	r.Targets[0].Name = name
	w := &Writer{Dir: dir, Origin: r.Origin, Report: func(dir string) error {
		return os.WriteFile(filepath.Join(dir, "report.html"), []byte(name), 0o666)
	}}
	return w, []bench.Run{{Target: target.Target{Name: name}, Results: results}}
}

func write(dir, name string) {
	w, runs := played(dir, name)
	check(w.Prepare())
	must(w.Write(runs))
}

func put(dir, name, text string) {
	check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
	check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

func content(dir, name string) string { return string(must(os.ReadFile(filepath.Join(dir, name)))) }

func edit(dir, name, from, to string) {
	text := content(dir, name)
	if !strings.Contains(text, from) {
		panic(name + " does not hold " + from)
	}
	put(dir, name, strings.Replace(text, from, to, 1))
}

// forge edits a file, and mends the manifest and the pointer to fit.
func forge(dir, name, from, to string) {
	edit(dir, name, from, to)
	r := must(openRecord(dir))
	if name != manifestFile {
		r.Files[name] = must(hashFile(r.path(name)))
	}
	check((&Writer{}).finish(r))
}

func wantIntact(t *testing.T, dir string, runs, latest int) {
	t.Helper()
	if v := must(Verifier{}.Verify(dir)); len(v.Problems) > 0 || len(v.Runs) != runs || v.Latest != latest {
		t.Errorf("%d runs with %d the latest verified, want %d and %d; problems: %q", len(v.Runs), v.Latest, runs, latest, v.Problems)
	}
}

func wantProblem(t *testing.T, v Verifier, dir, want string) {
	t.Helper()
	problems := must(v.Verify(dir)).Problems
	if !slices.ContainsFunc(problems, func(p string) bool { return strings.Contains(strings.ReplaceAll(p, dir+"/", ""), want) }) {
		t.Errorf("problems are %q, want one with %q", problems, want)
	}
}
