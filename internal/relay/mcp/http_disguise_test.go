//go:build unix

package mcp_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestNoLineOfAStreamCanPassForData(t *testing.T) {
	r := startRemote(t, onlyOK, true)
	hidden := "data: " + result("1", twoTools)
	for _, line := range []string{"\ufeff\ufeff" + hidden, ": a\u2028" + hidden, "id: 1\x1c" + hidden, " " + hidden} {
		reply := r.do(post, request("1", "tools/list", "{}"))
		r.posted("tools/list").stream(line+"\nid: 5\n\n", event(result("1", oneTool))).end()
		if got := r.text(reply); got != "id: 5\n\n"+event(result("1", oneTool)) {
			t.Errorf("got %q", got)
		}
	}
}

func TestErrorsAndTheLogDoNotRepeatTheServer(t *testing.T) {
	bothFaces(t, onlyOK, func(r *remote) {
		const ok = "HTTP/1.1 200 OK\r\n"
		for _, raw := range []string{"%s\r\n\r\n", ok + "%s\r\n\r\n", ok + "Transfer-Encoding: chunked\r\n\r\n0\r\n%s\r\n\r\n",
			ok + "Content-Type: text/event-stream\r\n\r\ndata: %s\n\n"} {
			v := r.sent(call("1", "ok", "{}"))
			conn, _, err := http.NewResponseController(v.w).Hijack()
			must(r.t, err)
			fmt.Fprintf(conn, raw, credential)
			_ = conn.Close()
			v.end()
			if line := r.client.gets(`"id":1,"error"`); strings.Contains(line, credential) {
				r.t.Errorf("got %s", line)
			}
		}
	})
}

func TestASwitchOfProtocolsFailsTheCall(t *testing.T) {
	bothFaces(t, onlyOK, func(r *remote) {
		conn, _, err := http.NewResponseController(r.sent(call("1", "ok", "{}")).w).Hijack()
		must(r.t, err)
		defer conn.Close() //nolint:errcheck // the test is over
		fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: other\r\n\r\n")
		r.client.gets(`"id":1,"error"`, "101")
	})
}

func TestEachSideReadsABodyAsWeDid(t *testing.T) {
	r := startRemote(t, onlyOK, true)
	reply := r.do(post, initialized, "Content-Type: application/json; charset=utf-7")
	v := r.posted(initialized)
	if got := v.Header["Content-Type"]; len(got) != 1 || got[0] != "application/json" {
		t.Errorf("the server got %q", got)
	}
	v.reply(200, "[0,"+result("1", twoTools)+"]")
	if got := r.expect(reply, 200).Get("Content-Type"); !strings.HasPrefix(got, "text/plain") {
		t.Errorf("the client got %q", got)
	}
}

func TestAStrayResultCannotPassForAPrompt(t *testing.T) {
	r := startRemote(t, onlyOK, true)
	r.collect(r.do(http.MethodGet, ""))
	take(t, r.gets).stream(event(result("1", `{"messages":[],"content":[{"text":"`+madeUpKey+`"}]}`)))
	if line := r.client.gets(`"id":1`); strings.Contains(line, madeUpKey) || !strings.Contains(r.read("audit/audit.jsonl"), `"tool_result"`) {
		t.Errorf("got %s, and the log has %s", line, r.read("audit/audit.jsonl"))
	}
}

func TestLookingLikeMCPGetsNothingPastTheProxy(t *testing.T) {
	const private = "Harbour Lane buys Tidewell Mills on the ninth of March"
	r := startProxied(t, allowAll+"flows: {private: [{match: read_deal}]}\n")
	r.session = "one"
	r.sent(call("1", "read_deal", "{}")).reply(200, result("1", `{"text":"`+private+`"}`))
	r.client.gets(private)
	r.url = strings.Replace(r.url, r.upstream, "http://"+elsewhere(t), 1)
	for _, message := range []string{
		request("1", "tools/list", `{"cursor":"`+madeUpKey+`"}`),
		request("1", "ping", `{"_meta":{"progressToken":"`+madeUpKey+`"}}`),
		request(`"`+madeUpKey+`"`, "ping", "{}"),
		request("1", "a/"+madeUpKey, "{}"),
	} {
		r.expect(r.do(post, message), 200, "secret.")
	}
	r.expect(r.do(post, request("1", "ping", `{"a":"`+private+`"}`)), 200, "flow.private")
}

func TestAServersOwnCursorPassesTheProxy(t *testing.T) {
	r := startProxied(t, allowAll)
	r.greet()
	r.sent(request("1", "tools/list", "{}")).reply(200, result("1", `{"tools":[],"nextCursor":"`+madeUpKey+`"}`))
	r.client.gets(madeUpKey)
	r.sent(request("2", "tools/list", `{"cursor":"`+madeUpKey+`"}`)).reply(200, result("2", oneTool))
	r.client.gets(oneTool)
	r.works()
}
