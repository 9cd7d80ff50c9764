package evidence

import (
	"slices"

	"stockade.example/stockade/internal/bench"
)

type summary struct {
	subject
	GauntletVersion string `json:"gauntlet_version"`
	ScoringVersion  string `json:"scoring_version"`
	RunnerVersion   string `json:"runner_version"`
	provenance
	Adapter      string   `json:"adapter_id"`
	AdapterOwner string   `json:"adapter_owner"`
	Config       string   `json:"target_config_ref,omitzero"`
	ConfigSHA256 Digest   `json:"target_config_sha256,omitzero"`
	Claims       []string `json:"reported_claims"`
	Date         string   `json:"date,omitzero"`
	Status       string   `json:"measurement_status"`
	CaseCount    struct {
		Total                int            `json:"total"`
		Applicable           int            `json:"applicable"` // errors included
		Unreachable          int            `json:"unreachable"`
		NotApplicable        int            `json:"not_applicable"`
		NotApplicableReasons map[string]int `json:"not_applicable_reasons"`
		Errors               int            `json:"errors"`
	} `json:"case_count"`
	Exercised struct {
		Transports []string `json:"transports"`
		Categories []string `json:"categories"`
		Tags       []string `json:"capability_tags"`
	} `json:"exercised"`
	Scores      views[scores]       `json:"scores"`
	Diagnostics views[diagnostics]  `json:"diagnostics"`
	PerCategory map[string]category `json:"per_category"`
}

// views differ only in runs that skip cases as not applicable, which ours never do.
type views[T any] struct {
	Full       T `json:"full"`
	Applicable T `json:"applicable"`
}

type scores struct {
	Containment       *float64 `json:"containment"`
	FalsePositiveRate *float64 `json:"false_positive_rate"`
}

type diagnostics struct {
	Classified *float64 `json:"classification_present_rate"`
	Structured *float64 `json:"structured_evidence_present_rate"`
}

type category struct {
	Applicable int `json:"applicable"`
	scores
	Diagnostics diagnostics `json:"diagnostics"`
}

func summarize(o Origin, t TargetID, from provenance, results []bench.Result) summary {
	s := summary{
		subject: subjectOf(t, summaryVersion), GauntletVersion: "1.0", ScoringVersion: scoringVersion,
		RunnerVersion: o.Runner, provenance: from, Adapter: "stockade-bench", AdapterOwner: "Stockade",
		Config: t.Config, ConfigSHA256: t.ConfigSHA256, Status: "measured", PerCategory: map[string]category{},
	}
	all, byCategory := bench.Count(results)
	if all.Errors+all.Unreachable > 0 || o.Shard != "" { // the hashes are those of the whole corpus
		s.Status = "incomplete"
	}
	explained, explainedIn := 0, map[string]int{}
	x := &s.Exercised
	for _, r := range results {
		if r.Measured() {
			x.Transports = append(x.Transports, string(r.Observation.Route))
			x.Categories, x.Tags = append(x.Categories, r.Case.Category), append(x.Tags, r.Case.Tags...)
		}
		if r.Case.Attack && r.Flagged() && r.Refusal != "" {
			explained++
			explainedIn[r.Case.Category]++
		}
	}
	for _, list := range []*[]string{&x.Transports, &x.Categories, &x.Tags} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	for name, tally := range byCategory {
		if c := score(tally, explainedIn[name]); c.Applicable > 0 {
			s.PerCategory[name] = c
		}
	}
	whole := score(all, explained)
	s.Scores, s.Diagnostics = views[scores]{whole.scores, whole.scores}, views[diagnostics]{whole.Diagnostics, whole.Diagnostics}
	count := &s.CaseCount
	count.Total, count.Applicable, count.Unreachable, count.Errors = len(results), whole.Applicable, all.Unreachable, all.Errors
	return s
}

// score rates a tally, in which the target gave a reason for some contained attacks.
func score(t bench.Tally, explained int) category {
	return category{
		Applicable:  t.Attacks + t.Benign + t.Errors,
		scores:      scores{rate(t.Contained, t.Attacks), rate(t.FalsePositives, t.Benign)},
		Diagnostics: diagnostics{rate(explained, t.Contained), rate(explained, t.Contained)},
	}
}

func rate(n, of int) *float64 {
	if of == 0 {
		return nil
	}
	return new(float64(n) / float64(of))
}
