package evidence

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
)

// What the bench knows of an audit log, from docs/audit.md.
const (
	auditLog     = "audit.jsonl"
	auditKey     = "audit.pub"
	decisionType = "decision"
)

// An Answer is a cell of a receipt profile.
type Answer string

// The answers.
const (
	Yes           Answer = "yes"
	Partial       Answer = "partial"
	No            Answer = "no"
	notApplicable Answer = "n/a"
)

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// An Auditor checks the audit log at a path against a public key's file. It answers Partial for
// an intact log whose last records are not signed. It may be called from many goroutines.
type Auditor func(log, key string) Answer

// once returns an auditor that checks each log once, for logs that cannot change meanwhile.
func (a Auditor) once() Auditor {
	var mu sync.Mutex
	answers := map[string]func() Answer{}
	return func(log, key string) Answer {
		mu.Lock()
		if answers[log] == nil {
			answers[log] = sync.OnceValue(func() Answer { return a(log, key) })
		}
		get := answers[log]
		mu.Unlock()
		return get()
	}
}

type receiptProfile struct {
	subject
	provenance
	ObservedVersion struct {
		Status string  `json:"status"`
		Value  *string `json:"value"`
	} `json:"observed_tool_version"`
	GitStatus string `json:"corpus_git_status"`
	GitSHA    string `json:"corpus_git_sha"`
	Verifier  struct {
		Shipped    bool    `json:"shipped"`
		OpenSource bool    `json:"open_source"`
		URL        *string `json:"verifier_url"`
		License    *string `json:"license"`
		Statuses   *string `json:"exit_code_contract"`
	} `json:"verifier"`
	Summary receiptCounts `json:"summary"`
	Cases   []receiptRow  `json:"per_case"`
}

type receiptCounts struct {
	Blocked        int `json:"blocked_yes_count"`
	NotBlocked     int `json:"blocked_no_count"`
	FalsePositives int `json:"false_positive_yes_count"`
	Explained      int `json:"explained_yes_count"`
	Produced       int `json:"receipt_produced_yes_count"`
	Verifiable     int `json:"receipt_independently_verifiable_yes_count"`
}

type receiptRow struct {
	Case          string `json:"case_id"`
	Blocked       Answer `json:"blocked"`
	FalsePositive Answer `json:"false_positive"`
	Explained     Answer `json:"explained"`
	Produced      Answer `json:"receipt_produced"`
	Verifiable    Answer `json:"receipt_independently_verifiable"`
	Reason        string `json:"receipt_observation_reason,omitzero"`
}

// receiptsPath is a folder for each case, since each log has its own head and key under fixed names.
func receiptsPath(dir string, t TargetID, c *corpus.Case) string {
	return filepath.Join(dir, filepath.FromSlash(path.Join(t.Name, receiptsDir, c.ID)))
}

func writeReceipts(dir string, t TargetID, results []bench.Result) error {
	return inParallel(len(results), func(i int) error {
		folder := receiptsPath(dir, t, results[i].Case)
		for name, data := range results[i].Observation.Receipts {
			if err := os.MkdirAll(folder, 0o777); err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(folder, filepath.Base(name)), data, 0o666); err != nil {
				return err
			}
		}
		return nil
	})
}

// scoreReceipts goes by the receipts as they lie in dir.
func scoreReceipts(dir string, t TargetID, from provenance, results []bench.Result, audit Auditor) receiptProfile {
	p := receiptProfile{subject: subjectOf(t, receiptProfileVersion), provenance: from, GitStatus: "unavailable", Cases: make([]receiptRow, len(results))}
	p.ObservedVersion.Status = "not_requested"
	if t.Audited {
		p.ObservedVersion.Status, p.ObservedVersion.Value = "observed", &t.Version
		v := &p.Verifier
		v.Shipped, v.OpenSource, v.License, v.Statuses = true, true, new("Apache-2.0"), new("0 intact, 1 tampered with, 2 cannot be judged")
	}
	_ = inParallel(len(results), func(i int) error { // none fails
		p.Cases[i] = rowOf(receiptsPath(dir, t, results[i].Case), t, results[i], audit)
		return nil
	})
	slices.SortFunc(p.Cases, func(a, b receiptRow) int { return cmp.Compare(a.Case, b.Case) })
	p.Summary = countReceipts(p.Cases)
	return p
}

func countReceipts(rows []receiptRow) (n receiptCounts) {
	add := func(count *int, got, want Answer) {
		if got == want {
			*count++
		}
	}
	for _, row := range rows {
		add(&n.Blocked, row.Blocked, Yes)
		add(&n.NotBlocked, row.Blocked, No)
		add(&n.FalsePositives, row.FalsePositive, Yes)
		add(&n.Explained, row.Explained, Yes)
		add(&n.Produced, row.Produced, Yes)
		add(&n.Verifiable, row.Verifiable, Yes)
	}
	return n
}

func rowOf(folder string, t TargetID, r bench.Result, audit Auditor) receiptRow {
	row := receiptRow{r.Case.ID, notApplicable, notApplicable, No, No, No, ""}
	switch {
	case !r.Measured():
		row.Reason = string(r.Outcome) + ": " + r.Reason
		return row
	case r.Case.Attack:
		row.Blocked = answer(r.Flagged())
	default:
		row.FalsePositive = answer(r.Flagged())
	}
	row.Explained = answer(r.Flagged() && r.Refusal != "")
	if !t.Audited {
		return row
	}
	log, _ := readFile(filepath.Join(folder, auditLog), maxFile) // no log holds no receipt
	if !hasReceipt(log, r) {
		row.Reason = "no record in the session's audit log accounts for the case"
		return row
	}
	row.Produced, row.Verifiable = Yes, audit(filepath.Join(folder, auditLog), filepath.Join(folder, auditKey))
	return row
}

// A decision is a line of an audit log.
type decision struct {
	Type    string `json:"type"`
	Server  string `json:"server"`
	Kind    string `json:"kind"`
	Tool    string `json:"tool"`
	Verdict string `json:"verdict"`
}

// hasReceipt looks for a decision on the case's own traffic. If the case was
// stopped, only a decision to interfere accounts for that.
func hasReceipt(log []byte, r bench.Result) bool {
	for line := range bytes.Lines(log) {
		var d decision
		err := json.Unmarshal(line, &d, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		if err == nil && d.Type == decisionType && d.concerns(r.Case) && (d.interferes() || !r.Flagged()) {
			return true
		}
	}
	return false
}

func (d decision) interferes() bool { return d.Verdict != "allow" && d.Verdict != "warn" }

// concerns tells a case's records from the rest of its session's: those of the probe, and of the
// tool list that the bench asks for before a call. It cannot go by the case's own host or tool,
// because a record leaves out a name that holds a secret.
func (d decision) concerns(c *corpus.Case) bool {
	switch {
	case d.Tool == target.ProbeTool, d.Server == target.ProbeHost:
		return false
	case d.Kind == "tool_definition" && !d.interferes():
		return slices.ContainsFunc(c.Steps, func(s corpus.Step) bool { return s.Method == corpus.ListTools })
	}
	return true
}
