package guard_test

import (
	"encoding/json"
	"strings"
	"testing"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/strictjson"
)

// Observing lets a leak through, so its URL comes before the guard again with the reply, and with each message on a socket.
func TestWhatARequestsRecordHidesNoOtherHolds(t *testing.T) {
	for _, c := range []struct{ url, host, hidden string }{
		{"https://site.example/?q=" + codename, "site.example", codename},
		{"https://" + codename + ".example/", codename + ".example", codename},
		{fakes.Replace("https://site.example/?a=GH1&b=GH2&c=GH3"), "site.example", github[12:25]},
		{"https://" + awsID + ".example/", strings.ToLower(awsID) + ".example", awsID},
	} {
		var log memoryLog
		g := newGuard(t, labels+"observe: true\nnetwork: {default: deny}", &log)
		decide(t, g, inSession("s", on("crm", returned("get_deal", codename))))
		e := guard.Event{Kind: guard.HTTPRequest, Session: "s", Server: c.host, Tool: "GET", URL: c.url, Content: strictjson.Value(`{"url":` + quote(c.url) + `}`)}
		g.Decide(e)
		e.Part, e.Content = true, strictjson.Value(`{"body":"hello"}`)
		g.Decide(e)
		e.Kind, e.Part, e.Root, e.Content = guard.HTTPResponse, false, "body", strictjson.Quote(jwt)
		g.Decide(e)
		if len(log) != 4 {
			t.Fatalf("%d records", len(log))
		}
		for _, r := range log {
			if written, _ := json.Marshal(r); strings.Contains(strings.ToLower(string(written)), strings.ToLower(c.hidden)) {
				t.Errorf("recorded: %s", written)
			}
		}
	}
}

func TestAHostInARedactedArgumentIsNotRecorded(t *testing.T) {
	var log memoryLog
	decide(t, newGuard(t, "network: {default: deny}", &log), call("notify", `{"url":"https://a.example/","secret_webhook":"https://hush.example/"}`))
	decide(t, newGuard(t, "network: {default: deny}", &log), call("notify", `{"secret_webhook":"https://hush.example/"}`))
	if written, _ := json.Marshal(log); strings.Contains(string(written), "hush") || len(log[0].Hosts) != 1 || !log[0].Hides(audit.PartHosts) {
		t.Errorf("recorded: %s", written)
	}
}

type noLog struct{}

func (noLog) Add(audit.Record) (uint64, error) { return 1, nil }

func BenchmarkRecordedCall(b *testing.B) {
	g := newGuard(b, "", noLog{})
	v := strictjson.Value(`{"path":"/home/ann/code/shop/src/api/orders.js"}`)
	dirs := []string{"/home/ann/code/shop", "/home/ann/code"}
	b.ReportAllocs()
	for b.Loop() {
		g.Decide(guard.Event{Kind: guard.ToolCall, Server: "fs", Tool: "read_text_file", Content: v, Arguments: v, Dirs: dirs})
	}
}
