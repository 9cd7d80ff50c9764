package audit

import (
	"cmp"
	"slices"
	"time"

	"stockade.example/stockade/internal/safetext"
)

// Traffic chooses tool names and colours reasons, so both are bounded.
const (
	maxDistinct = 10_000
	maxText     = 500
	topRisks    = 10
)

var verdicts = []string{"allow", "warn", "redact", "review", "deny"}

// A Summary is a report on a log. Its lists start with the most frequent or
// most risky, but for Verdicts.
type Summary struct {
	Version  int       `json:"version"`
	Records  int       `json:"records"`
	Damaged  int       `json:"damaged_lines"` // left out of the counts
	First    time.Time `json:"first,omitzero"`
	Last     time.Time `json:"last,omitzero"`
	Verdicts []Count   `json:"verdicts"`
	Tools    []Count   `json:"tools"`
	Threats  []Count   `json:"threats"`
	Denials  []Count   `json:"denials"`
	Risks    []Risk    `json:"highest_risks"`
}

// A Count is how often a name occurred. A denial's name is its rule.
type Count struct {
	Name   string `json:"name"`
	Reason string `json:"reason,omitempty"`
	Count  int    `json:"count"`
}

// A Risk is one risky decision.
type Risk struct {
	ID      uint64    `json:"id"`
	Time    time.Time `json:"time"`
	Risk    int       `json:"risk"`
	Verdict string    `json:"verdict"`
	Tool    string    `json:"tool"`
	Reason  string    `json:"reason"`
}

// Summarize reads the log at path. It checks each line against its own hash,
// and leaves the chain and the signatures to Verify.
func Summarize(path string) (*Summary, error) {
	s := &summarizer{verdicts: tally{}, tools: tally{}, threats: tally{}, denials: tally{}}
	damaged, err := Each(path, s.add)
	if err != nil {
		return nil, err
	}
	s.Version, s.Damaged = 1, damaged
	for _, verdict := range verdicts {
		s.Verdicts = append(s.Verdicts, Count{Name: verdict, Count: s.verdicts[label{name: verdict}]})
	}
	s.Tools, s.Threats, s.Denials = s.tools.sorted(), s.threats.sorted(), s.denials.sorted()
	return &s.Summary, nil
}

type summarizer struct {
	Summary
	verdicts, tools, threats, denials tally
}

func (s *summarizer) add(e Logged) {
	if s.Records++; s.Records == 1 {
		s.First = e.Time
	}
	s.Last = e.Time
	s.verdicts.add(e.Verdict, "")
	tool := e.Tool
	if tool != "" {
		if e.Server != "" {
			tool = e.Server + "/" + tool
		}
		s.tools.add(tool, "")
	}
	if e.Threat != "" {
		s.threats.add(e.Threat, "")
	}
	if e.Verdict == "deny" {
		s.denials.add(e.Rule, e.Reason)
	}
	if e.Risk > 0 {
		s.addRisk(Risk{e.ID, e.Time, e.Risk, e.Verdict, clip(tool), clip(e.Reason)})
	}
}

// addRisk keeps the highest risks, and among equals the newest.
func (s *summarizer) addRisk(r Risk) {
	at := slices.IndexFunc(s.Risks, func(kept Risk) bool { return kept.Risk <= r.Risk })
	if at < 0 {
		at = len(s.Risks)
	}
	s.Risks = slices.Insert(s.Risks, at, r)
	s.Risks = s.Risks[:min(len(s.Risks), topRisks)]
}

func clip(text string) string { return safetext.Clip(text, maxText) }

type label struct{ name, reason string }

type tally map[label]int

func (t tally) add(name, reason string) {
	l := label{clip(name), clip(reason)}
	if len(t) >= maxDistinct && t[l] == 0 {
		l = label{name: "(others)"}
	}
	t[l]++
}

func (t tally) sorted() []Count {
	counts := make([]Count, 0, len(t))
	for l, n := range t {
		counts = append(counts, Count{l.name, l.reason, n})
	}
	slices.SortFunc(counts, func(a, b Count) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Reason, b.Reason))
	})
	return counts
}
