package guard

import (
	"fmt"
	"slices"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/strictjson"
)

// Verdict is what happens to an Event. A greater Verdict is a stricter one.
type Verdict int

// The verdicts.
const (
	Allow  Verdict = iota // passes unchanged
	Warn                  // passes unchanged, and is recorded
	Redact                // passes with the offending span replaced
	Review                // waits for a person
	Deny                  // is refused
)

var verdictNames = []string{"allow", "warn", "redact", "review", "deny"}

func (v Verdict) String() string { return verdictNames[v] }

// Refuses reports whether the event must not go on.
func (v Verdict) Refuses() bool { return v >= Review }

// MarshalText writes the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// ParseVerdict reads a verdict's name.
func ParseVerdict(name string) (Verdict, error) {
	i := slices.Index(verdictNames, name)
	if i < 0 {
		return Deny, fmt.Errorf("%q is not a verdict; choose from %v", name, verdictNames)
	}
	return Verdict(i), nil
}

// A Finding is something that an inspector found, and where.
type Finding struct {
	Class inspect.Class `json:"class"`
	Rule  string        `json:"rule"`
	Path  string        `json:"path"`
	Score float64       `json:"score"`

	// verdict is what the finding calls for, unless it is exempt.
	verdict Verdict
	exempt  bool
}

// A Decision is the guard's answer to an Event. None of its text holds a secret.
type Decision struct {
	// ID is the decision's in the audit log, or 0 if it is not there.
	ID      uint64  `json:"-"`
	Verdict Verdict `json:"verdict"`
	Rule    string  `json:"rule"`
	Reason  string  `json:"reason"`
	// Fix is the narrowest change that would let a refused event through.
	Fix      string        `json:"fix,omitempty"`
	Risk     policy.Impact `json:"risk"`
	Threat   Threat        `json:"threat"`
	Findings []Finding     `json:"findings"`
	// Manifest is what the tool of a call or definition can do.
	Manifest *policy.Manifest `json:"manifest,omitempty"`
	// Redacted is what must pass in place of the event's Content, if the verdict is Redact.
	Redacted strictjson.Value `json:"redacted,omitzero"`
	// Verbatim means that the reply to this request is a model's, which is never changed and need not be judged.
	Verbatim bool `json:"-"`
	// ReviewID names the request that a person can answer, if the verdict is Review and one was filed.
	ReviewID string `json:"review_id,omitempty"`
	// Question is that request, for a relay that can ask it.
	Question *session.Question `json:"-"`
	// Cause is what the guard must be handed back with the result of a call.
	Cause *Cause `json:"-"`

	secrets secrecy
	// followed holds the values, by followedKey, that carry something from an earlier result. No scan would find it.
	followed map[string]bool
	// grounds are all the reasons for review, though one is enough for the verdict.
	grounds []session.Ground
	// places are where an outward call goes.
	places []place

	// The rest is for the record alone.
	observed Verdict // before it was waived
	claims   policy.Claims
	hosts    []address.Host
	files    []namedFile
	reached  []reach
}

// secrecy is what inspection learned about secrets in an event, whatever the verdict.
type secrecy int

const (
	noSecrets secrecy = iota
	wholeSecrets
	splitSecrets // which no scan of one value would find
)

// Explain words a refusal for the agent, and for the person who reads over its shoulder.
func (d Decision) Explain() string {
	text := fmt.Sprintf("Stockade refused this (rule %s): %s.", d.Rule, d.Reason)
	if d.Verdict == Review {
		text = fmt.Sprintf("Stockade has not run this, because it needs review (rule %s): %s.", d.Rule, d.Reason)
	}
	if d.ReviewID != "" {
		// How to approve it is not for the agent to know.
		return text + fmt.Sprintf("\nIt waits for the user as request %s. Tell them so. Once they have approved it, make exactly the same call again.", d.ReviewID)
	}
	if d.Fix != "" {
		text += "\nFix: " + d.Fix
	}
	if d.ID != 0 {
		text += fmt.Sprintf("\nThe user can look into it with: stockade audit explain %d", d.ID)
	}
	return text
}

// Summary words a decision in a line, for the person who reads diagnostics.
func (d Decision) Summary() string {
	text := fmt.Sprintf("%s: %s: %s", d.Verdict, d.Rule, d.Reason)
	if d.ID != 0 {
		text += fmt.Sprintf(" (decision %d)", d.ID)
	}
	return text
}

// raise takes a verdict and its grounds if they are stricter than those so far.
func (d *Decision) raise(verdict Verdict, rule, reason, fix string) {
	if verdict == Review && !d.needsReviewFor(rule) {
		d.grounds = append(d.grounds, session.Ground{Rule: rule, Reason: reason})
	}
	if verdict > d.Verdict || d.Rule == "" {
		d.Verdict, d.Rule, d.Reason, d.Fix = verdict, rule, reason, fix
	}
}

// waive lets an event pass unchanged, keeping a record of what would have happened.
func (d *Decision) waive(why string) {
	if d.Verdict > Warn {
		d.Verdict, d.Reason, d.Redacted = Warn, fmt.Sprintf("%s (%s): %s", why, d.Verdict, d.Reason), nil
	}
}

func (d *Decision) follow(r policy.Ruling) {
	d.raise(verdictOf(r.Action), string(r.Rule), r.Reason, r.Fix)
}

func verdictOf(a policy.Action) Verdict {
	switch a {
	case policy.Allow:
		return Allow
	case policy.Warn:
		return Warn
	case policy.Review:
		return Review
	}
	return Deny
}

// list adds a finding, or makes the same one stricter. The last place goes to the newest.
func (d *Decision) list(f Finding) {
	i := slices.IndexFunc(d.Findings, func(old Finding) bool {
		old.verdict = f.verdict
		return old == f
	})
	if i >= 0 {
		d.Findings[i].verdict = max(d.Findings[i].verdict, f.verdict)
	} else {
		d.Findings = append(d.Findings[:min(len(d.Findings), maxFindings-1)], f)
	}
}

func (d *Decision) found(class inspect.Class) bool {
	return slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Class == class })
}

func (d *Decision) needsReviewFor(rule string) bool {
	return slices.ContainsFunc(d.grounds, func(g session.Ground) bool { return g.Rule == rule })
}
