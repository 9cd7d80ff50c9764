package guard

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
)

// Limits on what a record keeps of a call.
const (
	recordedText  = 1 << 10  // bytes of one string
	recordedBytes = 16 << 10 // of all the arguments
	// A secret that starts in the kept part of a string may run on past it.
	secretOverhang = 1 << 10
)

// worthRecording leaves out pings, progress and the like when they pass untouched.
func worthRecording(e Event, d Decision) bool {
	if e.Preview {
		return d.Verdict == Deny
	}
	return d.Verdict != Allow || !e.Part && e.Kind != Connection && e.Kind != ClientMessage && e.Kind != ServerMessage && e.Kind != Instructions
}

func (g *Guard) record(p *policy.Policy, e Event, d Decision) audit.Record {
	r := audit.Record{
		Session: e.Session, Server: e.Server, Kind: string(e.Kind), Tool: g.scrub(e.Tool),
		Verdict: d.Verdict.String(), Rule: d.Rule, Reason: d.Reason, Fix: d.Fix, ReviewID: d.ReviewID,
		Threat: string(d.Threat), Risk: int(d.Risk),
	}
	for _, f := range d.Findings {
		r.Findings = append(r.Findings, audit.Finding{Class: string(f.Class), Rule: f.Rule, Path: f.Path, Score: f.Score, Verdict: f.verdict.String(), Exempt: f.exempt})
	}
	a := abridger{budget: recordedBytes, longest: recordedText, clean: g.scrub}
	switch {
	case e.URL != "" && (e.Part || !e.Kind.outbound()) && g.hidden.has(e.URL):
		a.clean = func(text string) string {
			if text == urlKey {
				return text
			}
			return "[redacted]"
		}
	case d.secrets == splitSecrets, d.followed[allValues]:
		a.clean = func(string) string { return "[redacted]" }
	case d.followed != nil:
		a.clean = func(text string) string {
			if d.followed[followedKey(text)] {
				return "[redacted]"
			}
			return g.scrub(text)
		}
	case d.secrets == noSecrets && e.Kind.outbound() && !e.Part:
		a.clean = func(text string) string { return safetext.Clip(text, recordedText) } // it has just been inspected
	}
	r.Arguments = jsontext.Value(a.value(e.shownArguments()))
	unscannable := d.followed != nil || d.secrets == splitSecrets
	if e.URL != "" && a.lost != nil && unscannable && !e.Part {
		g.hidden.add(e.URL)
	}
	if e.Kind == HTTPRequest || e.Kind == HTTPResponse || e.Kind == Connection {
		// The server is then a host, whose name may be what is leaking. In lower case, a scan may not know it.
		if unscannable || a.lost != nil && !bytes.Contains(bytes.ToLower(r.Arguments), []byte(e.Server)) {
			r.Server = ""
		} else {
			r.Server = g.scrub(e.Server)
		}
	}
	d.recordRoute(&r)
	g.recordContext(&r, p, e, d, &a)
	return r
}

// urlKey is the argument under which a record has an event's URL.
const urlKey = "uri"

func (e Event) shownArguments() strictjson.Value {
	if e.URL != "" {
		return strictjson.NewObject(strictjson.Member{Name: urlKey, Value: strictjson.Quote(e.URL)})
	}
	return e.Arguments
}

// scrub shortens text from outside, and takes out any secret.
func (g *Guard) scrub(text string) string { return g.scrubTo(text, recordedText) }

func (g *Guard) scrubTo(text string, limit int) string {
	text = safetext.Clip(text, limit+secretOverhang)
	var b strings.Builder
	done := 0
	for _, f := range g.secrets.Scan([]byte(text), nil) {
		if f.Start >= limit {
			break
		}
		b.WriteString(text[done:f.Start] + "[redacted " + f.Rule + "]")
		done = f.End
	}
	b.WriteString(safetext.Clip(text[done:], max(limit-done, 0)))
	return b.String()
}

// scrubDecision cleans the parts of a decision that can quote the event.
func (g *Guard) scrubDecision(d *Decision) {
	if d.Verdict == Allow && d.Rule != string(policy.RuleAllow) && len(d.Findings) == 0 {
		return // its reason is fixed text
	}
	d.Reason, d.Fix = g.scrub(d.Reason), g.scrub(d.Fix)
	for i := range d.Findings {
		d.Findings[i].Path = g.scrub(d.Findings[i].Path)
	}
}
