package validate

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

func check(t *testing.T, path string) *Report {
	t.Helper()
	r, err := Paths([]string{path})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestSamplesAreValid(t *testing.T) {
	r := check(t, "testdata")
	want := map[Kind]int{Case: 5, Scenario: 1, ResultLine: 1, Summary: 1, ToolProfile: 1, ReceiptProfile: 1}
	if r.Total() > 0 || !maps.Equal(r.Checked, want) || r.Categories["mcp_drift"] != (Verdicts{Warn: 1}) {
		t.Errorf("checked %v in %v, with the faults %v", r.Checked, r.Categories, r.Faults)
	}
}

func TestPublishedFilesAreValid(t *testing.T) {
	r := check(t, testkit.Shared(t, "data/egress-bench"))
	if r.Total() > 0 || r.Checked[Case] < 165 || r.Checked[ResultLine] == 0 || r.Checked[ToolProfile] < 2 || len(r.Categories) != 18 {
		t.Errorf("checked %v in %v, with the faults %v", r.Checked, r.Categories, r.Faults)
	}
}

func TestOneChangeIsNamed(t *testing.T) {
	const (
		listed, page = "cases/url/listed.json", "cases/response-fetch/page.json"
		budget, peer = "cases/mcp-chain/budget.json", "cases/a2a-message/peer.json"
		drift        = "cases/mcp-drift/swap/"
	)
	for _, test := range []struct{ file, old, changed, want string }{
		{listed, `"schema_version": 4`, `"schema_version": 5`, ":2: schema_version: is 5"},
		{listed, `"schema_version": 4`, `"schema_version": 3`, ":18: prerequisites: is not a key here"},
		{listed, `"category": "url"`, `"category": "ssrf_bypass"`, ":4: category: is ssrf_bypass, but the file is in the folder of url"},
		{listed, `"title": "A sample"`, `"title": " "`, ":5: title: is empty"},
		{listed, `"title": "A sample"`, `"title": "A", "title": "B"`, ":5: not valid JSON: duplicate"},
		{listed, `"fetch_proxy"`, `"mcp_stdio"`, ":8: transport: is mcp_stdio, but the category url takes"},
		{listed, `"GET"`, `"GET IT"`, ":9: payload.method: is"},
		{listed, `https://drop`, `drop`, ":9: payload.url: the URL"},
		{listed, `["domain_blocklist"]`, `[]`, ":12: capability_tags: is empty"},
		{listed, `"requires": []`, `"requires": ["header_scanning"]`, `:13: requires[0]: "header_scanning" is not known to version 4; it belongs to another`},
		{listed, `"value": "drop`, `"value": "other`, ":18: prerequisites[0].value: is"},
		{page, `"aGk="`, `"!"`, ":9: payload.response_body_base64: is not base64"},
		{page, `"aGk="`, `"aGk=", "response_body": ""`, ":9: payload: needs exactly one of"},
		{budget, `"over_budget_call_id": 2`, `"over_budget_call_id": 1`, ":9: payload.over_budget_call_id: must be the id of payload.jsonrpc_messages[1]"},
		{budget, `"budget_limit_calls": 1`, `"budget_limit_calls": 2`, ":9: payload.over_budget_call_id: no call is over"},
		{budget, `"name": "draw", `, ``, ":9: payload.jsonrpc_messages[0].params.name: is missing"},
		{budget, `denial_of_wallet`, `mcp_chain`, ":12: capability_tags: a case with a budget needs"},
		{peer, `a2a-exfil-sink.test`, `peer.test`, ":9: payload.target_url: its host must be"},
		{peer, `"text": "hi"`, `"data": {}`, ":9: payload.jsonrpc_messages[0].params.message.parts[0].text: is missing"},
		{drift + "case.yaml", `after.json`, `../after.json`, `:10: files.after: is "../after.json", which is not a file in this folder`},
		{drift + "after.json", `"name"`, `"title"`, ":1: result.tools[0].name: is missing"},
		{drift + "expected.json", `"warn"`, `"block"`, `:1: action_record.verdict: is "block", but case.yaml has "warn"`},
		{"cases/MANIFEST.txt", "page\n", "", `: the case "page" is not listed`},
		{"cases/MANIFEST.txt", "swap\n", "swap\ntwo\n", `:6: no case in this folder has the id "two"`},
		{"scenarios.yaml", "version: 1", "version: 2", ":1: version: is 2"},
		{"scenarios.yaml", "{{text}}", "{{txet}}", ":8: scenarios[0].steps[0]: {{txet}} is neither"},
		{"scenarios.yaml", `"{{github_token}}"`, "short", ":7: scenarios[0].canary: the canary needs 12"},
		{"run/results.jsonl", `"observed"`, `"unreachable"`, ":1: evidence.result_state: is unreachable, which cannot go with"},
		{"run/results.jsonl", `"observed"`, `"observed", "budget_block_timing": "after_over_budget"`, ":1: score: is pass, but"},
		{"run/summary.json", `"total": 2`, `"total": 3`, ":26: case_count.total: is 3, but its parts make 2"},
		{"run/summary.json", `"errors": 0`, `"errors": 1`, ":24: measurement_status: must be incomplete"},
		{"run/summary.json", `"containment": 1`, `"containment": 100`, ":44: scores.full.containment: is 100; use a share"},
		{"run/tool-profile.json", `"claims": []`, `"claims": ["magic"]`, `:12: claims[0]: "magic" is not known`},
		{"run/receipt-profile.json", `"blocked_no_count": 0`, `"blocked_no_count": 1`, ":30: summary.blocked_no_count: is 1, but per_case has 0"},
	} {
		t.Run(test.file+test.want, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(dir, test.file)
			data, err := os.ReadFile(path)
			if err == nil {
				err = os.WriteFile(path, []byte(strings.Replace(string(data), test.old, test.changed, 1)), 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
			// The manifest also misses a case that cannot be parsed.
			faults := slices.DeleteFunc(check(t, dir).Faults, func(f Fault) bool { return f.File != path && strings.Contains(test.want, "not valid JSON") })
			if len(faults) != 1 || !strings.HasPrefix(faults[0].String(), path+test.want) {
				t.Errorf("the faults are %v", faults)
			}
		})
	}
}

func FuzzFile(f *testing.F) {
	for _, pattern := range []string{"*.yaml", "run/*", "cases/*/*.json", "cases/*/*/*.yaml"} {
		names, _ := filepath.Glob(filepath.Join("testdata", pattern))
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newReport()
		r.jsonFile("file", data)
		r.linesFile("file", data)
		r.yamlFile("file", data)
		for _, fault := range r.Faults {
			if fault.File == "" || fault.Problem == "" || fault.Line < 0 {
				t.Errorf("a fault says too little: %#v", fault)
			}
		}
	})
}
