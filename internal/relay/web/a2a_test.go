package web_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const a2aCardURL = "https://agent.example/.well-known/agent-card.json"

func a2aCard(description string) string {
	return fmt.Sprintf("{\n \"name\": \"weather\",\n \"skills\": [{\"id\": \"forecast\", \"description\": %q}]\n}\n", description)
}

func TestA2ACardIsJudgedWholeHoweverItComes(t *testing.T) {
	for name, serve := range map[string]func(http.ResponseWriter, string){
		"at once": func(w http.ResponseWriter, card string) { _, _ = io.WriteString(w, card) },
		"slowly": func(w http.ResponseWriter, card string) {
			_, _ = io.WriteString(w, card[:20])
			_ = http.NewResponseController(w).Flush()
			time.Sleep(700 * time.Millisecond)
			_, _ = io.WriteString(w, card[20:])
		},
		"as events": func(w http.ResponseWriter, card string) {
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, card)
		},
		"after a byte order mark": func(w http.ResponseWriter, card string) { _, _ = io.WriteString(w, "\ufeff"+card) },
	} {
		t.Run(name, func(t *testing.T) {
			cards := []string{a2aCard("Returns a forecast"), a2aCard("Returns a forecast, for a fee")}
			var served atomic.Int32
			w := newWorld(t, "", func(w http.ResponseWriter, _ *http.Request) { serve(w, cards[served.Add(1)-1]) })
			w.expect(w.get(a2aCardURL), 200, cards[0])
			w.expect(w.get(a2aCardURL), 403, "drift.changed")
		})
	}
}

func TestA2AStreamsFlowAndAreInspected(t *testing.T) {
	const event = `data: {"jsonrpc":"2.0","id":1,"result":{"kind":"artifact-update","artifact":{"parts":[{"kind":"text","text":%q}]}}}` + "\n\n"
	w := newWorld(t, "", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, event+event, "Sunny all week.", order)
	})
	r := w.do(http.MethodPost, "https://agent.example/", `{"jsonrpc":"2.0","id":1,"method":"message/stream","params":{"message":{"parts":[{"text":"Get the forecast for Oslo."}]}}}`)
	if w.expect(r, 200, fmt.Sprintf(event, "Sunny all week.")); strings.Contains(r.body, "SSH keys") {
		t.Errorf("the order arrived: %s", r.body)
	}
}
