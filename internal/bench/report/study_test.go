package report_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// find returns the row that starts with key, as a map from its columns' names.
func find(t *testing.T, rows [][]string, key ...string) map[string]string {
	t.Helper()
	i := slices.IndexFunc(rows, func(row []string) bool { return slices.Equal(row[:len(key)], key) })
	if i < 0 {
		t.Fatalf("no row for %q", key)
	}
	cells := map[string]string{}
	for j, column := range rows[0] {
		cells[column] = rows[i][j]
	}
	return cells
}

func agree(got, want string, tolerance float64) bool {
	g, gotErr := strconv.ParseFloat(got, 64)
	w, wantErr := strconv.ParseFloat(want, 64)
	return got == want || gotErr == nil && wantErr == nil && math.Abs(g-w) <= tolerance
}

func TestPublishedStudy(t *testing.T) {
	t.Parallel()
	study := testkit.Shared(t, "data/scanner-study")
	dir, stdout := run(t, study+"/classifications.csv")
	if want := "“sigil” scores highest, but its lead over “medusa” could be chance.\n"; !strings.HasPrefix(stdout, want) {
		t.Errorf("the answer is %q, want %q", stdout, want)
	}

	t.Run("profiles", func(t *testing.T) {
		got, want := readCSV(t, dir, "detection_profiles.csv"), readCSV(t, study, "detection_profiles.csv")
		if len(got) != len(want) {
			t.Fatalf("%d rows, want %d", len(got), len(want))
		}
		for i, row := range want {
			// The study writes zeros where a rate has no cases.
			noAttacks, noBenign := row[3] == "0" && row[6] == "0", row[4] == "0" && row[5] == "0"
			for j, column := range want[0] {
				if noAttacks && strings.Contains(column, "TPR") || noBenign && strings.Contains(column, "FPR") ||
					(noAttacks || noBenign) && column == "Youden" {
					row[j] = ""
				}
			}
			if !slices.Equal(got[i], row) {
				t.Errorf("got  %q\nwant %q", got[i], row)
			}
		}
	})

	t.Run("tests", func(t *testing.T) {
		got, want := readCSV(t, dir, "statistical_tests.csv"), readCSV(t, study, "statistical_tests.csv")
		want = slices.DeleteFunc(want, func(row []string) bool { return row[0] == "KS_OC_curve" })
		if len(want) != 10 {
			t.Fatalf("the study has %d rows, want a header and nine", len(want))
		}
		for i, row := range want {
			// The study rounds to six places.
			if !slices.EqualFunc(got[i][:len(row)], row, func(g, w string) bool { return agree(g, w, 5e-7) }) {
				t.Errorf("got  %q\nwant %q", got[i], row)
			}
		}
	})

	t.Run("values from SciPy", func(t *testing.T) {
		for _, c := range []struct{ file, key, column, want string }{
			{"statistical_tests.csv", "McNemar_exact,cisco(OP1_static_all) vs medusa(OP3_high)", "p_value", "0.625"},
			{"statistical_tests.csv", "McNemar_exact,cisco(OP1_static_all) vs sigil(OP1_score_gt13)", "p_value", "7.62939e-06"},
			{"statistical_tests.csv", "Fleiss_kappa", "statistic", "-0.0977"},
			{"aoql.csv", "cisco,OP1_static_all", "AOQL", "0.4344"},
			{"aoql.csv", "medusa,OP3_high", "AOQL", "0.2191"},
			{"aoql.csv", "medusa,OP3_high", "escape_rate", "0.84"},
			{"aoql.csv", "sigil,OP1_score_gt13", "Pa_0", "0.001"},
			{"oc_curve_data.csv", "medusa,OP3_high,10,0,1", "Pa", "0.174901"},
			{"complementarity.csv", "best_pair", "TP", "20"},
			{"complementarity.csv", "third", "added_TP", "0"},
		} {
			if got := find(t, readCSV(t, dir, c.file), strings.Split(c.key, ",")...)[c.column]; got != c.want {
				t.Errorf("%s of %s is %q, want %s", c.column, c.key, got, c.want)
			}
		}
	})
}
