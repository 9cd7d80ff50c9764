package durability

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

func TestCallsThatNeedPostgresWaitOutAnOutage(t *testing.T) {
	server, dir := testkit.Postgres(t), t.TempDir()
	s := newSite(t, server.URL, "budgets: [{match: list_items, calls: 100}]\n")
	notes, env := filepath.Join(dir, "notes.txt"), filepath.Join(dir, ".env")
	must(t, os.WriteFile(notes, []byte("Buy milk."), 0o600))
	must(t, os.WriteFile(env, []byte("DEBUG=1\n"), 0o600))
	needy := []call{post("hello"), {"run_command", arguments{"command": "ls"}}, readFile(env), lookup("b"), {"list_items", arguments{}}}
	write := call{"write_file", arguments{"path": notes, "content": "Buy bread."}}
	deploy := call{"deploy", arguments{"to": "staging"}}

	down := func(g *guard) {
		t.Helper()
		for _, c := range append([]call{deploy}, needy...) {
			if text := g.isRefused(c, "store.unavailable", "failed to connect"); strings.Contains(text, testkit.PostgresPassword) {
				t.Errorf("the password shows: %s", text)
			}
		}
	}
	var private string
	up := func(g *guard) {
		t.Helper()
		for _, c := range needy {
			g.passes(c)
		}
		g.isRefused(deploy, "needs review")
		g.isRefused(post(private), "flow.private")
	}

	running, idle := s.guard(), s.guard()
	private = running.passes(lookup("a"))
	idle.passes(post("hello"))
	// Each tool is checked against its pin once, so that the outage shows what the calls themselves need.
	up(running)
	running.passes(write)
	server.Stop()
	late := s.guard()
	down(running)
	if text := running.passes(readFile(notes)); text != "Buy milk." {
		t.Errorf("a plain read gave %q", text)
	}
	running.passes(write)
	down(late)
	late.isRefused(readFile(notes), "store.unavailable", "its pin")
	server.Start(t)
	for _, g := range []*guard{running, late, idle} {
		up(g)
	}

	// A restart between two calls leaves a connection that looks sound.
	for _, c := range []call{post("hello"), {"list_items", arguments{}}} {
		running.passes(c)
		server.Stop()
		server.Start(t)
		running.passes(c)
	}

	s.verifyAudit()
	log, err := os.ReadFile(filepath.Join(s.home, "audit", "audit.jsonl"))
	must(t, err)
	if text := string(log); !strings.Contains(text, "store.unavailable") || strings.Contains(text, testkit.PostgresPassword) {
		t.Error("the audit log lacks the outage, or holds the password")
	}
}
