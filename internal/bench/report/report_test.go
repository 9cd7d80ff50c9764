package report_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/report"
	"stockade.example/stockade/internal/bench/trial"
)

var repeat = strings.Repeat

func TestAnswerClaimsNoMoreThanTheTableShows(t *testing.T) {
	t.Parallel()
	fromFourOrigins := func(trials []trial.Trial) []trial.Trial {
		for i := range trials {
			trials[i].Cluster = fmt.Sprint(i / 10)
		}
		return trials
	}
	fromOneOrigin := func(trials []trial.Trial) []trial.Trial {
		for i := range trials {
			trials[i].Cluster = "x"
		}
		return trials
	}
	all, none := repeat("F", 40), repeat("P", 40)
	for want, tools := range map[string][][]trial.Trial{
		"“z” leads, clearly ahead of “a”.\n":                   {sketch("z", all, none), sketch("a", none, none)},
		"“a” leads, clearly ahead of “z”.\n":                   {sketch("a", all, none), sketch("z", none, none)},
		"“z” scores highest, but its lead over “a” could be":   {sketch("z", "FFF", "PP"), sketch("a", "FFP", "PP")},
		"“a”, “m” and 1 more tie for first place.\n":           {sketch("z", "FP", "PP"), sketch("m", "FP", "PP"), sketch("a", "FF", "FP")},
		"“a” and “z” tie for first place.\n":                   {sketch("z", "FP", "PP"), sketch("a", "FF", "FP")},
		"“a” caught 1 of 2 attacks and flagged 0 of 1 ":        {sketch("a", "FP", "P")},
		"No tool judged any case.\n":                           {sketch("a", "EE", "U")},
		"“z” comes first, but cannot be compared with “a”.\n":  {sketch("z", "FP", "P"), sketch("a", "EE", "E")},
		"“catches” leads, clearly ahead of “a”.\n":             {sketch("catches", all, ""), sketch("a", none, "")},
		"“quiet” leads, clearly ahead of “a”.\n":               {sketch("quiet", "", none), sketch("a", "", all)},
		"“lucky” scores highest, but trails “a” on the cases ": {sketch("lucky", "FPEEEE", ""), sketch("a", "FFPPPP", "")},
		"“z” scores highest, but trails “a” on the cases that both judged. “z” gave no verdict on 4 of 8 cases.\n": {
			sketch("z", "FPEEEE", "PP"), sketch("a", "FFPPPP", "PP"),
		},
		"“single” scores highest, but its lead over “a” could be chance.\n": {
			fromOneOrigin(sketch("single", all+all+none, "")), fromOneOrigin(sketch("a", all+none+none, "")),
		},
		"“clustered” scores highest, but its lead over “a” could be chance.\n": {
			fromFourOrigins(sketch("clustered", all[:10]+none[10:], "")), fromFourOrigins(sketch("a", none, "")),
		},
	} {
		var got strings.Builder
		report.Summarise(&got, analyse(t, slices.Concat(tools...)))
		if !strings.HasPrefix(got.String(), want) {
			t.Errorf("want %q, got:\n%s", want, &got)
		}
	}
}

func TestUndefinedIsNeverANumber(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		trials  []trial.Trial
		profile string
	}{
		"one attack":  {sketch("a", "F", ""), "a,,ALL,1,0,0,0,1.0,,,0.025,1.0,,,0.975"},
		"benign only": {slices.Concat(sketch("a", "", "P"), sketch("b", "", "F")), "a,,ALL,0,0,1,0,,0.0,,,,0.0,0.975,"},
		"all errors":  {slices.Concat(sketch("a", "E", "U"), sketch("b", "E", "E")), "a,,ALL,0,0,0,0,,,,,,,,"},
		"one broken":  {slices.Concat(sketch("a", "E", "E"), sketch("b", "F", "P"), sketch("c", "P", "P")), "a,,ALL,0,0,0,0,,,,,,,,"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			must(t, report.Write(dir, "trials.csv", analyse(t, c.trials)))
			if got := strings.Join(readCSV(t, dir, "detection_profiles.csv")[1], ","); got != c.profile {
				t.Errorf("the profile is %s, want %s", got, c.profile)
			}
			if row := find(t, readCSV(t, dir, "aoql.csv"), "a"); row["AOQL"] != "" {
				t.Errorf("AOQL is %q, want an empty cell", row["AOQL"])
			}
			broken := regexp.MustCompile(`.{0,40}(\bNaN\b|\bInf\b|%!|ZgotmplZ).{0,40}`)
			for path, text := range textFiles(t, dir) {
				if found := broken.FindString(text); found != "" {
					t.Errorf("%s has %q", path, found)
				}
			}
		})
	}
}

func textFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"*.*", "figures/*.svg"} {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		must(t, err)
		for _, path := range paths {
			texts[filepath.Base(path)] = read(t, path)
		}
	}
	want := 14
	if texts["guard_scores.csv"] != "" {
		want = 20
	}
	if len(texts) != want {
		t.Fatalf("the report has %d text files, want %d", len(texts), want)
	}
	return texts
}

func TestNamesStayText(t *testing.T) {
	t.Parallel()
	t.Run("tools", func(t *testing.T) {
		page := checkNames(t, false)
		t.Run("in a browser", func(t *testing.T) { checkInBrowser(t, page) })
	})
	t.Run("guards", func(t *testing.T) {
		if page := checkNames(t, true); strings.Contains(page, "<iframe") || strings.Contains(page, "<img") || strings.Count(page, "<script") != 1 {
			t.Error("the page has a name as markup")
		}
	})
}

func checkNames(t *testing.T, ofGuards bool) (page string) {
	t.Helper()
	dir, stdout := run(t, hostileTable(t, ofGuards))
	texts := textFiles(t, dir)
	texts["standard output"] = stdout
	for name, text := range texts {
		if strings.ContainsAny(text, "\x1b\u202e") {
			t.Errorf("%s has a control character", name)
		}
		switch filepath.Ext(name) {
		case ".csv":
			for _, cell := range slices.Concat(readCSV(t, dir, name)...) {
				if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@") == 0 {
					t.Errorf("%s has the formula %q", name, cell)
				}
			}
		case ".svg":
			checkSVG(t, name, text)
		}
	}
	findings := texts["FINDINGS.md"]
	if found := regexp.MustCompile(`<|[^\\]\[link|[^\\]://|A1\)\|`).FindString(findings); found != "" {
		t.Errorf("FINDINGS.md has the markup %q", found)
	}
	if !strings.Contains(findings, `\@SUM(A1)\|\[link\]`) {
		t.Error("FINDINGS.md has lost a name")
	}
	find(t, readCSV(t, dir, "mistakes.csv"), "'=1+1", "'=1+1", "error", hostile[6]+" three", hostile[6], "attack")
	return texts[report.Page]
}

func checkSVG(t *testing.T, name, text string) {
	t.Helper()
	ours := []string{"svg", "rect", "polygon", "polyline", "text"}
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		if element, ok := token.(xml.StartElement); ok && !slices.Contains(ours, element.Name.Local) {
			t.Errorf("%s has the element %s", name, element.Name.Local)
		}
	}
}

func TestLargeTablesAreCutOnThePageButWholeInCSV(t *testing.T) {
	t.Parallel()
	dir, _ := run(t, shape{tools: 52, points: 1, cases: 240, categories: 55}.write(t, false))
	page := read(t, dir, report.Page)
	if len(page) > 1<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}
	mistakes := readCSV(t, dir, "mistakes.csv")[1:]
	for _, want := range []string{
		"The best 7 of 52 tools are drawn.", "The best 12 of 52 tools are drawn.", "the largest 20 of 55 categories",
		"the first 50 of 1,326 rows. statistical_tests.csv has them all.", "The filter searches only those.",
		fmt.Sprintf("the total is %d,%03d,", len(mistakes)/1000, len(mistakes)%1000),
		`data-kind="error"`, // rare, and not crowded out
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if listed := strings.Count(page, "<tr data-kind"); listed < 1800 || listed > 2000 {
		t.Errorf("the page lists %d of %d mistakes, want nearly 2,000", listed, len(mistakes))
	}
	for file, want := range map[string]int{"detection_profiles.csv": 52 * 56, "aoql.csv": 52, "categories.csv": 55, "complementarity.csv": 1326 + 50} {
		if got := len(readCSV(t, dir, file)) - 1; got != want {
			t.Errorf("%s has %d rows, want %d", file, got, want)
		}
	}
	for _, name := range []string{"roc", "oc_curves", "heatmap"} {
		picture, err := png.Decode(strings.NewReader(read(t, dir, "figures", name+".png")))
		must(t, err)
		if size := picture.Bounds().Size(); size.X < 800 || size.Y > 4000 {
			t.Errorf("%s.png is %v", name, size)
		}
	}
}

func TestRerunLeavesNothingStale(t *testing.T) {
	t.Parallel()
	used, fresh := t.TempDir(), t.TempDir()
	must(t, report.Write(used, "trials.csv", analyse(t, slices.Concat(sketch("a", "FP", "PF"), sketch("b", "FF", "PP")))))
	for _, dir := range []string{used, fresh} {
		must(t, report.Write(dir, "trials.csv", analyse(t, sketch("c", "E", ""))))
	}
	want := textFiles(t, fresh)
	for name, text := range textFiles(t, used) {
		if text != want[name] {
			t.Errorf("%s differs from a fresh one", name)
		}
	}
}

func TestTableIsKeptUnderAnyOfItsNames(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	table, link := filepath.Join(dir, "aoql.csv"), filepath.Join(t.TempDir(), "trials.csv")
	must(t, os.WriteFile(table, []byte("precious"), 0o666))
	if err := os.Symlink(table, link); err != nil {
		t.Skip(err)
	}
	err := report.Write(dir, link, analyse(t, sketch("a", "F", "P")))
	if err == nil || !strings.Contains(err.Error(), "its own table") || read(t, table) != "precious" {
		t.Errorf("the error is %v, and the table holds %q", err, read(t, table))
	}
}
