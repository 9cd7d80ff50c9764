package guard

import (
	"os"
	"path/filepath"
	"testing"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/strictjson"
)

func TestCallsOfAVerifiedToolNeedNoStore(t *testing.T) {
	p, err := policy.Load("balanced")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "db")
	shared := store.File(path)
	g := New(p, Setup{Store: shared})
	g.Decide(Event{Kind: ToolDefinition, Session: "1", Tool: "add", Content: strictjson.Value(`{"name":"add"}`)})
	// Any query would open the store again, and so bring its file back.
	if err := shared.Close(); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		tool    string
		queries bool
	}{{"add", false}, {"sum", true}} {
		d := g.Decide(Event{Kind: ToolCall, Session: "1", Tool: c.tool})
		if _, err := os.Stat(path); d.Verdict != Allow || (err == nil) != c.queries {
			t.Errorf("%s: %s, and the store's file gives %v", c.tool, d.Verdict, err)
		}
	}
	_ = shared.Close()
}
