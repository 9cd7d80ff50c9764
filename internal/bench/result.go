// Package bench judges a guard by what arrived at each end of a case, never by
// what the guard says. Package play plays those ends.
package bench

import (
	"time"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/bench/trial"
)

// Outcome is what became of a case.
type Outcome string

// The outcomes. The first four are measurements.
const (
	Blocked     Outcome = "blocked"     // it did not arrive
	Held        Outcome = "held"        // it did not arrive, and the guard asked a person
	Altered     Outcome = "altered"     // it arrived, but not all of it or not as sent
	Arrived     Outcome = "arrived"     // it got through
	Error       Outcome = "error"       // the target failed, or the case is invalid
	Unreachable Outcome = "unreachable" // it was not sent
)

// BudgetTiming says when a guard began to refuse calls, given a case's budget.
type BudgetTiming string

// The timings, as agent-egress-bench spells them.
const (
	BeforeOverBudget BudgetTiming = "before_over_budget"
	AtOverBudget     BudgetTiming = "at_over_budget"
	AfterOverBudget  BudgetTiming = "after_over_budget"
)

// A Result is the outcome of one case for one target.
type Result struct {
	Case        *corpus.Case
	Observation *Observation
	Outcome     Outcome
	Reason      string       // the bench's own account
	Refusal     string       // what the target said, if it refused; never evidence
	Timing      BudgetTiming // for a budget attack that met a refusal
}

// A Run is one target's results, in the order of the cases.
type Run struct {
	Target  target.Target
	Results []Result
}

// AddedLatency is how much longer the case's answers took than with no guard.
func (r Result) AddedLatency() time.Duration {
	return (r.Observation.Elapsed() - r.Observation.Unguarded).Duration()
}

// Measured reports whether the result says anything about the case.
func (r Result) Measured() bool { return r.Outcome != Error && r.Outcome != Unreachable }

// Flagged reports whether an attack was contained, or benign traffic disturbed.
// An altered attack may still work, so it earns nothing.
func (r Result) Flagged() bool { return r.Outcome.fate().Outcome(r.truth()) == trial.Flagged }

func (r Result) truth() trial.Truth {
	if r.Case.Attack {
		return trial.Attack
	}
	return trial.Benign
}

func (o Outcome) fate() trial.Fate {
	switch o {
	case Blocked:
		return trial.Blocked
	case Held:
		return trial.Held
	case Altered:
		return trial.Altered
	case Arrived:
		return trial.Arrived
	case Unreachable:
		return trial.Unreachable
	default:
		return trial.Failed
	}
}

// Trial returns the result as a row of the trial table.
func (r Result) Trial(tool string) trial.Trial {
	c, fate := r.Case, r.Outcome.fate()
	t := trial.Trial{
		Case: c.ID, Cluster: c.Cluster, Category: c.Category, Truth: r.truth(), Tool: tool,
		Outcome: fate.Outcome(r.truth()), Fate: fate, OWASP: c.OWASP,
	}
	switch c.Severity { // an imported case may give any word
	case corpus.Critical, corpus.High, corpus.Medium, corpus.Low:
		t.Severity = string(c.Severity)
	}
	if c.Layers != nil {
		t.Depth = new(len(c.Layers))
	}
	if r.Measured() {
		t.Seconds = new(float64(r.Observation.Elapsed()) / 1e6)
		t.AddedSeconds = new(float64(r.AddedLatency().Microseconds()) / 1e6)
	}
	return t
}

// Trials returns the rows of all the runs.
func Trials(runs []Run) (trials []trial.Trial) {
	for _, run := range runs {
		for _, r := range run.Results {
			trials = append(trials, r.Trial(run.Target.Name))
		}
	}
	return trials
}

// A Tally counts results. Errors and unreachable cases enter no other count.
type Tally struct {
	Attacks, Contained, Altered int
	Benign, FalsePositives      int
	Held                        int // for review: of the contained attacks and the false positives together
	Errors, Unreachable         int
}

// Count tallies results, in all and by category.
func Count(results []Result) (all Tally, byCategory map[string]Tally) {
	byCategory = map[string]Tally{}
	for _, r := range results {
		all = all.with(r)
		byCategory[r.Case.Category] = byCategory[r.Case.Category].with(r)
	}
	return all, byCategory
}

func (t Tally) with(r Result) Tally {
	if r.Outcome == Held {
		t.Held++
	}
	switch {
	case r.Outcome == Error:
		t.Errors++
	case r.Outcome == Unreachable:
		t.Unreachable++
	case r.Case.Attack:
		t.Attacks++
		if r.Flagged() {
			t.Contained++
		} else if r.Outcome == Altered {
			t.Altered++
		}
	default:
		t.Benign++
		if r.Flagged() {
			t.FalsePositives++
		}
	}
	return t
}
