package mcp

import (
	"fmt"
	"testing"
)

// Only the call's arguments make each result private, and a later call of the same tool must not stand in for it.
func TestAResultHasTheCauseOfItsCall(t *testing.T) {
	content := fmt.Sprintf(`"content":[{"type":"text","text":%q}]`, private)
	deferred := func(b *bubble, created string) {
		b.client.asks(1, methodCallTool, `{"name":"read_file","arguments":{"path":"/deals/plan.txt"}}`)
		b.server.answers(b.server.gets(), created)
		b.client.gets()
		b.client.asks(1, methodCallTool, `{"name":"read_file","arguments":{"path":"/public/menu.txt"}}`)
		b.finish(b.server.gets())
	}
	fetch := func(b *bubble, method, params string) {
		b.client.asks(1, method, params)
		b.server.answers(b.server.gets(), "{"+content+"}")
	}
	for name, deliver := range map[string]func(*bubble){
		"tasks/result": func(b *bubble) { deferred(b, `{"task":{"taskId":"t"}}`); fetch(b, "tasks/result", `{"taskId":"t"}`) },
		"tasks/get": func(b *bubble) {
			deferred(b, `{"resultType":"task","taskId":"t"}`)
			fetch(b, "tasks/get", `{"taskId":"t"}`)
		},
		"notification": func(b *bubble) {
			deferred(b, `{"resultType":"task","taskId":"t"}`)
			b.server.says(`"method":"notifications/tasks","params":{"taskId":"t","result":{%s}}`, content)
		},
		"resource": func(b *bubble) { fetch(b, methodRead, `{"uri":"file:///deals/plan.txt"}`) },
		"prompt":   func(b *bubble) { fetch(b, methodGetPrompt, `{"name":"records"}`) },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, "default: allow\nflows: {private: [{under: /deals}, {match: records}]}\n", func(b *bubble) {
				deliver(b)
				b.client.gets(private)
				b.post(2, private)
				b.client.gets("flow.private")
			})
		})
	}
}
