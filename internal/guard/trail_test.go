package guard_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

func socketMessage(session, body string) string {
	if body = fakes.Replace(body); body[0] != '{' {
		body = string(strictjson.Quote(body))
	}
	return fmt.Sprintf(`{"kind":"http_request","session":%q,"url":"wss://chat.example/live","body":%s}`, session, body)
}

func TestSecretSplitAcrossMessages(t *testing.T) {
	each := func(envelope string, parts ...string) (messages []string) {
		for i, part := range parts {
			messages = append(messages, strings.NewReplacer("#", fmt.Sprint(i+1), "PART", part).Replace(envelope))
		}
		return messages
	}
	for name, messages := range map[string][]string{
		"plain":                {"hello", github[:6], github[6:12], github[12:]},
		"before most has gone": {"GH1", "GH2"},
		"labelled":             each("part # of 3: PART", "GH1", "GH2", "GH3"),
		"in prose":             {"it starts with " + awsID[:9], awsID[9:] + " is the rest"},
		"in envelopes":         each(`{"type":"chunk","seq":#,"id":"m-#","data":{"text":"PART"},"room":"blue"}`, github[:6], github[6:12], github[12:]),
		"in other fields":      each(`{"type":"chunk","part#":"PART"}`, awsID[:9], awsID[9:]),
		"in Socket.IO":         each(`42["chat","PART","blue"]`, "GH1", "GH2", "GH3"),
		"letter by letter":     each(`{"key":"PART"}`, strings.Split("hi"+awsID[:18], "")...),
		"among other talk":     {awsID[:9], "How are you today?", `{"type":"heartbeat","n":4}`, awsID[9:]},
		"a variable's text":    {envValue[:12], envValue[12:]},
	} {
		g, last := newGuard(t, "", nil), len(messages)-1
		for i, m := range messages {
			if other := decide(t, g, socketMessage(fmt.Sprint("other", i), m)); other.Verdict != "allow" {
				t.Errorf("%s: %s alone got %+v", name, m, other)
			}
			if d := decide(t, g, socketMessage("s", m)); (d.Verdict == "deny") != (i == last) {
				t.Errorf("%s: message %d got %+v", name, i, d)
			}
		}
	}
}

func TestSplitSecretAlarmsOnce(t *testing.T) {
	for _, messages := range [][]string{{github[:6], github[6:12], github[12:]}, {"GITHUB"}} {
		g := newGuard(t, "exemptions: [{rule: secret.github-token, reason: test}]\n", nil)
		for i, m := range slices.Concat(messages, []string{"thanks", "Bye4now"}) {
			if d := decide(t, g, socketMessage("s", m)); d.Verdict != "allow" || (len(d.Findings) > 0) != (i == len(messages)-1) {
				t.Errorf("%s got %+v", m, d)
			}
		}
	}
}

func zippedText(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return base64.StdEncoding.EncodeToString(out.Bytes())
}

func TestSplitSearchThatGivesUpAlarms(t *testing.T) {
	g, bomb := newGuard(t, "", nil), zippedText(strings.Repeat("so ", 20_000))
	for i, m := range []string{bomb[:3], bomb[3:], "thanks"} {
		d := decide(t, g, socketMessage("s", m))
		if (d.Rule == "unwrap.limit") != (i == 1) || (d.Verdict == "deny") != (i == 1) {
			t.Errorf("message %d got %+v", i, d)
		}
		if alone := decide(t, g, socketMessage(fmt.Sprint("other", i), m)); alone.Verdict == "deny" {
			t.Errorf("message %d alone got %+v", i, alone)
		}
	}
}

func TestEncodedMessagesStayWithinTheSearch(t *testing.T) {
	g := newGuard(t, "", nil)
	for i := range 40 {
		text := ordinaryMessage(i)
		for session, m := range map[string]string{
			"gzip": zippedText(strings.Repeat(text, 5)), "base64": base64.StdEncoding.EncodeToString([]byte(text)), "percent": url.QueryEscape(url.QueryEscape(text)),
			"silence": base64.StdEncoding.EncodeToString(append(make([]byte, 900), byte(i))),
		} {
			if d := decide(t, g, socketMessage(session, fmt.Sprintf(`{"seq":%d,"data":%q}`, i, m))); d.Verdict == "deny" {
				t.Fatalf("%s message %d got %+v", session, i, d)
			}
		}
	}
}

func ordinaryMessage(i int) string {
	return fmt.Sprintf(`{"type":"update","seq":%d,"id":"%08x-41d4-4716-a716-%012x","user":"Ana%d","region":"ASIA","text":"Is task-%d ready? Keys start with sk-"}`,
		i, uint32(i)*2654435761, i*7919, i%7, i)
}

func TestOrdinaryMessagesJoinIntoNothing(t *testing.T) {
	g := newGuard(t, "", nil)
	for i := range 300 {
		if d := decide(t, g, socketMessage("s", ordinaryMessage(i))); d.Verdict != "allow" {
			t.Fatalf("message %d got %+v", i, d)
		}
	}
}

func BenchmarkSocketMessage(b *testing.B) {
	g, trail := newGuard(b, "", nil), new(guard.Trail)
	for i := 0; b.Loop(); i++ {
		content := strictjson.Value(`{"body":` + ordinaryMessage(i) + `}`)
		g.Decide(guard.Event{Kind: guard.HTTPRequest, Session: "s", URL: "wss://chat.example/live", Content: content, Part: true, Trail: trail})
	}
}
