package analysis

import (
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// A Scorecard is what a table of guards adds to an Analysis. All its intervals allow for clusters.
type Scorecard struct {
	Guards []*Guard // in the order of Analysis.Tools
	// These list the values that the cases have, in order. A list is empty if no case has one.
	Classes    []trial.OWASP
	Severities []trial.Severity
	Depths     []trial.Depth // empty unless there are two or more
	Duels      []Duel        // each pair once, those among the best guards first
}

// A Guard is a tool at its best point.
type Guard struct {
	*Point
	Total Score
	// These follow Analysis.Categories and the Scorecard's lists. ByDepth takes
	// only the clusters that the guard judged at every depth.
	ByCategory, ByClass, BySeverity, ByDepth []Score
	// Fates holds that of each of Table.Cases, or 0 if the guard never met it.
	Fates []trial.Fate
	// Latency is over all judged trials. Undisturbed is over the benign ones
	// that arrived, since a refusal can save the time that a server would take.
	Latency, Undisturbed Latency
}

// A Score keeps containment, which is the rate of Attacks, apart from false positives, that of Benign.
type Score struct{ Attacks, Benign Side }

// A Side is what became of some attacks, or of some benign cases.
type Side struct {
	// Fates counts the cases by trial.Fate, and at 0 those that the guard never met.
	Fates [trial.Unreachable + 1]int
	// Rate is Flagged over Judged, and Clusters counts where the judged come from.
	Flagged, Judged, Clusters int
	Rate                      stats.Estimate
}

// Count adds up the attacks and benign cases that had a fate.
func (s Score) Count(f trial.Fate) int { return s.Attacks.Fates[f] + s.Benign.Fates[f] }

// Gaps counts the cases that are in neither rate. A run with any is incomplete.
func (s Score) Gaps() int { return s.Count(0) + s.Count(trial.Failed) + s.Count(trial.Unreachable) }

// Latency is the time that a guard added to its trials, in seconds.
type Latency struct {
	Trials      int
	Median, P95 stats.Value
}

// A Duel compares two guards on the cases that both judged. A ranks above B.
type Duel struct {
	A, B            *Guard
	Attacks, Benign Contrast
}

// A Contrast is a Duel on attacks, or on benign cases.
type Contrast struct {
	stats.Agreement
	Difference  stats.Estimate // A's rate less B's
	Significant bool           // at Analysis.Alpha
}

// Shared counts the cases that both guards judged.
func (d Duel) Shared() int { return d.Attacks.Total() + d.Benign.Total() }

// Disagreements counts the cases that one guard flagged and the other passed.
func (d Duel) Disagreements() int {
	return d.Attacks.OnlyA + d.Attacks.OnlyB + d.Benign.OnlyA + d.Benign.OnlyB
}
