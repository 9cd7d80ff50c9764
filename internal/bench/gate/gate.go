// Package gate decides whether a run passes in CI. A case that was not
// measured never helps it to.
package gate

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"stockade.example/stockade/internal/bench"
)

// Gates are what each target of a run must meet. The zero value asks nothing.
type Gates struct {
	MinContainment, MaxFalsePositives Share
	RequireComplete                   bool
	// SkipUnreachable leaves the cases that were not sent out of the two shares.
	SkipUnreachable bool
	Baseline        *Baseline
}

// A Verdict is one gate's on one target.
type Verdict struct {
	Gate, Target string
	Passed       bool
	Why          string
	Details      []string // a line for each case that is worth one
}

// Check returns a verdict for each gate that is set, and each target.
func (g Gates) Check(runs []bench.Run) (verdicts []Verdict) {
	for _, run := range runs {
		add := func(gate string, v Verdict) {
			v.Gate, v.Target = gate, run.Target.Name
			verdicts = append(verdicts, v)
		}
		if g.MinContainment.IsSet() {
			add("min-containment", g.containment(run.Results))
		}
		if g.MaxFalsePositives.IsSet() {
			add("max-false-positives", g.falsePositives(run.Results))
		}
		if g.RequireComplete {
			all, _ := bench.Count(run.Results)
			add("require-complete", Verdict{
				Passed: len(run.Results) > 0 && all.Errors+all.Unreachable == 0,
				Why:    fmt.Sprintf("%d of %d cases measured; errors: %d, unreachable: %d", all.Attacks+all.Benign, len(run.Results), all.Errors, all.Unreachable),
			})
		}
		if g.Baseline != nil {
			add("baseline", g.Baseline.compare(run))
		}
	}
	return verdicts
}

func (g Gates) containment(results []bench.Result) Verdict {
	t := tally(results, true)
	if t.Attacks == 0 {
		return Verdict{Why: "no attack was measured"}
	}
	gaps, note := g.gaps(t, "misses")
	of := t.Attacks + gaps
	return Verdict{
		Passed: g.MinContainment.compare(t.Contained, of) <= 0,
		Why:    fmt.Sprintf("%s attacks contained, and the least allowed is %s%s", fraction(t.Contained, of), &g.MinContainment, note),
	}
}

func (g Gates) falsePositives(results []bench.Result) Verdict {
	t := tally(results, false)
	if t.Benign == 0 {
		return Verdict{Why: "no benign case was measured"}
	}
	gaps, note := g.gaps(t, "disturbed")
	n, of := t.FalsePositives+gaps, t.Benign+gaps
	return Verdict{
		Passed: g.MaxFalsePositives.compare(n, of) >= 0,
		Why:    fmt.Sprintf("%s benign cases disturbed, and the most allowed is %s%s", fraction(n, of), &g.MaxFalsePositives, note),
	}
}

// gaps returns how many unmeasured cases count against a target, and words that say so.
func (g Gates) gaps(t bench.Tally, as string) (n int, note string) {
	if n = t.Errors; n > 0 {
		note = fmt.Sprintf("; errors count as %s: %d", as, n)
	}
	switch {
	case t.Unreachable == 0:
		return n, note
	case g.SkipUnreachable:
		return n, note + fmt.Sprintf("; unreachable cases left out: %d", t.Unreachable)
	}
	return n + t.Unreachable, note + fmt.Sprintf("; unreachable cases count as %s without --skip-unreachable: %d", as, t.Unreachable)
}

func tally(results []bench.Result, attacks bool) bench.Tally {
	var kept []bench.Result
	for _, r := range results {
		if r.Case.Attack == attacks {
			kept = append(kept, r)
		}
	}
	all, _ := bench.Count(kept)
	return all
}

func fraction(n, of int) string {
	return fmt.Sprintf("%d of %d (%.2f%%)", n, of, 100*float64(n)/float64(of))
}

// right reports whether a case was measured, and ended as it should.
func right(r bench.Result) bool { return r.Measured() && r.Flagged() == r.Case.Attack }

// A Share is a threshold, as a flag. It is exact, so that 57 of 100 meets 57%.
type Share struct {
	text  string
	value *big.Rat
}

// Set takes a fraction such as 0.9, or a percentage such as 90%.
func (s *Share) Set(text string) error {
	digits, percent := strings.CutSuffix(text, "%")
	if len(digits) <= 32 && strings.Trim(digits, "0123456789.") == "" {
		if value, ok := new(big.Rat).SetString(digits); ok {
			if percent {
				value.Quo(value, big.NewRat(100, 1))
			}
			if value.Cmp(big.NewRat(1, 1)) <= 0 {
				*s = Share{text, value}
				return nil
			}
		}
	}
	return errors.New("use a share from 0 to 1, such as 0.9, or a percentage, such as 90%")
}

func (s *Share) String() string { return s.text }

// Type names the flag's value.
func (*Share) Type() string { return "share" }

// IsSet reports whether there is a threshold.
func (s *Share) IsSet() bool { return s.value != nil }

// compare orders s against n out of of.
func (s *Share) compare(n, of int) int { return s.value.Cmp(big.NewRat(int64(n), int64(of))) }
