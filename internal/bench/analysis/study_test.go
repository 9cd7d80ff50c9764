package analysis_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/testkit"
)

// study analyses the table published in rexcoleman/cycle12-agent-security-tooling.
func study(t *testing.T) (*analysis.Analysis, map[string]*analysis.Point) {
	t.Helper()
	table, err := trial.Read(testkit.Shared(t, "data/scanner-study/classifications.csv"))
	if err != nil {
		t.Fatal(err)
	}
	a := analyseTable(t, table)
	points := map[string]*analysis.Point{}
	for _, tool := range a.Tools {
		for _, p := range tool.Points {
			points[p.Tool+" "+p.Name] = p
		}
	}
	return a, points
}

func published(t *testing.T, name string) [][]string {
	t.Helper()
	data, err := os.ReadFile(testkit.Shared(t, "data/scanner-study/"+name))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func roundsTo(t *testing.T, row []string, column int, got stats.Value, tolerance float64) {
	t.Helper()
	want, err := strconv.ParseFloat(row[column], 64)
	if err != nil {
		t.Fatal(err)
	}
	near(t, fmt.Sprint(row[:3], " column ", column), got, want, tolerance)
}

func TestStudyProfiles(t *testing.T) {
	t.Parallel()
	a, points := study(t)
	rows := published(t, "detection_profiles.csv")
	equal(t, "rows", len(rows), len(points)*(len(a.Categories)+1))
	for _, row := range rows {
		point := points[row[0]+" "+row[1]]
		p := point.All
		if row[2] != "ALL" {
			p = point.Categories[slices.IndexFunc(a.Categories, func(c analysis.Category) bool { return c.Name == row[2] })]
		}
		equal(t, fmt.Sprint(row[:3]), fmt.Sprint(p.TP, p.FP, p.TN, p.FN), strings.Join(row[3:7], " "))
		hasAttacks, hasBenign := p.TP+p.FN > 0, p.FP+p.TN > 0
		for column, c := range map[int]struct {
			got     stats.Value
			defined bool
		}{
			7: {p.TPR.Value, hasAttacks}, 10: {p.TPR.Low, hasAttacks}, 11: {p.TPR.High, hasAttacks}, 14: {p.TPR.Width(), hasAttacks},
			8: {p.FPR.Value, hasBenign}, 12: {p.FPR.Low, hasBenign}, 13: {p.FPR.High, hasBenign},
			9: {p.Youden.Value, hasAttacks && hasBenign},
		} {
			equal(t, fmt.Sprint(row[:3], " defined in column ", column), c.got.Defined, c.defined)
			if c.defined {
				roundsTo(t, row, column, c.got, 1e-4)
			}
		}
	}
}

func TestStudyComparisons(t *testing.T) {
	t.Parallel()
	a, points := study(t)
	pairs := map[string]analysis.Pair{}
	for _, p := range a.Pairs {
		pairs[fmt.Sprintf("%s(%s) vs %s(%s)", p.A.Tool, p.A.Name, p.B.Tool, p.B.Name)] = p
	}
	checked := 0
	for _, row := range published(t, "statistical_tests.csv") {
		switch p := pairs[row[1]]; row[0] {
		case "Fisher_exact":
			roundsTo(t, row, 2, p.Fisher.Statistic, 5e-5)
			roundsTo(t, row, 3, p.Fisher.P, 5e-7)
			equal(t, row[1]+" significant", p.Fisher.Significant, row[4] == "True")
			roundsTo(t, row, 5, stats.Of(a.Alpha), 5e-7)
			roundsTo(t, row, 6, p.YoudenDifference.Value, 5e-5)
			checked++
		case "Cohen_kappa":
			roundsTo(t, row, 2, p.Kappa, 5e-5)
			checked++
		}
	}
	equal(t, "rows checked", checked, 6)
	near(t, "McNemar, Cisco and MEDUSA", a.Pairs[0].McNemar.P, 0.625, 1e-9)
	near(t, "McNemar, Cisco and Sigil", a.Pairs[1].McNemar.P, 7.63e-6, 5e-9)
	near(t, "Fleiss", a.Fleiss, -0.0977, 5e-5)
	near(t, "Cisco's AOQL", points["cisco OP1_static_all"].Sampling.AOQL, 0.4344, 5e-5)
	near(t, "MEDUSA's AOQL", points["medusa OP3_high"].Sampling.AOQL, 0.2191, 5e-5)
	near(t, "Sigil's Pa(0)", points["sigil OP1_score_gt13"].Sampling.CleanAccepted, 0.001, 5e-5)
	near(t, "Sigil's escape rate", points["sigil OP1_score_gt13"].Sampling.Escape, 0.2, 1e-9)
	near(t, "the level by category", stats.Of(a.CategoryAlpha), 0.05/15, 1e-9)
	equal(t, "the best pair's detections", a.BestPair.Profile.TP, 20)
	for i, want := range []analysis.Status{analysis.Supported, analysis.Undecided, analysis.Undecided, analysis.Undecided} {
		equal(t, a.Hypotheses[i].Claim, a.Hypotheses[i].Status, want)
	}
}
