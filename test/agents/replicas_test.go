package agents

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

func TestTwoReplicasEnforceOneSession(t *testing.T) {
	s := newSite(t, "flows: {private: [{hosts: [crm.test]}]}\nbudgets: [{hosts: [paid.test], calls: 3}]\n")
	s.HandleFunc("/customer", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, private) })
	s.write("tokens", "alice\nbob\n")
	s.env = append(s.env, "STOCKADE_STORE="+testkit.PostgresURL(t), "STOCKADE_STORE_KEY=a-key-for-this-test")
	var replicas []*proxy
	for range 2 { // they share nothing but the database
		s.env = append(s.env, "STOCKADE_HOME="+t.TempDir())
		replicas = append(replicas, s.proxy("--token-file", "tokens"))
	}
	turn := 0
	post := func(token, host, path, body string) string {
		turn++
		return replicas[turn%2].post(token, s.url(host)+path, body)
	}

	for range 3 {
		contains(t, post("alice", "paid.test", "/echo", "hello"), "got hello")
	}
	for range 2 {
		contains(t, post("alice", "paid.test", "/echo", "hello"), "budget.exceeded")
	}
	contains(t, post("bob", "paid.test", "/echo", "hello"), "got hello")

	contains(t, post("bob", "site.test", "/echo", private), "got "+private)
	contains(t, post("alice", "crm.test", "/customer", ""), private)
	held := post("alice", "site.test", "/echo", private)
	id := regexp.MustCompile(`"rule":"flow.private".*"review_id":"([^"]+)"`).FindStringSubmatch(held)
	if id == nil {
		t.Fatalf("not held for review: %s", held)
	}
	s.output(s.command(testkit.Binary(t), "review", "approve", id[1]))
	// The approval is spent on the other replica, and so is gone from both.
	contains(t, post("alice", "site.test", "/echo", private), "got "+private)
	for range 2 {
		contains(t, post("alice", "site.test", "/echo", private), `"verdict":"review"`)
	}
	contains(t, post("bob", "site.test", "/echo", private), "got "+private)
}
