package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/guard/session"
)

func TestTheBoardIsBounded(t *testing.T) {
	b, start := newBoard(), time.Now()
	add := func(n int, r audit.Record) { b.add("", audit.Logged{Time: start.Add(time.Duration(n)), Record: r}) }
	add(0, audit.Record{Session: "busy", Verdict: "allow", Reads: []string{"credentials"}, Arguments: []byte(`{"a":{"path":"b"},"path":".env"}`)})
	for n := range maxDecisions {
		add(2*n, audit.Record{Session: "busy", Verdict: "allow", Reads: []string{"untrusted"}, To: []string{fmt.Sprint("host", n)}})
		add(2*n+1, audit.Record{Session: fmt.Sprint(n), Verdict: "deny", To: []string{"host"}})
	}
	sessions := b.sessions()
	equal(t, "sessions", len(sessions), maxSessions)
	busy := sessions[1]
	equal(t, "sends", len(busy.Sends.List), maxSteps)
	equal(t, "sends dropped", busy.Sends.Dropped, maxDecisions-maxSteps)
	equal(t, "the read that matters", busy.Reads.List[0].Subject, ".env")

	var fetched []*decision
	n := news{}
	for after := uint64(3); n.Version == 0; after = fetched[len(fetched)-1].N {
		n = b.news(after)
		fetched = append(fetched, n.Decisions...)
	}
	equal(t, "decisions", len(fetched), maxDecisions)
	equal(t, "the oldest", fetched[0].N, n.Oldest)
	equal(t, "after the end", len(b.news(1<<60).Decisions), 0)

	huge := audit.Record{Reason: strings.Repeat("a", 1<<19), Arguments: []byte(strings.Repeat("a", 1<<19))}
	for range 400 {
		add(0, huge)
	}
	if kept := len(b.decisions) * (reasonBytes + argumentBytes); kept > maxDecisionBytes || kept < maxDecisionBytes/2 {
		t.Errorf("%d bytes of large decisions are kept", kept)
	}
}

func TestEveryFieldIsSpelledOut(t *testing.T) {
	const odd = "\u202e\u200b\u00a0\u3164\u2800\ufe0f\U000e0041\u0085"
	const bad = odd + "\x1b\n\xff"
	arguments := []byte(`{"` + odd + `":1,"path":"` + odd + `"}`)
	b := newBoard()
	b.add(bad, audit.Logged{Record: audit.Record{
		Session: bad, Server: bad, Kind: bad, Tool: bad, Verdict: bad, Rule: bad, Reason: bad, Fix: bad, ReviewID: bad,
		Findings: []audit.Finding{{Rule: bad, Path: bad}}, Reads: []string{bad}, To: []string{bad}, Arguments: arguments,
	}})
	b.report(fromStore, fmt.Errorf("%s", bad))
	for _, view := range []any{
		b.news(0), b.sessions(),
		viewApproval(session.Question{Session: bad, Server: bad, Tool: bad, Grounds: []session.Ground{{Rule: bad, Reason: bad}}, Arguments: arguments}),
		viewChange(pin.Record{Key: pin.Key{Server: bad, Item: bad}, Shadows: bad, Pending: &pin.Definition{JSON: arguments, Flagged: bad}}),
	} {
		data, err := json.Marshal(view)
		must(t, err)
		contains(t, string(data), `\\u202e\\u200b\\u00a0\\u3164\\u2800\\ufe0f\\U000e0041\\u0085`)
		if strings.ContainsAny(string(data), odd) || strings.Contains(string(data), `\u001b`) {
			t.Errorf("something is hidden in %q", data)
		}
	}
}

func TestArgumentsAreShownAsSent(t *testing.T) {
	deep := strings.Repeat("[", 500) + strings.Repeat("]", 500)
	for sent, want := range map[string]string{
		`{"b":1.0e400,"a":"\ud800\\u202e"}`: "{\n  \"b\": 1.0e400,\n  \"a\": \"\\ud800\\\\u202e\"\n}",
		`{"cut": "sho…`:                     `{"cut": "sho…`,
		deep:                                deep, // indented, it would be 500 times as long
	} {
		shown, err := jsonText(sent).MarshalText()
		must(t, err)
		equal(t, "shown", string(shown), want)
	}
}

func TestAFloodPushesOutNothingThatIsListed(t *testing.T) {
	var flood []string
	for n := range 2 * maxListed {
		flood = append(flood, fmt.Sprint(n))
	}
	q := queue{}.with([]string{"answered", "first"}).with(append(flood, "first"))
	equal(t, "the front", fmt.Sprint(q.IDs[:2]), "[first 0]")
	equal(t, "listed", len(q.IDs), maxListed)
	equal(t, "in all", q.Total, len(flood)+1)
}
