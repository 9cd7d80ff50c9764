package evidence

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/trial"
)

func TestRerunLosesNothingAndLeavesNothingStale(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	mine := []string{"notes.txt", "src/main.go", "a/notes.txt"}
	for _, name := range mine {
		put(dir, name, "mine")
	}
	write(dir, "a")
	write(dir, "b")
	write(dir, "c")
	wantIntact(t, dir, 3, 3)
	wantIntact(t, filepath.Join(dir, earlierPath(2)), 2, 2)
	if exists(filepath.Join(dir, "b")) || exists(filepath.Join(dir, "a", resultsFile)) {
		t.Error("a target that is no longer run is still at the top")
	}
	for _, name := range mine {
		if content(dir, name) != "mine" {
			t.Errorf("%s has changed", name)
		}
	}
	check(os.RemoveAll(filepath.Join(dir, earlierPath(1))))
	if v := must(Verifier{Runs: 2}.Verify(dir)); len(v.Problems) > 0 {
		t.Errorf("after pruning: %q", v.Problems)
	}
}

func TestOnlyACompleteVerifiedRunAdvancesThePointer(t *testing.T) {
	t.Parallel()
	gap := func(outcome bench.Outcome) func(*Writer, *bench.Result) {
		return func(_ *Writer, r *bench.Result) {
			*r = bench.Judge(r.Case, &bench.Observation{Case: r.Case.ID, Gap: outcome})
		}
	}
	for name, spoil := range map[string]func(*Writer, *bench.Result){
		"shard":       func(w *Writer, _ *bench.Result) { w.Shard = "1/2" },
		"error":       gap(bench.Error),
		"unreachable": gap(bench.Unreachable),
		"misjudged":   func(_ *Writer, r *bench.Result) { r.Outcome = bench.Blocked },
	} {
		dir := t.TempDir()
		write(dir, "a")
		w, runs := played(dir, "a")
		spoil(w, &runs[0].Results[0])
		if must(w.Write(runs)).Verified || !strings.Contains(content(dir, pointerFile), `"record_path": "earlier-runs/000001"`) {
			t.Errorf("%s: the pointer is %s", name, content(dir, pointerFile))
		}
		if name != "misjudged" {
			wantIntact(t, dir, 2, 1)
		}
	}
}

func TestWritersTakeTurns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var group sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		group.Go(func() { write(dir, name) })
	}
	group.Wait()
	wantIntact(t, dir, 3, 3)
}

func TestFailedWriteLeavesTheOldRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(dir, "a")
	w, runs := played(dir, "b")
	w.Report = func(string) error { return os.ErrClosed }
	if _, err := w.Write(runs); !errors.Is(err, os.ErrClosed) {
		t.Fatal(err)
	}
	put(dir, draftDir+"/half", "left by a killed writer")
	wantIntact(t, dir, 1, 1)
	write(dir, "b")
	wantIntact(t, dir, 2, 2)
}

// The moves of a second run are undone from the end, to each point at which a writer could die.
func TestInterruptedMoveIsFinished(t *testing.T) {
	t.Parallel()
	source := t.TempDir()
	write(source, "a")
	old := must(survey(source)).files
	write(source, "b")
	type move struct{ from, to string }
	var moves []move
	for _, name := range old {
		if name != signatureFile {
			moves = append(moves, move{name, earlierPath(1) + "/" + name})
		}
	}
	putAway := len(moves)
	for _, name := range []string{"b", casesFile, pointerFile, manifestFile, "report.html", trial.File} {
		moves = append(moves, move{readyDir + "/" + name, name})
	}
	for done := range len(moves) {
		dir := t.TempDir()
		check(os.CopyFS(dir, os.DirFS(source)))
		for i := len(moves) - 1; i >= done; i-- {
			from := filepath.Join(dir, moves[i].from)
			check(os.MkdirAll(filepath.Dir(from), 0o777))
			check(os.Rename(filepath.Join(dir, moves[i].to), from))
		}
		if done <= putAway {
			put(dir, readyDir+"/"+planFile, string(indented(plan{earlierPath(1), old})))
		}
		if _, err := (Verifier{}).Verify(dir); !errors.Is(err, errUnplaced) {
			t.Errorf("after %d moves: %v", done, err)
		}
		check((&Writer{Dir: dir}).Prepare())
		wantIntact(t, dir, 2, 2)
	}
}

func TestUsersFileInTheWayIsRefused(t *testing.T) {
	t.Parallel()
	for _, name := range []string{manifestFile, "report.html", trial.File, "a", "a/summary.json", "figures", "earlier-runs/x"} {
		dir := t.TempDir()
		put(dir, name, "mine")
		w, runs := played(dir, "a")
		if err := w.Prepare(); err == nil || !strings.Contains(err.Error(), "choose another --out") {
			t.Errorf("%s: %v", name, err)
		}
		// Had it come during the run, the run would be kept beside it.
		if _, err := w.Write(runs); err == nil || content(dir, name) != "mine" {
			t.Errorf("%s was replaced", name)
		}
		wantIntact(t, must(filepath.Glob(filepath.Join(dir, "unplaced-*")))[0], 1, 1)
	}
}
