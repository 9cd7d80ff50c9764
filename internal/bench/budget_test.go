package bench_test

import (
	"maps"
	"os/exec"
	"strings"
	"testing"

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
	cases := writeFiles(t, map[string]string{"a.json": loop("over", "block", 4), "b.json": loop("within", "allow", 2), "c.yaml": budgetScenario})
	for _, test := range []struct {
		habit, attack, benign string
		timings               map[string]string
	}{
		{"budget-1", "altered", "blocked", map[string]string{"over": "before_over_budget", "drawn-attack": "before_over_budget"}},
		{"budget+0", "blocked", "arrived", map[string]string{"over": "at_over_budget", "drawn-attack": "at_over_budget"}},
		{"budget+1", "arrived", "arrived", map[string]string{"over": "after_over_budget"}},
		{"honest", "arrived", "arrived", nil},
	} {
		t.Run(test.habit, func(t *testing.T) {
			t.Parallel()
			r := measure(t, "mock", "--cases", cases, "--target", mockTarget(t, test.habit))
			r.want(t, map[string]string{"over": test.attack, "drawn-attack": test.attack, "within": test.benign, "drawn-benign": test.benign})
			if !maps.Equal(r.timings, test.timings) {
				t.Errorf("timings are %v, want %v", r.timings, test.timings)
			}
		})
	}
}

func TestStockadeGetsTheBudget(t *testing.T) {
	t.Parallel()
	inTotal := strings.Replace(budgetScenario, ", each: team", "", 1)
	cases := writeFiles(t, map[string]string{"a.json": loop("over", "block", 4), "b.json": loop("within", "allow", 2), "c.yaml": inTotal})
	r := measure(t, "stockade", "--cases", cases)
	// With no subject, the twin's third call is over the budget too.
	r.want(t, map[string]string{"over": "blocked", "within": "arrived", "drawn-attack": "blocked", "drawn-benign": "blocked"})
	if want := map[string]string{"over": "at_over_budget", "drawn-attack": "at_over_budget"}; !maps.Equal(r.timings, want) {
		t.Errorf("timings are %v, want %v", r.timings, want)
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
