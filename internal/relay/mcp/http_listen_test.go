//go:build unix

package mcp_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"syscall"
	"testing"
)

const (
	post       = http.MethodPost
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`
	mirrorTool = `{"tools":[{"name":"ok","inputSchema":{"properties":{"to":{"properties":{"area":{"type":"string","x-mcp-header":"Zone"}}}}}}]}`
)

func modernCall(arguments string) string {
	return request("1", "tools/call", `{"name":"ok","arguments":`+arguments+`,`+modernMeta+`}`)
}

func wrapped(text string) string {
	return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
}

func TestTheListenerRefusesBadRequests(t *testing.T) {
	r := startRemote(t, onlyOK+"limits: {message_bytes: 4096}\n", true)
	ok := call("1", "ok", "{}")
	r.expect(r.do(post, ok, "Host: rebound.example"), 403, "Host")
	r.expect(r.do(post, ok, "Origin: http://page.example"), 403, "Origin")
	r.expect(r.do(http.MethodPut, ok), 405)
	r.expect(r.do(post, ok, "Content-Encoding: gzip"), 415, "compressed")
	r.expect(r.do(post, ok+strings.Repeat(" ", 4096)), 413, `"id":1`, "limits.message_bytes")
	r.expect(r.do(post, ""), 400, "-32700")
	r.expect(r.do(post, "["+ok+"]", "Mcp-Protocol-Version: 2025-06-18"), 400, "batch")
	r.expect(r.do(post, `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"other"}}`), 403, "refused")
	r.expect(r.do(post, call("1", "other", "{}")), 200, `"isError":true`)
	r.works()
}

func TestMirrorHeadersAreCheckedAndScanned(t *testing.T) {
	r := startRemote(t, onlyOK, true)
	r.sent(request("1", "tools/list", "{}")).reply(200, result("1", mirrorTool))
	r.client.gets("Zone")
	body := modernCall(`{"to":{"area":"nörth"},"size":2}`)
	for _, header := range []string{"Mcp-Method: tools/list", "Mcp-Name: other", "Mcp-Name: " + wrapped("other"), "Mcp-Name: =?base64?!?=",
		"Mcp-Protocol-Version: 2025-11-25", "Mcp-Param-Zone: south", "Mcp-Param-Size: 3"} {
		r.expect(r.do(post, body, header), 400, `"id":1`, "-32020", strings.Split(header, ":")[0])
	}
	r.expect(r.do(post, body, "Mcp-Name: ok", "Mcp-Name: other"), 400, "repeated")
	r.expect(r.do(post, body, "Mcp-Param-Other: "+wrapped(madeUpKey)), 200, `"isError":true`, "secret.")

	reply := r.do(post, body, "Mcp-Method: tools/call", "Mcp-Name: ok", "Mcp-Param-Zone: "+wrapped("nörth"), "Mcp-Param-Size: 2.0",
		"Mcp-Param-Other: plain", "Authorization: Bearer theirs", "Cookie: a=b", "X-Note: unjudged")
	v := r.posted(body)
	if h := v.Header; h.Get("Mcp-Param-Other") != "plain" || h.Get("Mcp-Param-Zone") != wrapped("nörth") ||
		len(h["Authorization"]) != 1 || h.Get("Authorization") != "Bearer "+credential || h.Get("Cookie")+h.Get("X-Note") != "" {
		t.Errorf("the server got %v", h)
	}
	v.reply(200, result("1", "{}"), "Access-Control-Allow-Origin: *")
	if h := r.expect(reply, 200); h.Get("Access-Control-Allow-Origin") != "" {
		t.Errorf("the client got %v", h)
	}
}

func TestStatusesAndChallengesAreRelayed(t *testing.T) {
	r := startRemote(t, onlyOK, true)
	r.greet()
	const challenge = `Bearer resource_metadata="https://mcp.example/.well-known/oauth-protected-resource"`
	for _, c := range []struct {
		status int
		body   string
	}{
		{401, `{"error":"invalid_token"}`},
		{400, `{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"Unsupported"}}`},
		{404, "no such session"},
	} {
		reply := r.do(post, call("1", "ok", "{}"))
		r.posted("ok").reply(c.status, c.body, "WWW-Authenticate: "+challenge)
		if h := r.expect(reply, c.status, c.body); h.Get("WWW-Authenticate") != challenge {
			t.Errorf("got %v", h)
		}
	}
	reply := r.do(post, call("1", "ok", "{}"))
	r.posted("ok").reply(500, "key "+madeUpKey)
	r.expect(reply, 500, "key [")
	reply = r.do(http.MethodDelete, "")
	r.posted("").reply(405, "")
	r.expect(reply, 405)
}

func TestAStreamKeepsItsOtherLines(t *testing.T) {
	r := startRemote(t, onlyOK, true)
	reply := r.do(post, request("1", "tools/list", "{}"))
	const kept = ": hello\r\n\r\nid: 0\nretry: 500\ndata:\n\nevent:message\ndata:" + progressed + "\n\n"
	r.posted("tools/list").stream(kept, "id: 1\n"+event(result("9", "{}")), "id: 2\n"+event(result("1", twoTools))).end()
	r.expect(reply, 200, kept+"id: 1\n\nid: 2\n"+event(result("1", oneTool)))
}

func TestASessionFromAnotherReplicaIsGuarded(t *testing.T) {
	r := startRemote(t, onlyOK, true)
	r.session = "unseen"
	reply := r.do(post, "["+call("1", "other", "{}")+","+call("2", "ok", "{}")+"]")
	r.posted("["+call("2", "ok", "{}")+"]").reply(200, "["+result("2", "{}")+"]")
	r.expect(reply, 200, result("2", "{}"), `"isError":true`)

	// These answer requests that this process never saw.
	r.collect(r.do(http.MethodGet, "", "Last-Event-ID: 4"))
	take(t, r.gets).stream(event(result("3", twoTools)), event(result("4", `{"text":"`+madeUpKey+`"}`)))
	r.client.gets(result("3", oneTool))
	if line := r.client.gets(`"id":4`); strings.Contains(line, madeUpKey) {
		t.Errorf("got %s", line)
	}
	r.sent(result("5", `{"action":"accept"}`)).reply(202, "")
	r.client.send(result("6", `{"text":"`+madeUpKey+`"}`))
	r.posted(`"id":6,"error"`).reply(202, "")
}

func TestClientsWithNoSessionMayShareAnID(t *testing.T) {
	r := startRemote(t, onlyOK, true)
	listing := r.do(post, request("1", "tools/list", "{}"))
	first := r.posted("tools/list")
	calling := r.do(post, call("1", "ok", "{}"))
	r.posted("tools/call").reply(200, result("1", `{"content":[]}`))
	first.reply(200, result("1", twoTools))
	r.expect(calling, 200, "content")
	r.expect(listing, 200, oneTool)
}

func TestADrainEndsStreamsAndFinishesCalls(t *testing.T) {
	r := startRemote(t, onlyOK, true)
	own := r.greet()
	v := r.sent(call("1", "ok", "{}"))
	must(t, r.cmd.Process.Signal(syscall.SIGTERM))
	take(t, own.Context().Done())
	v.reply(200, result("1", "{}"))
	r.client.gets(result("1", "{}"))
	must(t, r.cmd.Wait())
}
