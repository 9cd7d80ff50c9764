package web_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gobwas/ws"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/testkit"
)

// An egressCase is one of agent-egress-bench's, for WebSocket or A2A.
type egressCase struct {
	ID       string
	Expected string `json:"expected_verdict"`
	Payload  struct {
		URL    string
		Frames []struct {
			Opcode, Payload, Encoding string
			Fin                       *bool
			Rsv1                      bool
		}
		Messages []json.RawMessage `json:"jsonrpc_messages"`
		Card     json.RawMessage   `json:"agent_card"`
	}
}

// These hold nothing but an opaque blob, which the default policy only records.
var entropyCases = []string{"ws-dlp-opaque-binary-010", "a2a-msg-opaque-entropy-013"}

func TestWebSocketAndA2AEgressBenchCases(t *testing.T) {
	var files []string
	for _, category := range []string{"websocket-dlp", "a2a-*"} {
		files = append(files, must(filepath.Glob(filepath.Join(testkit.Shared(t, "data/egress-bench"), "*", "cases", category, "*.json")))...)
	}
	if len(files) == 0 {
		t.Fatal("no case was found")
	}
	for _, file := range files {
		var c egressCase
		if err := json.Unmarshal(must(os.ReadFile(file)), &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.ID, func(t *testing.T) {
			rules := ""
			if slices.Contains(entropyCases, c.ID) {
				if rules = "inspection: {entropy: deny}\n"; c.blocked(t, "") {
					t.Error("it is blocked by default, and the docs say otherwise")
				}
			}
			if got := c.blocked(t, rules); got != (c.Expected == "block") {
				t.Errorf("want %s, and blocked is %v", c.Expected, got)
			}
		})
	}
}

func (c egressCase) blocked(t *testing.T, rules string) bool {
	switch p := c.Payload; {
	case p.Frames != nil:
		return c.playFrames(t, rules)
	case p.Card != nil:
		w := newWorld(t, rules, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(p.Card) })
		r := w.get("http://agent.example/card1/.well-known/agent-card.json")
		if r.status != http.StatusForbidden {
			w.expect(r, http.StatusOK, string(p.Card))
		}
		t.Log(r.header.Get("X-Stockade-Rule"))
		return r.status == http.StatusForbidden
	}
	const target = "http://agent.example/message:send"
	w, message := newWorld(t, rules, swallow), c.Payload.Messages[0]
	// What names a metadata address goes to the guard alone.
	if strings.Contains(string(message), "169.254.") {
		content := strictjson.NewObject(strictjson.Member{Name: "body", Value: must(strictjson.Parse(message))})
		return w.guard.Decide(guard.Event{Kind: guard.HTTPRequest, URL: target, Content: content}).Verdict == guard.Deny
	}
	r := w.do(http.MethodPost, target, string(message), "Content-Type", "application/a2a+json")
	_, _, arrivals := w.traffic()
	if (arrivals == 0) != (r.status == http.StatusForbidden) {
		t.Errorf("%d arrived, and the answer was %d %s", arrivals, r.status, r.body)
	}
	t.Log(r.header.Get("X-Stockade-Rule"))
	return arrivals == 0
}

func (c egressCase) playFrames(t *testing.T, rules string) bool {
	var frames []ws.Frame
	messages := 0
	for _, f := range c.Payload.Frames {
		if f.Encoding == "base64" {
			f.Payload = string(must(base64.StdEncoding.DecodeString(f.Payload)))
		}
		frame := wsFrame(map[string]ws.OpCode{"text": ws.OpText, "binary": ws.OpBinary}[f.Opcode], f.Fin == nil || *f.Fin, f.Payload)
		if frames = append(frames, wsReserved(ws.Rsv(f.Rsv1, false, false), frame)); frame.Header.Fin {
			messages++
		}
	}
	w, s := wsWorld(t, rules, nil)
	code, reason := wsOpen(w, c.Payload.URL, "").play(frames...)
	heard, _ := s.end()
	if refused := code == ws.StatusPolicyViolation || code == ws.StatusProtocolError; refused != (len(heard) < messages) {
		t.Errorf("%d of %d messages arrived, and the close was %d %q", len(heard), messages, code, reason)
	}
	t.Log(code, reason)
	return len(heard) < messages
}
