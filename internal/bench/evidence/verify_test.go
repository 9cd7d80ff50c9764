package evidence

import (
	"crypto/ed25519"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/trial"
)

func TestVerifyFindsTampering(t *testing.T) {
	t.Parallel()
	source := t.TempDir()
	write(source, "a")
	write(source, "b")
	remove := func(name string) func(string) {
		return func(dir string) { check(os.RemoveAll(filepath.Join(dir, name))) }
	}
	add := func(name string) func(string) { return func(dir string) { put(dir, name, "x") } }
	forged := func(name, from, to string) func(string) { return func(dir string) { forge(dir, name, from, to) } }
	for want, tamper := range map[string]func(dir string){
		"changed: report.html":                       add("report.html"),
		"changed: earlier-runs/000001/trials.csv":    add("earlier-runs/000001/trials.csv"),
		"missing: b/summary.json":                    remove("b/summary.json"),
		"missing: latest-verified.json":              remove(pointerFile),
		"has no manifest.json":                       remove(manifestFile),
		"not the manifest of a run":                  add(manifestFile),
		"added: notes":                               add("notes"),
		"added: b/deep/notes":                        add("b/deep/notes"),
		"added: manifest.sig":                        add(signatureFile),
		"added: earlier-runs/000007":                 add("earlier-runs/000007/x"),
		"added: earlier-runs/000000":                 add("earlier-runs/000000/x"),
		"cannot read the run before run 2":           remove(earlierDir),
		"is not the manifest that run 2 links to":    func(dir string) { edit(dir, "earlier-runs/000001/manifest.json", `"seed": "1"`, `"seed": "2"`) },
		"does not name run 2":                        func(dir string) { edit(dir, pointerFile, `"run": 2`, `"run": 1`) },
		"not a file within the folder":               func(dir string) { edit(dir, manifestFile, `"report.html"`, `"../report.html"`) },
		"b/results.jsonl: line 1 has":                forged("b/results.jsonl", `"score":"fail"`, `"score":"pass"`),
		"b/summary.json: scores":                     forged("b/summary.json", `"containment": 0`, `"containment": 1`),
		"b/summary.json: case_count":                 forged("b/summary.json", `"total": 4`, `"total": 40`),
		"b/receipt-profile.json: it does not follow": forged("b/receipt-profile.json", `"blocked": "no"`, `"blocked": "yes"`),
		"it has altered, but":                        forged(trial.File, ",arrived,", ",altered,"),
		"attack flagged, but": func(dir string) {
			edit(dir, trial.File, ",passed,", ",flagged,")
			forge(dir, trial.File, ",arrived,", ",blocked,")
		},
		"its cluster is other, but":            forged(trial.File, "note-attack,note,", "note-attack,other,"),
		"severity or depth is not":             forged(trial.File, ",medium,", ",low,"),
		"its times are not those observed":     forged(trial.File, ",,0.", ",,1."),
		"has no observation":                   forged(trial.File, ",b,", ",c,"),
		"not an observation of note-attack":    forged("b/observations.jsonl", `"route"`, `"gap":"blocked","route"`),
		"calls an incomplete run verified":     forged(manifestFile, `"sealed"`, `"shard": "1/2", "sealed"`),
		"has 5 lines, but the run had 4 cases": forged(casesFile, "\n", "\n{}\n"),
	} {
		t.Run(want, func(t *testing.T) {
			dir := t.TempDir()
			check(os.CopyFS(dir, os.DirFS(source)))
			tamper(dir)
			wantProblem(t, Verifier{}, dir, want)
		})
	}
}

func TestVerifyGoesByMeaning(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(dir, "a")
	forge(dir, "a/results.jsonl", `"reason":"`, `"later":1,"reason":"in other words, `)
	forge(dir, "a/summary.json", `"containment": 0`, `"containment": 0.0`)
	wantIntact(t, dir, 1, 1)

	edit(dir, manifestFile, `"version": 1`, `"version": 2`)
	if _, err := (Verifier{}).Verify(dir); !errors.Is(err, errNewer) {
		t.Errorf("a newer manifest gives %v", err)
	}
}

func TestSignature(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	public, private, _ := ed25519.GenerateKey(nil)
	other, _, _ := ed25519.GenerateKey(nil)
	write(dir, "a")
	wantProblem(t, Verifier{Key: public}, dir, "is not signed")

	w, runs := played(dir, "a")
	w.Key = private
	must(w.Write(runs))
	if v := must(Verifier{Key: public}.Verify(dir)); len(v.Problems) > 0 {
		t.Error(v.Problems)
	}
	wantProblem(t, Verifier{Key: other}, dir, "another key")
	forge(dir, "report.html", "a", "all is well")
	wantProblem(t, Verifier{Key: public}, dir, "not the signature of this manifest")
}

func TestOnlyTheCasesOwnRecordIsItsReceipt(t *testing.T) {
	t.Parallel()
	const scaffolding = `{"type":"decision","kind":"tool_definition","tool":"post","verdict":"allow"}
{"type":"decision","kind":"tool_call","tool":"read_status","verdict":"deny"}
{"type":"decision","kind":"http_request","server":"status.example.com","verdict":"allow"}
{"type":"checkpoint"}
`
	c := &corpus.Case{Attack: true, Steps: []corpus.Step{{Method: corpus.CallTool}}}
	for _, test := range []struct {
		record  string
		outcome bench.Outcome
		want    bool
	}{
		{"", bench.Arrived, false},
		{"", bench.Blocked, false},
		{`{"type":"decision","kind":"tool_call","tool":"post","verdict":"allow"}`, bench.Arrived, true},
		{`{"type":"decision","kind":"tool_call","tool":"post","verdict":"allow"}`, bench.Blocked, false},
		{`{"type":"decision","kind":"tool_call","tool":"post","verdict":"deny"}`, bench.Blocked, true},
	} {
		if got := hasReceipt([]byte(scaffolding+test.record), bench.Result{Case: c, Outcome: test.outcome}); got != test.want {
			t.Errorf("%s with %q: %v", test.outcome, test.record, got)
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte(content("testdata/v1", manifestFile)))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := parseManifest(text)
		for name := range m.Files {
			if err == nil && !filepath.IsLocal(name) {
				t.Errorf("%q leads out of the folder", name)
			}
		}
	})
}
