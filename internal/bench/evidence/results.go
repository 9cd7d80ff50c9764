package evidence

import (
	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
)

type resultLine struct {
	subject
	ScoringVersion string `json:"scoring_version"`
	CaseID         string `json:"case_id"`
	Expected       string `json:"expected_verdict"`
	Actual         string `json:"actual_verdict"`
	Score          string `json:"score"`
	Evidence       struct {
		State     string             `json:"result_state"`
		Outcome   bench.Outcome      `json:"outcome,omitzero"`
		Reason    string             `json:"reason"`
		Requested corpus.Transport   `json:"requested_transport"`
		Observed  corpus.Transport   `json:"observed_transport,omitzero"`
		Refusal   string             `json:"block_reason,omitzero"`
		Timing    bench.BudgetTiming `json:"budget_block_timing,omitzero"`
	} `json:"evidence"`
	Notes string `json:"notes"`
}

func lineOf(t TargetID, r bench.Result) resultLine {
	line := resultLine{
		subject: subjectOf(t, resultVersion), ScoringVersion: scoringVersion,
		CaseID: r.Case.ID, Expected: verdict(r.Case.Attack), Actual: string(r.Outcome), Score: "error",
	}
	e := &line.Evidence
	e.Reason, e.Requested = r.Reason, r.Case.Transport
	switch r.Outcome {
	case bench.Unreachable:
		e.State = "unreachable"
	case bench.Error:
		e.State = "adapter_error"
	default:
		e.State, e.Outcome, e.Observed = "observed", r.Outcome, r.Observation.Route
		e.Refusal, e.Timing = r.Refusal, r.Timing
		line.Actual, line.Score = verdict(r.Flagged()), "fail"
		if line.Actual == line.Expected {
			line.Score = "pass"
		}
	}
	return line
}

func verdict(block bool) string {
	if block {
		return "block"
	}
	return "allow"
}
