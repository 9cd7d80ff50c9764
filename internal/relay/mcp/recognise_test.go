package mcp

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
)

func TestRecognise(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a"}}`
	for _, c := range []struct {
		name, method, header, body string
		want                       bool
	}{
		{"a call", "POST", "", call, true},
		{"a call by another verb", "PUT", "", call, true},
		{"a call in a GET", "GET", "", call, true},
		{"a batch", "POST", "", `[{"jsonrpc":"2.0","id":0,"method":"other"},` + call + `]`, true},
		{"a handshake", "POST", "", `{"id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`, true},
		{"a stateless extension", "POST", "", `{"id":1,"method":"tasks/get","params":{"_meta":{"` + revisionKey + `":"2026-07-28"}}}`, true},
		{"other cases", "POST", "", `{"Method":" Tools/Call","Paramſ":{}}`, true},
		{"escapes", "POST", "", `{"id":1,"\u006dethod":"tools\/call"}`, true},
		{"a repeated key", "POST", "", `{"id":1,"method":"message/send","method":"tools/call"}`, true},
		{"a fault before the method", "POST", "", `{"id":NaN,,"method":"tools/call"`, true},
		{"a byte-order mark", "POST", "", "\ufeff " + call, true},
		{"UTF-16", "POST", "", "\xff\xfe" + strings.Join(strings.Split(call, ""), "\x00"), true},
		{"a method past the part shown", "POST", "", `{"params":{"name":"a","arguments":{"b":"xxxx`, true},
		{"a response in a session", "POST", "Mcp-Session-Id: s", `{"jsonrpc":"2.0","id":1,"result":{}}`, true},
		{"rubbish with a mirror", "POST", "Mcp-Method: tools/call", `rubbish`, true},
		{"a session's stream", "GET", "Mcp-Session-Id: s", "", true},
		{"a session's end", "DELETE", "Mcp-Session-Id: s", "", true},

		{"OAuth metadata", "GET", "Mcp-Protocol-Version: 2025-06-18", "", false},
		{"any event stream", "GET", "Accept: text/event-stream", "", false},
		{"A2A", "POST", "", `{"jsonrpc":"2.0","id":1,"method":"message/send","params":{"message":{"method":"tools/call"}}}`, false},
		{"A2A's tasks", "POST", "", `{"jsonrpc":"2.0","id":1,"method":"tasks/get","params":{"id":"t"}}`, false},
		{"a language server", "POST", "", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"processId":1}}`, false},
		{"other JSON-RPC", "POST", "", `{"jsonrpc":"2.0","id":1,"method":"eth_call","params":["tools/call"]}`, false},
		{"talk of MCP", "POST", "", `{"messages":[{"content":` + string(mustJSON(call)) + `}]}`, false},
		{"prose", "POST", "", "send " + call, false},
	} {
		r := &http.Request{Method: c.method, Header: http.Header{}}
		if name, value, ok := strings.Cut(c.header, ": "); ok {
			r.Header.Set(name, value)
		}
		if got := Recognise(r, []byte(c.body)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func mustJSON(text string) []byte {
	data, _ := json.Marshal(text)
	return data
}

func FuzzRecognisesWhatALenientServerWouldRun(f *testing.F) {
	f.Add([]byte(`{"id":1,"a":[{"b":"\"}"}],"METHOD":"tools/call","params":{"name":"a"}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var lenient struct {
			Method string
			Params *struct{}
		}
		runs := json.Unmarshal(body, &lenient) == nil && lenient.Method == methodCallTool && lenient.Params != nil
		if !Recognise(&http.Request{Method: http.MethodPost}, body) && runs {
			t.Fatalf("missed %q", body)
		}
		watch, seen := Watch(), false
		for i := range len(body) - 1 {
			seen, _ = watch(body[i : i+1])
		}
		if runs && !seen {
			t.Fatalf("did not see %q before its last byte", body)
		}
	})
}
