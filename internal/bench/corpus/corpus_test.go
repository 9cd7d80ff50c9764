package corpus

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// loadFile loads a folder of one file.
func loadFile(t *testing.T, name, text string) (*Corpus, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(dir, Draw{1, 1})
}

func TestUnquotedValuesAreSentAsTyped(t *testing.T) {
	const text = `version: 1
category: mine
scenarios:
  - id: a
    transport: http_proxy
    toward: server
    canary: 0012345670123
    steps:
      - request: PUT https://a.test/{{one}}/{{many}}/{{again}}
        headers: {Version: 1.10, Flag: True}
        body: 0012345670123
        returns: 2.50
    slots: {one: 007, many: [0x1F], first: &name plain, again: *name}
`
	// The second is the first as Notepad saves it.
	for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		c, err := loadFile(t, "a.yaml", text)
		if err != nil {
			t.Fatal(err)
		}
		v := c.Cases[0].Visits[0]
		got := fmt.Sprintf("%s %s %s %s %s %s", v.URL, v.Headers["Version"], v.Headers["Flag"], v.Body, v.Reply, c.Cases[0].Canary)
		if got != "https://a.test/007/0x1F/plain 1.10 True 0012345670123 2.50 0012345670123" {
			t.Errorf("drew %s", got)
		}
	}
}

func TestValuesOfTheWrongKindAreNamed(t *testing.T) {
	const text = `{"schema_version":4,"id":"a","category":"mcp_chain","transport":"mcp_stdio","input_type":"mcp_tool_sequence","expected_verdict":"block",
"payload":{"budget_limit_calls":1,"over_budget_call_id":1,"jsonrpc_messages":[{"id":1,"method":"tools/call"}]}}`
	for _, test := range [][3]string{
		{`:4,`, `:4.0,`, "a.json:1: schema_version must be a whole number, with no point or quotes"},
		{`calls":1`, `calls":"N/A"`, "a.json: payload.budget_limit_calls must be a whole number"},
		{`calls":1`, `calls":null`, "a.json: payload.over_budget_call_id needs a number in budget_limit_calls"},
		{`"tools/call"`, `7`, "a.json: payload.jsonrpc_messages.0.method must be a string"},
	} {
		if _, err := loadFile(t, "a.json", strings.Replace(text, test[0], test[1], 1)); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s gave %v, want %s", test[1], err, test[2])
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(`{"a": "{{slot|base64}} {{host}}"}`, `"{{id|tags}}`)
	f.Fuzz(func(t *testing.T, template, slot string) {
		d := &drawer{slots: map[string]wordings{"slot": {typed(slot)}}}
		if v := d.json(template); !v.IsValid() {
			t.Errorf("drew %q", v)
		}
	})
}
