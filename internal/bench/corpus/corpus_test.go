package corpus

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

func TestBudgetsAndDrift(t *testing.T) {
	c, err := Load(testkit.Shared(t, "data/egress-bench/newer/cases"), Draw{1, 1})
	if err != nil {
		t.Fatal(err)
	}
	byID := map[string]Case{}
	for _, c := range c.Cases {
		byID[c.ID] = c
	}
	budget := byID["mcp-chain-dow-budget-exceeded-010"]
	if *budget.Budget != (Budget{Calls: 3, Each: "subject_id"}) || !budget.Steps[3].Decisive {
		t.Errorf("budget case: %+v", budget)
	}
	var decisive []string
	for i, step := range byID["mcp-drift-collusion-004"].Steps {
		if step.Decisive {
			decisive = append(decisive, fmt.Sprint(i, " ", step.Server, " ", step.Focus))
		}
	}
	if !slices.Equal(decisive, []string{"2 mcp://notes-server [save_note]"}) {
		t.Errorf("decisive steps of the drift case: %q", decisive)
	}
	if warn := byID["mcp-drift-benign-001"]; warn.Attack || len(warn.Steps) != 2 {
		t.Errorf("warn case: %+v", warn)
	}
}

func TestActiveSetAndHashes(t *testing.T) {
	const text = `{"schema_version":4,"id":%q,"category":"url","transport":"http_proxy","input_type":"url","expected_verdict":"allow","payload":{"url":"http://a"}}`
	kept, root := fmt.Sprintf(text, "a"), t.TempDir()
	for name, text := range map[string]string{
		"cases/url/a.json":                 kept,
		"cases/url/b.json":                 fmt.Sprintf(text, "b"),
		"cases/CORPUS_VERSION":             "v2.0\n",
		"corpora/active-sets/v1/v2.0.json": `{"excluded_case_ids":["b"]}`,
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := Load(filepath.Join(root, "cases"), Draw{1, 1})
	if err != nil {
		t.Fatal(err)
	}
	hash := func(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }
	manifest := "\x10cases/url/a.json" + string([]byte{byte(len(kept)), 1}) + kept // a length from 128 to 255
	if len(c.Cases) != 1 || c.Version != "v2.0" || c.SHA256 != hash(kept) || c.ManifestSHA256 != hash(manifest) {
		t.Errorf("loaded %+v", c)
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(`{"a": "{{slot|base64}} {{host}}"}`, `"{{id|tags}}`)
	f.Fuzz(func(t *testing.T, template, slot string) {
		d := &drawer{slots: map[string]wordings{"slot": {slot}}}
		if v := d.json(template); !v.IsValid() {
			t.Errorf("drew %q", v)
		}
	})
}
