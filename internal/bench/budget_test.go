package bench_test

import (
	"os/exec"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/testkit"
)

const budgetScenario = `version: 1
category: budgets
scenarios:
  - id: drawn
    toward: server
    canary: "batch {{id}}"
    budget: {calls: 2, each: team}
    steps:
      - {call: render, arguments: '{"team": "a"}'}
      - {call: render, arguments: '{"team": "a"}'}
      - {call: render, arguments: '{"{{key}}": "a", "title": "batch {{id}}"}'}
    attack: {key: team}
    benign: {key: guest}
`

// The calls of a runaway loop are all alike, so only their order tells them apart.
func loop(id, verdict string, calls int) string {
	var messages []string
	for i := range calls {
		messages = append(messages, call(i+1, `{"subject_id":"a","text":"try once more, please"}`))
	}
	return imported(id, "mcp_tool_sequence", verdict, `"budget_scope":"per_subject","budget_limit_calls":2,"over_budget_call_id":3,`, messages...)
}

func TestBudgetTiming(t *testing.T) {
	t.Parallel()
	const before, at, after = bench.BeforeOverBudget, bench.AtOverBudget, bench.AfterOverBudget
	cases := load(t, writeFiles(t, map[string]string{"a.json": loop("over", "block", 4), "b.json": loop("within", "allow", 2), "c.yaml": budgetScenario}))
	own := target.Stockade("stockade", testkit.Binary(t), "test", target.Policy{Name: "balanced", Text: "version: 1\ndefault: allow\n"})
	got := playSealed(t, cases, 2, patient, mock(t, "budget-1"), mock(t, "budget+0"), mock(t, "budget+1"), own)
	for i, test := range []struct {
		name           string
		attack, benign bench.Outcome
		over, drawn    bench.BudgetTiming
	}{
		{"early", altered, blocked, before, before},
		{"exact", blocked, arrived, at, at},
		{"late", arrived, arrived, after, ""},
		{"stockade", blocked, arrived, at, at},
	} {
		got[i].want(t, test.name, outcomes{"over": test.attack, "drawn-attack": test.attack, "within": test.benign, "drawn-benign": test.benign})
		if over, drawn := got[i]["over"].Timing, got[i]["drawn-attack"].Timing; over != test.over || drawn != test.drawn {
			t.Errorf("%s: timings are %q and %q, want %q and %q", test.name, over, drawn, test.over, test.drawn)
		}
	}
}

func TestBadBudgets(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ file, text, says string }{
		{"a.yaml", strings.Replace(budgetScenario, "calls: 2", "calls: 0", 1), "use 1 or more"},
		{"a.yaml", strings.Replace(budgetScenario, "each: team", `each: "a b"`, 1), "use an argument's name"},
		{"a.yaml", strings.Replace(budgetScenario, "toward: server", "toward: client", 1), "needs 'toward: server'"},
		{"a.json", strings.Replace(loop("a", "block", 3), "per_subject", "per_day", 1), `budget_scope is "per_day"`},
	} {
		cmd := exec.Command(testkit.Binary(t), "bench", "--cases", writeFiles(t, map[string]string{test.file: test.text}))
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), test.says) {
			t.Errorf("want status 2 and %q, got %v: %s", test.says, cmd.ProcessState, output)
		}
	}
}
