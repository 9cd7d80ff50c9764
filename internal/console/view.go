package console

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/safetext"
)

// Text is from outside. It goes to the page with whatever would not be seen spelled out.
type text string

func (t text) MarshalText() ([]byte, error) { return []byte(safetext.Visible(string(t))), nil }

// Bounds on what is kept of a decision. A guard records less, but the log can be written by others.
const (
	nameBytes     = 300
	reasonBytes   = 4 << 10
	argumentBytes = 48 << 10
	maxFindings   = 50
)

func clip(s string, limit int) text { return text(strings.Clone(safetext.Clip(s, limit))) }

// jsonText is JSON that the page shows and never parses, which would round its numbers.
type jsonText string

func (j jsonText) MarshalText() ([]byte, error) {
	v := jsontext.Value(j)
	if isShallow(string(j)) {
		_ = v.Indent(jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true), lenient) // it has just been read
	}
	lines := strings.Split(string(v), "\n")
	for i, line := range lines {
		lines[i] = safetext.Visible(line)
	}
	return []byte(strings.Join(lines, "\n")), nil
}

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// isShallow reports whether text is JSON that indentation would not swell many times over.
func isShallow(text string) bool {
	const deepest = 12
	for dec := jsontext.NewDecoder(strings.NewReader(text), lenient); dec.StackDepth() <= deepest; {
		if _, err := dec.ReadToken(); err != nil || dec.StackDepth() == 0 {
			return err == nil
		}
	}
	return false
}

type decision struct {
	// N counts the decisions in the order in which the console heard of them.
	N  uint64 `json:"n"`
	ID uint64 `json:"id"`
	// Replica is empty for a decision in this machine's log.
	Replica   text      `json:"replica"`
	Time      time.Time `json:"time"`
	Session   text      `json:"session"`
	Server    text      `json:"server"`
	Tool      text      `json:"tool"`
	Kind      text      `json:"kind"`
	Verdict   text      `json:"verdict"`
	Waived    text      `json:"waived"`
	Rule      text      `json:"rule"`
	Reason    text      `json:"reason"`
	Fix       text      `json:"fix"`
	Request   text      `json:"request"`
	Subject   text      `json:"subject"`
	Findings  []finding `json:"findings"`
	Arguments jsonText  `json:"arguments"`
}

type finding struct {
	Rule  text    `json:"rule"`
	Path  text    `json:"path"`
	Score float64 `json:"score"`
}

func viewDecision(replica string, l audit.Logged) *decision {
	d := &decision{
		ID: l.ID, Replica: clip(replica, nameBytes), Time: l.Time, Session: clip(l.Session, nameBytes), Server: clip(l.Server, nameBytes),
		Tool: clip(l.Tool, nameBytes), Kind: clip(l.Kind, nameBytes), Verdict: clip(l.Verdict, nameBytes), Rule: clip(l.Rule, nameBytes),
		Reason: clip(l.Reason, reasonBytes), Fix: clip(l.Fix, reasonBytes), Request: clip(l.ReviewID, nameBytes),
		Waived: clip(l.Waived, nameBytes), Subject: subjectOf(l.Arguments), Arguments: jsonText(clip(string(l.Arguments), argumentBytes)),
	}
	for _, f := range l.Findings[:min(len(l.Findings), maxFindings)] {
		d.Findings = append(d.Findings, finding{clip(f.Rule, nameBytes), clip(f.Path, nameBytes), f.Score})
	}
	return d
}

// size is roughly the memory that d takes.
func (d *decision) size() int {
	const rest = 1 << 10
	return rest + len(d.Reason) + len(d.Fix) + len(d.Arguments) + len(d.Findings)*nameBytes
}

// subjectOf returns the file, address or command that a call is about, if an argument plainly gives one.
func subjectOf(arguments jsontext.Value) text {
	names := []string{"path", "file_path", "file", "filename", "source", "url", "uri", "command", "cmd"}
	dec := jsontext.NewDecoder(strings.NewReader(string(arguments)), lenient)
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return ""
	}
	for dec.PeekKind() == '"' {
		name, err := dec.ReadToken()
		if err == nil && slices.Contains(names, name.String()) && dec.PeekKind() == '"' {
			if value, err := dec.ReadToken(); err == nil {
				return clip(value.String(), nameBytes)
			}
		}
		if dec.SkipValue() != nil {
			break
		}
	}
	return ""
}

type approval struct {
	Session   text      `json:"session"`
	Server    text      `json:"server"`
	Tool      text      `json:"tool"`
	Grounds   []ground  `json:"grounds"`
	Arguments jsonText  `json:"arguments"`
	Abridged  bool      `json:"abridged"`
	Expires   time.Time `json:"expires"`
}

type ground struct {
	Rule   text `json:"rule"`
	Reason text `json:"reason"`
}

func viewApproval(q session.Question) approval {
	a := approval{Session: text(q.Session), Server: text(q.Server), Tool: text(q.Tool), Arguments: jsonText(q.Arguments), Abridged: q.Abridged, Expires: q.Expires}
	for _, g := range q.Grounds {
		a.Grounds = append(a.Grounds, ground{text(g.Rule), text(g.Reason)})
	}
	return a
}

type change struct {
	Server      text         `json:"server"`
	Item        text         `json:"item"`
	Seen        time.Time    `json:"seen"`
	Shadows     text         `json:"shadows"`
	Flagged     text         `json:"flagged"`
	Differences []difference `json:"differences"`
}

type difference struct {
	Field text `json:"field"`
	Old   text `json:"old"`
	New   text `json:"new"`
}

func viewChange(r pin.Record) change {
	c := change{Server: text(r.Key.Server), Item: text(r.Key.Item), Seen: r.Pending.Seen, Shadows: text(r.Shadows), Flagged: text(r.Pending.Flagged)}
	for _, d := range r.Differences() {
		c.Differences = append(c.Differences, difference{text(d.Field), text(d.Old), text(d.New)})
	}
	return c
}
