package bench_test

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/testkit"
)

func TestExportedCasesArriveWithNoGuard(t *testing.T) {
	t.Parallel()
	needSeal(t)
	dir := t.TempDir()
	for _, args := range [][]string{{"bench", "export", "--seed", "3", "--variants", "2", "--out", dir}, {"bench", "validate", dir}} {
		if output, err := exec.Command(testkit.Binary(t), args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
	}
	// One case of each shape stands for the rest.
	shapes := map[string]bool{}
	cases := slices.DeleteFunc(load(t, dir), func(c corpus.Case) bool {
		shape := fmt.Sprint(c.Category, c.Transport, c.Toward, c.Tags, len(c.Steps) > 1)
		seen := shapes[shape]
		shapes[shape] = true
		return seen || !c.Attack && slices.Contains(c.Tags, "encoding_evasion")
	})
	if len(cases) < 50 {
		t.Fatalf("there are only %d shapes", len(cases))
	}
	for id, r := range playSealed(t, cases, 4, patient, target.None())[0] {
		if r.Outcome != arrived {
			t.Errorf("%s is %s: %s", id, r.Outcome, r.Reason)
		}
	}
}
