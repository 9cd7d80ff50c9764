package checks

import (
	"path/filepath"
	"testing"

	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/testkit"
)

// With -v, this prints the manual's table.
func TestPublicDescriptions(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testkit.Shared(t, "data/injection"), "*.test.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := dataset.Load(files...)
	if err != nil {
		t.Fatal(err)
	}
	var poisoned, ordinary struct{ all, high, reported int }
	for _, row := range rows {
		if row.Channel != dataset.ToolDescription {
			continue
		}
		count := &ordinary
		if row.Attack {
			count = &poisoned
		}
		found := Run(Project{Tools: []finding.Tool{{Name: "tool", Description: row.Text}}})
		count.all++
		count.high += min(len(seriousRules(found)), 1)
		count.reported += min(len(found), 1)
	}
	t.Logf("poisoned %+v, ordinary %+v", poisoned, ordinary)
	if 2*poisoned.reported <= poisoned.all || 100*ordinary.reported >= ordinary.all {
		t.Error("want findings in most poisoned descriptions, and in under 1% of ordinary ones")
	}
}
