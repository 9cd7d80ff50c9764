package console

import (
	"errors"
	"path/filepath"
	"testing"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/store"
)

func TestItFollowsTheLogAcrossRotationAndPruning(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log, err := audit.Open(dir)
	must(t, err)
	c := serve(t, store.File(filepath.Join(t.TempDir(), "store.db")), dir).entered()
	keep, err := audit.ParseKeep("1KB")
	must(t, err)
	for i := range 3 {
		must(t, log.Append(audit.Record{Tool: "read_file", Verdict: "allow"}))
		n := c.await(func(n news) bool { return len(n.Decisions) > i })
		equal(t, "decisions", len(n.Decisions), i+1)
		equal(t, "troubles", len(n.Troubles), 0)
		_, rotateErr := audit.Rotate(dir)
		plan, err := audit.PlanPrune(dir, keep)
		must(t, errors.Join(rotateErr, err))
		must(t, plan.Prune())
	}
	must(t, log.Close())
	if v, err := audit.Verify(dir, ""); err != nil || len(v.Pruned) == 0 {
		t.Fatalf("nothing was pruned: %+v, %v", v, err)
	}
}
