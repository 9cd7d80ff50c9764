//go:build unix

package mcp_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"stockade.example/stockade/internal/guard/session"
)

const (
	reviewPost = "default: allow\ntools: [{match: post, action: review}]\n"
	label      = "[From the server s, not from Stockade] "
)

// review runs the command on the rig's store, and checks its status and output.
func (r *rig) review(status int, want string, args ...string) string {
	t := r.client.t
	t.Helper()
	cmd := exec.Command(r.cmd.Path, append([]string{"review"}, args...)...)
	cmd.Env = r.cmd.Env
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), want) {
		t.Fatalf("review %v: %v: %s\nwant status %d and %s", args, cmd.ProcessState, out, status, want)
	}
	return string(out)
}

func (r *rig) handshake(revision, capabilities string) {
	r.client.passes(request("0", "initialize", fmt.Sprintf(`{"protocolVersion":%q,"capabilities":%s}`, revision, capabilities)), r.server)
	r.server.passes(result("0", fmt.Sprintf(`{"protocolVersion":%q}`, revision)), r.client)
}

var requestID = regexp.MustCompile(`[Rr]equest ([a-z2-7]{8})\b`)

// waits makes a call that must need review, and returns the request's id.
func (r *rig) waits(line string) string {
	r.client.t.Helper()
	r.client.send(line)
	reply := r.client.gets("needs review", "waits for the user as request")
	if strings.Contains(reply+r.read("stderr"), "review approve") {
		r.client.t.Error("the agent was told how to approve")
	}
	return requestID.FindStringSubmatch(reply)[1]
}

func TestReviewApprovesOneExactCall(t *testing.T) {
	r := start(t, reviewPost)
	id := r.waits(call("1", "post", `{"a":1,"b":2}`))
	r.review(0, "approved once", "approve", id)
	r.review(2, "already approved", "deny", id)
	if other := r.waits(call("2", "post", `{"a":1,"b":3}`)); other == id {
		t.Error("changed arguments share a request")
	}
	r.client.passes(call("3", "post", `{"b":2,"a":1}`), r.server)
	r.review(2, "no call waits", "approve", id)

	id = r.waits(call("4", "post", `{"a":1,"b":2}`))
	r.review(0, "denied", "deny", id)
	r.client.send(call("5", "post", `{"a":1,"b":2}`))
	r.client.gets("review.denied")

	r.review(0, "later calls", "approve", "--tool", r.waits(call("6", "post", `{}`)))
	r.client.passes(call("7", "post", `{"anything":"else"}`), r.server)
}

func TestReviewShowsWhatWillRun(t *testing.T) {
	r := start(t, reviewPost)
	id := r.waits(call("1", "post", `{"text":"a\u001b[2J\nWhy: b\u202e\u009b\u3164\ufe01\udb40\udc41","password":"correct horse"}`))
	r.review(0, `"text": "a\u001b[2J\nWhy: b\u202e\u009b\u3164\ufe01\U000e0041"`)
	if out := r.review(0, "Request "+id+": s/post\nWhy: ", "list"); strings.Contains(out, "horse") || strings.Contains(out, "Abridged") {
		t.Error(out)
	}
	var listed []session.Question
	must(t, json.Unmarshal([]byte(r.review(0, `\u202e\u009b`, "list", "--json")), &listed))
	if len(listed) != 1 || listed[0].ID != id || listed[0].Tool != "post" || listed[0].Rule != "policy.review" {
		t.Errorf("listed %+v", listed)
	}
	r.waits(call("2", "post", `{"text":"`+strings.Repeat("word ", 60_000)+`"}`))
	r.review(0, "\nAbridged: ")
}

func TestReviewNamesAnExpiry(t *testing.T) {
	r := start(t, reviewPost+"review: {expires: 1s}\n")
	id := r.waits(call("1", "post", `{}`))
	r.handshake("2025-11-25", `{"elicitation":{}}`)
	r.client.send(call("2", "post", `{"other":1}`))
	r.client.gets("elicitation/create")
	r.client.gets("notifications/cancelled")
	r.client.gets(`"id":2`, "not a refusal", "expired with no answer")
	r.review(2, "has expired", "approve", id)
}

func TestReviewAnswersAnOpenPrompt(t *testing.T) {
	r := start(t, reviewPost)
	r.handshake("2025-06-18", `{"elicitation":{}}`)
	r.client.send(strings.Replace(call("1", "post", `{}`), `,"method"`, ",\r\"method\"", 1))
	r.review(0, "approved", "approve", requestID.FindStringSubmatch(r.client.gets("elicitation/create"))[1])
	r.client.gets("notifications/cancelled")
	r.server.gets(`"id":1, "method":"tools/call"`)
	r.server.passes(result("1", `{}`), r.client)

	r.client.send(call("2", "post", `{}`))
	r.review(0, "denied", "deny", requestID.FindStringSubmatch(r.client.gets("elicitation/create"))[1])
	r.client.gets("notifications/cancelled")
	r.client.gets(`"id":2`, "review.denied")
	r.works()
}

func TestShutdownWhileWaiting(t *testing.T) {
	for _, leaver := range []string{"client", "server"} {
		t.Run(leaver, func(t *testing.T) {
			r := startWith(t, reviewPost, `exec 5<&0; cat <&5 >&3 & exec cat <&4`)
			r.handshake("2025-11-25", `{"elicitation":{"form":{}}}`)
			r.client.send(call("1", "post", `{}`))
			id := requestID.FindStringSubmatch(r.client.gets("elicitation/create"))[1]
			must(t, map[string]*end{"client": r.client, "server": r.server}[leaver].w.Close())
			r.client.gets("notifications/cancelled")
			r.client.gets(`"id":1`, `"error"`)
			r.review(2, "no call waits", "approve", id)
		})
	}
}

func TestABatchIsAnsweredAtOnce(t *testing.T) {
	r := start(t, reviewPost)
	r.handshake("2025-03-26", `{"elicitation":{}}`)
	batch := "[" + call("1", "post", `{}`) + "]"
	r.review(0, "approved", "approve", r.waits(batch))
	r.client.passes(batch, r.server)
}
