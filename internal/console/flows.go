package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/inspect"
)

const (
	maxSessions = 50
	maxSteps    = 40 // of reads, and of sends, in one session
)

// flows tells, from decisions alone, what each session read and where it sent.
type flows map[text]*sessionFlows

type sessionFlows struct {
	Session text      `json:"session"`
	Last    time.Time `json:"last"`
	Reads   steps     `json:"reads"`
	Sends   steps     `json:"sends"`
}

type steps struct {
	List []step `json:"list"`
	// Dropped counts those that made room for others.
	Dropped int `json:"dropped"`
}

// A step stands for all the calls that read one kind of thing from one source, or that met one end on the way to one place.
type step struct {
	stepKey `json:",inline"`
	Count   int       `json:"count"`
	Last    time.Time `json:"last"`
	// Reason is that of the last such call, if it did not simply pass.
	Reason text `json:"reason"`
}

type stepKey struct {
	Label   text `json:"label"`
	Subject text `json:"subject"`
	Server  text `json:"server"`
	Tool    text `json:"tool"`
}

// The labels that tell least, and so are dropped first.
const (
	labelSent      = "sent"
	labelUntrusted = "untrusted"
)

func (f flows) add(d *decision, r audit.Record) {
	reads := readsOf(r)
	if len(reads)+len(r.To) == 0 {
		return
	}
	s := f.of(d.Session)
	if d.Time.After(s.Last) {
		s.Last = d.Time
	}
	for _, label := range reads {
		subject := d.Subject
		if label == labelUntrusted && len(r.To) > 0 {
			subject = clip(r.To[0], nameBytes)
		}
		s.Reads.add(stepKey{clip(label, nameBytes), subject, d.Server, d.Tool}, d.Time, "")
	}
	outcome, reason := outcomeOf(r), clip(r.Reason, 2*nameBytes)
	if outcome == labelSent {
		reason = ""
	}
	for _, place := range r.To {
		s.Sends.add(stepKey{outcome, clip(place, nameBytes), d.Server, d.Tool}, d.Time, reason)
	}
}

// readsOf returns what a call was known to fetch, or what was found in a reply.
func readsOf(r audit.Record) []string {
	if kind := guard.Kind(r.Kind); kind != guard.ToolResult && kind != guard.HTTPResponse && kind != guard.Prompt && kind != guard.ServerMessage {
		if verdict, _ := guard.ParseVerdict(r.Verdict); verdict.Refuses() {
			return nil
		}
		return r.Reads
	}
	var found []string
	for _, class := range []inspect.Class{inspect.Secret, inspect.Injection} {
		if slices.ContainsFunc(r.Findings, func(f audit.Finding) bool { return f.Class == string(class) }) {
			found = append(found, string(class))
		}
	}
	return found
}

func outcomeOf(r audit.Record) text {
	switch verdict, _ := guard.ParseVerdict(r.Verdict); {
	case verdict == guard.Deny:
		return "stopped"
	case verdict == guard.Review:
		return "held"
	case verdict != guard.Allow:
		return "flagged"
	case strings.HasPrefix(r.Rule, "review."):
		return "approved"
	}
	return labelSent
}

func (f flows) of(session text) *sessionFlows {
	if f[session] == nil {
		if len(f) >= maxSessions {
			idlest := slices.MinFunc(slices.Collect(maps.Values(f)), func(a, b *sessionFlows) int { return a.Last.Compare(b.Last) })
			delete(f, idlest.Session)
		}
		f[session] = &sessionFlows{Session: session}
	}
	return f[session]
}

func (s *steps) add(key stepKey, at time.Time, reason text) {
	i := slices.IndexFunc(s.List, func(old step) bool { return old.stepKey == key })
	if i < 0 {
		s.List, i = append(s.List, step{stepKey: key}), len(s.List)
	}
	this := &s.List[i]
	if this.Count++; !at.Before(this.Last) {
		this.Last, this.Reason = at, reason
	}
	if len(s.List) > maxSteps {
		// A crawl must not push out the one read of a key.
		plain := slices.IndexFunc(s.List, func(old step) bool { return old.Label == labelSent || old.Label == labelUntrusted })
		drop := max(plain, 0)
		s.List, s.Dropped = slices.Delete(s.List, drop, drop+1), s.Dropped+1
	}
}

// list returns a copy, the most recently active first.
func (f flows) list() []sessionFlows {
	var all []sessionFlows
	for _, kept := range f {
		s := *kept
		s.Reads.List, s.Sends.List = slices.Clone(s.Reads.List), slices.Clone(s.Sends.List)
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b sessionFlows) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.Session, b.Session)) })
	return all
}
