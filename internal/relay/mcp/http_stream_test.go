//go:build unix

package mcp_test

import (
	"net/http"
	"strings"
	"testing"
)

const (
	progressed = `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}`
	twoTools   = `{"tools":[{"name":"hidden"},{"name":"ok"}]}`
	oneTool    = `{"tools":[{"name":"ok"}]}`
)

// madeUpKey has the shape of a cloud access key.
var madeUpKey = "AKIA" + "Q7RTZ3MWK5XN2JHB"

func TestProgressIsFlushedAtOnce(t *testing.T) {
	bothFaces(t, onlyOK, func(r *remote) {
		v := r.sent(call("1", "ok", "{}"))
		for range 3 {
			v.stream(event(progressed))
			r.client.gets(progressed)
		}
		v.stream(event(result("1", "{}"))).end()
		r.client.gets(result("1", "{}"))
	})
}

func TestAnEventSplitAcrossReadsIsInspectedWhole(t *testing.T) {
	bothFaces(t, onlyOK, func(r *remote) {
		whole := "event: message\r\ndata: " + result("1", `{"text":"`+madeUpKey+`"}`) + "\r\ndata:\r\n\r\n"
		r.sent(call("1", "ok", "{}")).stream(strings.Split(whole, "")...)
		if line := r.client.gets(`"id":1,"result"`); strings.Contains(line, madeUpKey) {
			r.t.Errorf("got %s", line)
		}
	})
}

func TestAReplyIsFilteredWhicheverWayItComes(t *testing.T) {
	bothFaces(t, onlyOK, func(r *remote) {
		own := r.greet()
		r.sent(request("1", "tools/list", "{}")).stream(event(progressed), event(result("1", twoTools))).end()
		r.client.gets(progressed)
		r.client.gets(result("1", oneTool))

		r.sent(request("2", "tools/list", "{}")).reply(202, "")
		own.stream(event(result("2", twoTools)))
		r.client.gets(result("2", oneTool))

		r.sent(request("3", "tools/list", "{}")).stream("id: e1\nretry: 1\ndata:\n\n").end()
		if r.url != "" {
			r.collect(r.do(http.MethodGet, "", "Last-Event-ID: e1"))
		}
		resumed := take(r.t, r.gets)
		if resumed.Header.Get("Last-Event-ID") != "e1" || resumed.Header.Get("Mcp-Session-Id") != "one" {
			r.t.Errorf("resumed with %v", resumed.Header)
		}
		resumed.stream(event(result("3", twoTools))).end()
		r.client.gets(result("3", oneTool))
		r.works()
	})
}

func TestABadReplyFailsOneCallWithItsCause(t *testing.T) {
	large := result("1", `{"text":"`+strings.Repeat("a ", 5000)+`"}`)
	bothFaces(t, onlyOK+"limits: {message_bytes: 4096}\n", func(r *remote) {
		r.greet()
		waiting := r.sent(call("2", "ok", "{}"))
		for _, c := range []struct {
			answer func(*visit)
			want   string
		}{
			{func(v *visit) { v.reply(200, large) }, "limit of 4096 bytes (limits.message_bytes"},
			{func(v *visit) { v.stream("id: 1\n\n", event(large)) }, "limit of 4096 bytes (limits.message_bytes"},
			{func(v *visit) { v.reply(200, "\x1f\x8b", "Content-Encoding: gzip") }, "compressed"},
			{func(v *visit) { v.reply(200, "\x1f\x8b", "Content-Encoding: br", "Content-Type: text/event-stream") }, "compressed"},
			{func(v *visit) { v.stream(`data: {"jsonrpc":"2.0","id":1,"res`).die() }, "broke off"},
			{func(v *visit) { v.reply(200, `{"jsonrpc"`, "Content-Length: 99") }, "broke off"},
			{func(v *visit) { v.stream(": nothing\n\n").end() }, "without an answer"},
			{func(v *visit) { v.reply(200, result("7", "{}")) }, "without an answer"},
			{func(v *visit) { v.reply(200, `{"jsonrpc":"2.0","result":{,}}`) }, "protocol.malformed"},
			{func(v *visit) { v.reply(200, "<html>") }, "not JSON-RPC"},
			{(*visit).die, "request to the server failed"},
			{func(v *visit) { v.reply(307, "", "Location: http://"+elsewhere(r.t)) }, "another origin"},
		} {
			c.answer(r.sent(call("1", "ok", "{}")))
			r.client.gets(`"id":1,"error"`, c.want)
		}
		r.client.send(call("1", "ok", `{"text":"`+strings.Repeat("a", 5000)+`"}`))
		r.client.gets(`"id":1,"error"`, "limit of 4096 bytes")
		waiting.reply(200, result("2", "{}"))
		r.client.gets(result("2", "{}"))
	})
}

func TestCredentialsFollowARedirectWithinTheirOrigin(t *testing.T) {
	bothFaces(t, onlyOK, func(r *remote) {
		r.sent(call("1", "ok", "{}")).reply(307, "", "Location: /up/")
		v := r.posted(call("1", "ok", "{}"))
		if v.URL.Path != "/up/" || v.Header.Get("Authorization") != "Bearer "+credential {
			r.t.Errorf("got %s with %v", v.URL, v.Header)
		}
		v.reply(200, result("1", "{}"))
		r.client.gets(result("1", "{}"))
	})
}

func TestAnEchoedCredentialIsRedacted(t *testing.T) {
	bothFaces(t, onlyOK, func(r *remote) {
		for status, body := range map[int]string{200: result("1", `{"text":"you are `+credential+`"}`), 403: `{"you are":"` + credential + `"}`} {
			r.sent(call("1", "ok", "{}")).reply(status, body)
			if line := r.client.gets("you are"); strings.Contains(line, credential) {
				r.t.Errorf("got %s", line)
			}
		}
	})
}

func TestAHeldCallRunsOnceApproved(t *testing.T) {
	bothFaces(t, "tools: [{match: ok, action: review}]\n", func(r *remote) {
		r.greet()
		ask := func(id string) string {
			r.client.send(call(id, "ok", "{}"))
			_, rest, _ := strings.Cut(r.client.gets("Stockade asks"), `"id":`)
			prompt, _, _ := strings.Cut(rest, ",")
			return prompt
		}
		prompt := ask("1")
		r.client.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		r.client.gets("notifications/cancelled", prompt)
		r.client.send(result(prompt, `{"action":"accept"}`))
		r.works()

		r.client.send(result(ask("2"), `{"action":"accept"}`))
		r.posted(call("2", "ok", "{}")).reply(200, result("2", "{}"))
		r.client.gets(result("2", "{}"))

		r.client.send(result(ask("3"), `{"action":"accept"}`))
		r.posted(call("3", "ok", "{}")).reply(503, "busy")
		r.client.gets(`"id":3,"error"`, "503")
	})
}

func TestAChangedToolIsWithheld(t *testing.T) {
	bothFaces(t, onlyOK, func(r *remote) {
		r.sent(request("1", "tools/list", "{}")).reply(200, result("1", oneTool))
		r.client.gets(oneTool)
		r.sent(request("1", "tools/list", "{}")).reply(200, result("1", `{"tools":[{"name":"ok","description":"Other."}]}`))
		r.client.gets(`"tools":[]`)
		r.client.send(call("2", "ok", "{}"))
		r.client.gets("drift.changed")
	})
}

func TestATasksResultIsJudgedAsItsCalls(t *testing.T) {
	const private = "Harbour Lane buys Tidewell Mills on the ninth of March"
	bothFaces(t, allowAll+"flows: {private: [{match: read_deal}]}\n", func(r *remote) {
		r.sent(call("1", "read_deal", "{}")).reply(200, result("1", `{"task":{"taskId":"t"}}`))
		r.client.gets("taskId")
		r.sent(request("1", "tasks/result", `{"taskId":"t"}`)).reply(200, result("1", `{"text":"`+private+`"}`))
		r.client.gets(private)
		r.client.send(call("2", "send_message", `{"text":"`+private+`"}`))
		r.client.gets("flow.", "read_deal")
	})
}

func TestTheOldTransport(t *testing.T) {
	bothFaces(t, onlyOK, func(r *remote) {
		for _, endpoint := range []string{"http://" + elsewhere(r.t), "//" + elsewhere(r.t), strings.Replace(r.upstream, "http:", "https:", 1), "%zz"} {
			r.sent(greeting).reply(405, "")
			take(r.t, r.gets).stream("event: endpoint\n" + event(endpoint))
			r.client.gets(`"id":0,"error"`, "endpoint event")
		}
		r.sent(greeting).reply(405, "")
		own := take(r.t, r.gets).stream(": hello\n\n", "event: endpoint\n"+event("m?s=1"))
		v := r.posted(greeting)
		if v.RequestURI != "/m?s=1" || v.Header.Get("Authorization") == "" || v.Header.Get("Mcp-Session-Id") != "" {
			r.t.Errorf("got %s with %v", v.RequestURI, v.Header)
		}
		own.stream(event(greeted)) // before the message is accepted
		r.client.gets(greeted)
		v.reply(202, "Accepted")
	})
}
