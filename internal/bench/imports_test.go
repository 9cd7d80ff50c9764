package bench_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// A judge that shared code with the judged would share its blind spots, and a
// guard that could see the cases could be fitted to them.
func TestJudgeAndJudgedShareNoCode(t *testing.T) {
	t.Parallel()
	judge := []string{"internal/bench", "corpus"}
	judged := []string{"internal/guard", "internal/inspect", "internal/relay", "internal/scan"}
	within := func(pkg string, trees []string) bool {
		return slices.ContainsFunc(trees, func(tree string) bool {
			return strings.HasPrefix(pkg+"/", "stockade.example/stockade/"+tree+"/")
		})
	}
	for _, system := range []string{"linux", "darwin", "windows"} {
		cmd := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
		cmd.Dir, cmd.Env, cmd.Stderr = testkit.Root(), append(os.Environ(), "GOOS="+system, "GOFLAGS="), os.Stderr
		listing, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		checked := 0
		for line := range strings.Lines(string(listing)) {
			fields := strings.Fields(line)
			pkg := fields[0]
			if within(pkg, judge) {
				checked++
			}
			for _, dep := range fields[1:] {
				if (within(pkg, judge) && within(dep, judged)) || (within(pkg, judged) && within(dep, judge)) {
					t.Errorf("on %s, %s depends on %s", system, pkg, dep)
				}
			}
		}
		if checked == 0 {
			t.Fatal("found none of the bench's packages; has the module moved?")
		}
	}
}
