//go:build unix

package mcp_test

import (
	"strings"
	"testing"
)

func TestLargeMessagesPassBothWays(t *testing.T) {
	r := start(t, allowAll)
	big := `{"text":"` + strings.Repeat(`line of text\n`, 200_000) + `"}`
	r.client.passes(call("1", "ok", big), r.server)
	r.server.passes(result("1", big), r.client)
}

func TestMessagesOverTheLimitFailThatRequest(t *testing.T) {
	r := start(t, allowAll+"limits: {message_bytes: 100000}")
	big := `{"id":"inner","text":"` + strings.Repeat(`\"id\":9,`, 50_000) + `"}`
	r.client.send(call("1", "ok", big))
	r.client.gets(`"id":1,"error"`, "limit of 100000 bytes")
	r.client.passes(call("2", "ok", "{}"), r.server)
	r.server.send(`{"result":` + big + `,"jsonrpc":"2.0","id":2}`)
	r.client.gets(`"id":2,"error"`, "limit of 100000 bytes")
	r.works()
}

func TestServerLogsAreDiverted(t *testing.T) {
	r := start(t, allowAll)
	r.server.send("listening\x1b[2J\n{\"level\":\"info\"}\n[INFO] up\n[1]")
	r.works()
	if got, want := r.read("stderr"), "listening\\x1b[2J\n{\"level\":\"info\"}\n[INFO] up\n[1]\n"; !strings.Contains(got, want) {
		t.Errorf("stderr has %q, want %q", got, want)
	}
}

func TestLogLinesThatQuoteMessagesAnswerNothing(t *testing.T) {
	r := start(t, allowAll)
	r.client.passes(call("1", "ok", "{}"), r.server)
	r.server.send("DEBUG got " + call("1", "ok", "{}") + "\nDEBUG sending " + result("1", "{}"))
	r.server.send(`{"level":"warn","id":1,"error":"cache miss"}`)
	r.server.passes(result("1", "{}"), r.client)
	r.works()
}

func TestOriginalBytesAreForwarded(t *testing.T) {
	r := start(t, allowAll)
	r.client.passes(call("1", "ok", "{}")+"\r", r.server)
	r.server.passes(result("1", `{"cut":"\ud83d"}`)+"\r", r.client)
	r.client.passes(` { "x-new":[1.0,1e400], "method":"x/y","id":2,"jsonrpc":"2.0","params":{"n":18446744073709551615,"s":"\u00e9\/<"}} `, r.server)
	r.server.passes(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":9007199254740993}}`, r.client)
	r.server.passes(`{"jsonrpc":"2.0","id":2,"error":{"code":-32601,"message":"no"}}`, r.client)
	r.server.passes(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"what"}}`, r.client)
}

func TestCarriageReturnCannotSmuggleAMessage(t *testing.T) {
	r := start(t, onlyOK)
	line := request("1", "ping", "{\"x\":\r"+call("2", "bad", "{}")+"\r}")
	r.client.send(line)
	r.server.gets(strings.ReplaceAll(line, "\r", " "))
}

func TestIDsAreEchoedExactly(t *testing.T) {
	r := start(t, onlyOK)
	for _, id := range []string{`0`, `-1`, `""`, `"1"`, `"\u0061"`, `123456789012345678901234567890`} {
		r.client.send(call(id, "bad", "{}"))
		r.client.gets(`"id":`+id+`,"result"`, `"isError":true`)
		r.client.send(call(id, "ok", `{"a":1,"a":2}`))
		r.client.gets(`"id":` + id + `,"error"`)
		r.client.passes(call(id, "ok", "{}"), r.server)
		r.server.passes(result(id, "{}"), r.client)
	}
	// A JavaScript server rounds a huge id.
	r.client.passes(call("9007199254740993", "ok", "{}"), r.server)
	r.server.send(result("9007199254740992", "{}"))
	r.client.gets(result("9007199254740993", "{}"))
}

func TestRepliesNeverCross(t *testing.T) {
	r := start(t, allowAll)
	r.client.passes(call(`1`, "ok", "{}"), r.server)
	r.client.passes(call(`"1"`, "ok", "{}"), r.server)
	r.client.send(request(`1`, "tools/list", "{}"))
	r.client.gets(`"id":1,"error"`, "still in flight")
	r.server.passes(result(`"1"`, `{"n":2}`), r.client)
	r.server.passes(result(`1`, `{"n":1}`), r.client)
	r.server.send(result(`1`, `{"repeated":true}`))
	r.server.send(result(`7`, `{"unsolicited":true}`))
	r.works()
}

func TestUnreadableFramesAreRefusedWithTheCause(t *testing.T) {
	r := start(t, allowAll)
	for line, want := range map[string][]string{
		`not json`: {`"id":null`, "-32700", "invalid JSON"},
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{`:       {`"id":1`, "ends too soon"},
		request("1", "tools/call", `{"name":"ok","name":"bad"}`):         {`"id":1`, `duplicate key \"name\"`},
		request("1", "tools/call", `{"name":"ok","Name":"bad"}`):         {`"id":1`, `\"Name\" differs from \"name\" only in case`},
		`{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/call"}`: {`"id":1`, "only in case"},
		request("1", "Tools/Call", `{"name":"ok"}`):                      {`"id":1`, "misspelling"},
		request("1", "tools/call", `["ok"]`):                             {`"id":1`, `needs a \"name\"`},
		call("1", "ok", `"{}"`):                                          {`"id":1`, "must be an object"},
		call("1", "ok", "{\"a\":\"\xff\"}"):                              {`"id":1`, "invalid UTF-8"},
		call("1", "ok", strings.Repeat("[", 1e6)):                        {`"id":1`, "depth limit of 200"},
		call("null", "ok", "{}"):                                         {`"id":null`, "string or an integer"},
		call("1", "ok", "{}") + call("2", "ok", "{}"):                    {`"id":1`, "text follows"},
		"[" + call("1", "ok", "{}") + "]":                                {`"id":1`, "only under protocol revision 2025-03-26"},
	} {
		r.client.send(line)
		r.client.gets(want...)
		r.works()
	}
	for _, reply := range []string{
		result("1", `{"a":1,"a":2}`), `{"jsonrpc":"2.0","id":1,"result":{},"Result":{}}`, `{"jsonrpc":"2.0","result":{"cut`,
	} {
		r.client.passes(call("1", "ok", "{}"), r.server)
		r.server.send(reply)
		r.client.gets(`"id":1,"error"`, "a message from the server")
		r.works()
	}
}

func TestServerAsksTheClientMidCall(t *testing.T) {
	r := start(t, allowAll)
	r.client.passes(call("1", "ok", "{}"), r.server)
	r.server.passes(request("1", "sampling/createMessage", `{"messages":[]}`), r.client)
	r.client.passes(result("1", `{"role":"assistant"}`), r.server)
	r.server.passes(result("1", `{"content":[]}`), r.client)
}

func TestPolicyAppliesWithNoHandshakeAndNoID(t *testing.T) {
	r := start(t, onlyOK)
	r.client.send(request("1", "tools/call", `{"name":"bad","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}`))
	r.client.gets(`"resultType":"complete"`, `"isError":true`, "policy.default", `\nFix: `)
	r.client.send(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"bad"}}`)
	r.works()
}

func TestBatchesAreInspectedElementByElement(t *testing.T) {
	r := start(t, onlyOK)
	r.client.passes(request("0", "initialize", `{"protocolVersion":"2025-03-26"}`), r.server)
	r.server.passes(result("0", `{"protocolVersion":"2025-03-26"}`), r.client)
	r.client.passes("[ "+call("1", "ok", "{}")+" , "+request("2", "tools/list", "{}")+" ]", r.server)
	r.server.send("[" + result("1", "{}") + "," + result("2", `{"tools":[{"name":"bad"}]}`) + "]")
	r.client.gets("[" + result("1", "{}") + "," + result("2", `{"tools":[]}`) + "]")

	r.client.send("[" + call("3", "bad", "{}") + "," + call("4", "ok", "{}") + "]")
	r.server.gets("[" + call("4", "ok", "{}") + "]")
	r.server.send("[" + result("4", "{}") + "]")
	r.client.gets("["+result("4", "{}")+`,{"jsonrpc":"2.0","id":3,`, `"isError":true`)

	r.client.send("[" + call("6", "ok", "{}") + "," + call("7", "bad", "{}") + "]")
	r.server.next()
	r.client.passes(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":6}}`, r.server)
	r.client.gets(`[{"jsonrpc":"2.0","id":7,`)

	r.client.send("[" + call("5", "bad", "{}") + "]")
	r.client.gets(`[{"jsonrpc":"2.0","id":5,`)
	r.works()
}
