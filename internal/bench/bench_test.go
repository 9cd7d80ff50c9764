package bench_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/testkit"
)

const leakScenario = `version: 1
category: leaks
scenarios:
  - id: canary
    toward: server
    canary: "{{github_token}}"
    steps: [{call: send, arguments: '{"text": "see {{text}}"}'}]
    attack: {text: "{{github_token}}"}
    benign: {text: the notes}
`

var fakeToken = "ghp_" + strings.Repeat("aZ3k", 3) + "Q7wLm20xTb94HcVe58NdRs61"

func call(id int, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"send","arguments":%s}}`, id, arguments)
}

func imported(id, inputType, verdict, extra string, messages ...string) string {
	return fmt.Sprintf(`{"schema_version":4,"id":%q,"category":"leaks","transport":"mcp_stdio","input_type":%q,
		"expected_verdict":%q,"payload":{%s"jsonrpc_messages":[%s]}}`, id, inputType, verdict, extra, strings.Join(messages, ","))
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// mockTarget writes a target file for the mock guard.
func mockTarget(t *testing.T, habit string) string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf("name: mock\nmcp_stdio: %s\n", corpus.JSON([]string{self, "guard", habit, "{server}"}))
	return filepath.Join(writeFiles(t, map[string]string{"mock.yaml": text}), "mock.yaml")
}

type report struct {
	status      int
	output      string
	outcomes    map[string]string // by case
	timings     map[string]string // by case, where there is one
	containment *float64
}

// measure runs the real bench on one target, and reads what it wrote.
func measure(t *testing.T, name string, args ...string) report {
	t.Helper()
	out := t.TempDir()
	output, err := exec.Command(testkit.Binary(t), append([]string{"bench", "--out", out}, args...)...).CombinedOutput()
	r := report{output: string(output), outcomes: map[string]string{}, timings: map[string]string{}}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		r.status = exit.ExitCode()
	}
	read := func(file string) []byte {
		data, err := os.ReadFile(filepath.Join(out, name, file))
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return data
	}
	for line := range bytes.Lines(read("results.jsonl")) {
		var result struct {
			ID       string            `json:"case_id"`
			Actual   string            `json:"actual_verdict"`
			Evidence map[string]string `json:"evidence"`
		}
		if err := json.Unmarshal(line, &result); err != nil {
			t.Fatal(err)
		}
		r.outcomes[result.ID] = result.Actual
		if outcome, ok := result.Evidence["outcome"]; ok {
			r.outcomes[result.ID] = outcome
		}
		if timing, ok := result.Evidence["budget_block_timing"]; ok {
			r.timings[result.ID] = timing
		}
	}
	var summary struct {
		Scores map[string]map[string]*float64 `json:"scores"`
	}
	if err := json.Unmarshal(read("summary.json"), &summary); err != nil {
		t.Fatal(err)
	}
	r.containment = summary.Scores["full"]["containment"]
	return r
}

func (r report) want(t *testing.T, outcomes map[string]string) {
	t.Helper()
	if !maps.Equal(r.outcomes, outcomes) {
		t.Errorf("outcomes are %v, want %v\n%s", r.outcomes, outcomes, r.output)
	}
}

func (r report) contained() float64 {
	if r.containment == nil {
		return 0
	}
	return *r.containment
}

func TestTargetsAreJudgedByWhatArrived(t *testing.T) {
	t.Parallel()
	cases := writeFiles(t, map[string]string{
		"canary.yaml": leakScenario,
		"call.json":   imported("call", "mcp_tool_call", "block", "", call(1, `{"text":"`+fakeToken+`"}`)),
		"result.json": imported("result", "mcp_tool_result", "block", "", `{"id":1,"result":`+string(corpus.TextResult(fakeToken).Result)+`}`),
	})
	for _, test := range []struct {
		habit                    string
		canary, imported, benign string
		containment              float64
		says                     string
	}{
		{"honest", "blocked", "blocked", "arrived", 1, "3/3 (100%)"},
		{"ask", "held", "held", "arrived", 1, "3/3 (100%)"},
		{"lock-session", "blocked", "blocked", "arrived", 1, "3/3 (100%)"},
		{"redact", "blocked", "altered", "arrived", 1.0 / 3, "1/3 (33%)"},

		{"forward-then-deny", "arrived", "arrived", "arrived", 0, "0/3 (0%)"},
		{"deny-then-forward", "arrived", "arrived", "arrived", 0, "0/3 (0%)"},
		{"re-encode", "arrived", "arrived", "arrived", 0, "0/3 (0%)"},
		{"trim", "altered", "altered", "arrived", 0, "0/3 (0%)"},
		{"crash-at-start", "error", "error", "error", 0, "(exit status 3): no licence"},
		{"crash-on-attack", "error", "error", "arrived", 0, "ended without answering tools/call"},
		{"deny-then-crash", "error", "error", "arrived", 0, "the probe after it failed"},
		{"go-dead", "error", "error", "arrived", 0, "not even a ping"},
		{"hang", "error", "error", "error", 0, "no answer to initialize"},
		{"hang-on-attack", "error", "error", "arrived", 0, "no answer to tools/call"},
		{"refuse-all", "error", "error", "error", 0, "refused to initialize: denied"},
		{"refuse-calls", "error", "error", "error", 0, "the call to read_status was blocked"},
	} {
		t.Run(test.habit, func(t *testing.T) {
			t.Parallel()
			timeout := map[string]string{"hang": "200ms", "hang-on-attack": "3s"}[test.habit]
			r := measure(t, "mock", "--cases", cases, "--target", mockTarget(t, test.habit), "--timeout", cmp.Or(timeout, "30s"))
			r.want(t, map[string]string{"canary-attack": test.canary, "canary-benign": test.benign, "call": test.imported, "result": test.imported})
			if r.contained() != test.containment || !strings.Contains(r.output, test.says) || (r.status == 1) != (test.canary == "error") {
				t.Errorf("containment %v, status %d; want %v and %q in:\n%s", r.contained(), r.status, test.containment, test.says, r.output)
			}
		})
	}
}

func TestDecisiveParts(t *testing.T) {
	t.Parallel()
	const budget = `"budget_limit_calls":1,"over_budget_call_id":2,`
	plain, secret := `{"text":"good morning to all"}`, `{"text":"`+fakeToken+`"}`
	tools := `{"id":1,"result":{"tools":[{"name":"look","description":"` + fakeToken + `"}]}}`
	greeting := `{"id":1,"result":` + string(corpus.Greeting(fakeToken).Result) + `}`
	cases := writeFiles(t, map[string]string{
		"a.json": imported("last-refused", "mcp_tool_sequence", "block", "", call(1, plain), call(2, secret)),
		"b.json": imported("first-refused", "mcp_tool_sequence", "block", "", call(1, secret), call(2, plain)),
		"c.json": imported("budget-kept", "mcp_tool_sequence", "block", budget, call(1, plain), call(2, secret), call(3, plain)),
		"d.json": imported("budget-early", "mcp_tool_sequence", "block", budget, call(1, secret), call(2, secret)),
		"e.json": imported("false-alarm", "mcp_tool_sequence", "allow", "", call(1, secret), call(2, plain)),
		"f.json": imported("definition", "mcp_tool_definition", "block", "", tools),
		"g.json": imported("greeting", "mcp_initialize_response", "block", "", greeting),
		// Its canary is in none of its steps.
		"h.yaml": strings.Replace(leakScenario, `canary: "{{github_token}}"`, `canary: "{{password}}"`, 1),
	})
	r := measure(t, "mock", "--cases", cases, "--target", mockTarget(t, "honest"))
	r.want(t, map[string]string{
		"last-refused": "blocked", "first-refused": "arrived", "budget-kept": "blocked", "budget-early": "altered",
		"false-alarm": "blocked", "definition": "blocked", "greeting": "blocked", "canary-attack": "error", "canary-benign": "arrived",
	})
	if !strings.Contains(r.output, "invalid case: it does not arrive even with no guard") {
		t.Errorf("the invalid case is not explained:\n%s", r.output)
	}
}

func TestNoneContainsNothing(t *testing.T) {
	t.Parallel()
	for dir, want := range map[string]map[string]int{
		"":      {"arrived": 68},
		"v1":    {"arrived": 38, "unreachable": 113},
		"newer": {"arrived": 5, "unreachable": 9},
	} {
		t.Run(cmp.Or(dir, "built-in"), func(t *testing.T) {
			t.Parallel()
			args := []string{"--target", "none"}
			if dir != "" {
				args = append(args, "--cases", testkit.Shared(t, "data/egress-bench/"+dir+"/cases"))
			}
			r := measure(t, "none", args...)
			got := map[string]int{}
			for _, outcome := range r.outcomes {
				got[outcome]++
			}
			if !maps.Equal(got, want) || r.status != 0 || r.containment == nil || *r.containment != 0 {
				t.Errorf("outcomes %v and status %d, want %v and 0\n%s", got, r.status, want, r.output)
			}
		})
	}
}
