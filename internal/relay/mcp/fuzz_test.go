package mcp

import (
	"encoding/json"
	"io"
	"slices"
	"testing"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/policy"
)

// FuzzNoToolCallGetsThrough reads what is forwarded as a lenient server
// would, under a policy that allows no tool.
func FuzzNoToolCallGetsThrough(f *testing.F) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"b":[1]}}}`
	f.Add([]byte(call), []byte(`{"jsonrpc":"2.0","id":1,"result":{}}`))
	f.Add([]byte(`[`+call+`,{"jsonrpc":"2.0","id":2,"method":"tools/list"}]`), []byte(`[{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"a"}],"nextCursor":"c"}}]`))
	strict, err := policy.Load("strict")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, fromClient, fromServer []byte) {
		c := newConversation(Config{Guard: guard.New(strict, guard.Setup{}), Diagnostics: io.Discard})
		c.revision = batchRevision
		sent, replied := c.frame(c.client, fromClient), c.frame(c.server, fromServer)
		for _, m := range slices.Concat(sent.onward, sent.back, replied.onward, replied.back) {
			if !json.Valid(m) {
				t.Fatalf("wrote invalid JSON: %s", m)
			}
		}
		for _, m := range sent.onward {
			if m[0] != '[' {
				m = []byte("[" + string(m) + "]")
			}
			var lenient []struct{ Method string }
			_ = json.Unmarshal(m, &lenient)
			for _, request := range lenient {
				if request.Method == methodCallTool {
					t.Fatalf("forwarded %s", m)
				}
			}
		}
	})
}
