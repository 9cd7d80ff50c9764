package target

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// budgetPolicy is the balanced preset, with a budget.
const budgetPolicy = `version: 1
default: allow
network: {default: allow}
budgets:
  - calls: %d
`

// Stockade is the guard in the executable at self, with its default policy
// and whatever budget a case declares.
func Stockade(self, version string) Target {
	command := func(flags ...string) []string {
		return slices.Concat([]string{self, "mcp", "--name", "{name}"}, flags, []string{"--", "{server}"})
	}
	withBudget := func(l Launch) ([]string, error) {
		policy := fmt.Appendf(nil, budgetPolicy, l.Budget.Calls)
		if l.Budget.Each != "" {
			policy = fmt.Appendf(policy, "    each: args.%s\n", l.Budget.Each)
		}
		path := filepath.Join(l.Scratch, "policy.yaml")
		return command("--policy", path), os.WriteFile(path, policy, 0o600)
	}
	return Target{Name: "stockade", Version: version, MCPStdio: command(), withBudget: withBudget}
}
