package mcp

import (
	"net/url"
	"testing"
)

func TestNamingASessionFirstIsNoClaimToIt(t *testing.T) {
	var all table
	caller := func(name string) Target { return Target{URL: &url.URL{Host: "mcp.example"}, Session: name} }
	all.leave(all.enter(caller("guesser"), "7", Config{}))
	// Some servers give everybody the same id.
	for _, owner := range []string{"a", "b"} {
		all.begin(caller(owner), "7", newConversation(Config{}))
	}
	for name, want := range map[string]bool{"guesser": false, "stranger": false, "a": true, "b": true} {
		if got := all.enter(caller(name), "7", Config{}) != nil; got != want {
			t.Errorf("%s: admitted is %v", name, got)
		}
	}
}
