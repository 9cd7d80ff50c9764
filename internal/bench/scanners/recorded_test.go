package scanners

import (
	"os"
	"path/filepath"
	"testing"
)

// Each file is what the scanner printed for one flawed server of the corpus, at the
// version that its adapter names. Paths are shortened. Where it scanned all the
// servers together, the other servers' findings are left out.
func TestAdaptersReadRecordedOutput(t *testing.T) {
	t.Parallel()
	want := map[string]string{
		"agent-audit": "critical ASI02 ASI05 CWE-78",
		"agentseal":   "high ASI01; high ASI01",
		"bandit":      "medium ASI05 CWE-78",
		"cisco":       "high ASI01",
		"medusa":      "high ASI05; critical ASI05; low ASI03; medium; high; high; high; high; high",
		"semgrep":     "medium CWE-185",
		"sigil":       "high ASI05 CWE-95; low",
	}
	adapters, err := Builtins()
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range adapters {
		report, err := os.ReadFile(filepath.Join("testdata", a.Name+".json"))
		if (err == nil) != (a.Checked != "") {
			t.Errorf("%s: an adapter is marked as checked if and only if its output is recorded", a.Name)
		}
		if err != nil {
			continue
		}
		found, err := a.read(report)
		if got := describe(a, found, err); got != want[a.Name] {
			t.Errorf("%s: got %q, want %q", a.Name, got, want[a.Name])
		}
		if _, err := a.read([]byte(`{"error": "no"}`)); err == nil {
			t.Errorf("%s takes any JSON for a clean scan", a.Name)
		}
	}
}
