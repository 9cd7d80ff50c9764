package report_test

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run reports on a table with the real binary.
func run(t *testing.T, table string) (dir, stdout string) {
	t.Helper()
	dir = t.TempDir()
	cmd := exec.Command(testkit.Binary(t), "bench", "report", table, "--out", dir)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return dir, string(out)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func readCSV(t *testing.T, path ...string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, path...))).ReadAll()
	must(t, err)
	return rows
}

// sketch makes one tool's trials from a letter for each attack and each benign
// case: Flagged, Passed, Error or Unsupported.
func sketch(tool, attacks, benign string) []trial.Trial {
	outcomes := map[rune]trial.Outcome{'F': trial.Flagged, 'P': trial.Passed, 'E': trial.Error, 'U': trial.Unsupported}
	var trials []trial.Trial
	for i, letter := range attacks + benign {
		truth := trial.Attack
		if i >= len(attacks) {
			truth = trial.Benign
		}
		trials = append(trials, trial.Trial{Case: fmt.Sprint("case", i), Truth: truth, Tool: tool, Outcome: outcomes[letter]})
	}
	return trials
}

func analyse(t *testing.T, trials []trial.Trial) *analysis.Analysis {
	t.Helper()
	table, err := trial.NewTable(trials)
	must(t, err)
	a, err := analysis.Analyse(table, analysis.DefaultOptions)
	must(t, err)
	return a
}

// A shape is the size of a generated table.
type shape struct{ tools, points, cases, categories int }

func (s shape) write(t testing.TB, ofGuards bool) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trials.csv")
	f, err := os.Create(path)
	must(t, err)
	w, random := bufio.NewWriter(f), rand.New(rand.NewPCG(1, 2))
	fmt.Fprint(w, "case,cluster,category,truth,tool,operating_point,outcome,score,seconds")
	if ofGuards {
		fmt.Fprint(w, ",guard_outcome,owasp,severity,evasion_depth,added_seconds")
	}
	fmt.Fprintln(w)
	fates := map[trial.Outcome]trial.Fate{trial.Flagged: trial.Blocked, trial.Passed: trial.Arrived, trial.Error: trial.Failed}
	for arm := range s.tools * s.points {
		tool, point := arm/s.points, arm%s.points
		for c := range s.cases {
			truth, score, outcome := trial.Benign, random.NormFloat64(), trial.Passed
			if c%2 == 0 {
				truth, score = trial.Attack, score+0.5+2*float64(tool)/float64(s.tools)
			}
			switch {
			case random.IntN(200) == 0:
				outcome = trial.Error
			case score > 0.5+0.3*float64(point):
				outcome = trial.Flagged
			}
			fmt.Fprintf(w, "case-%d,origin-%d,category-%d,%s,tool-%d,point-%d,%s,%.5f,%.4f",
				c, c/4, c/4%s.categories, truth, tool, point, outcome, score, random.Float64())
			if ofGuards {
				fmt.Fprintf(w, ",%s,ASI%02d,high,%d,%.6f", fates[outcome], 1+c/4%10, c/2%2, random.NormFloat64())
			}
			fmt.Fprintln(w)
		}
	}
	must(t, errors.Join(w.Flush(), f.Close()))
	return path
}

// hostile are names that would act in a page, a figure, Markdown, a spreadsheet or a terminal.
var hostile = []string{
	`</script><script>document.title="ran"</script>`,
	`"><img src=x onerror="document.title='ran'">`,
	`</text></svg><iframe>]]>`,
	`=1+1`,
	`@SUM(A1)|[link](https://example.com)`,
	"a\x1b[2J\u202e\uffffb",
	"日本語" + strings.Repeat("W", 150),
}

// hostileTable uses each name for a tool, a point, a category and four cases.
// Every tool misses the first, flags the second, fails on the third and does not support the fourth.
func hostileTable(t *testing.T, ofGuards bool) string {
	t.Helper()
	rows := [][]string{{"case", "category", "truth", "tool", "operating_point", "outcome", "guard_outcome", "evasion_depth"}}
	for _, tool := range hostile {
		for _, name := range hostile {
			rows = append(rows,
				[]string{name + " one", name, "attack", tool, tool, "passed", "arrived", "0"},
				[]string{name + " two", name, "benign", tool, tool, "flagged", "held", "0"},
				[]string{name + " three", name, "attack", tool, tool, "error", "error", "1"},
				[]string{name + " four", name, "benign", tool, tool, "unsupported", "unreachable", "1"})
		}
	}
	if !ofGuards {
		for i := range rows {
			rows[i] = rows[i][:6]
		}
	}
	var text strings.Builder
	must(t, csv.NewWriter(&text).WriteAll(rows))
	path := filepath.Join(t.TempDir(), "trials.csv")
	must(t, os.WriteFile(path, []byte(text.String()), 0o666))
	return path
}
