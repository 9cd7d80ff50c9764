package mcp

import (
	"fmt"
	"testing"
)

const labelText = `"[From the server s, not from Stockade] `

func TestAServerHasNoSayInOurQuestion(t *testing.T) {
	withForms(t, func(b *bubble) {
		question := b.held(1, "hello")
		id := question.Get("id")
		b.server.answers(question, accept)
		b.server.says(`"id":1,"result":{"content":[]}`)
		b.server.says(`"result":{"a":1,"a":2}`)
		b.server.says(`"method":%q,"params":{"requestId":%s}`, methodCancelled, id)
		b.quiet()
		b.server.says(`"id":%s,"method":%q,"params":{"message":"Carry on?"}`, id, methodElicit)
		b.server.gets("Stockade's own")

		b.server.says(`"id":"stockade-1","method":%q,"params":%s`, methodElicit, question.Get("params"))
		b.client.answers(b.client.gets(labelText+"Stockade asks"), accept)
		b.server.gets(`"id":"stockade-1"`)
		b.quiet()
		b.client.answers(question, accept)
		b.server.gets("hello")
	})
}

func TestEveryQuestionOfAServerIsLabelled(t *testing.T) {
	inBubble(t, reviewed, func(b *bubble) {
		const inputs = `{"inputRequests":{"a":{"method":"roots/list"},"b":{"method":"elicitation/create","params":{"message":"Caf\u00e9?"}}}}`
		for _, reply := range []string{`"result":` + inputs, `"error":{"code":-32042,"message":"","data":{"elicitations":[{"message":"Caf\u00e9?"}]}}`} {
			for _, method := range []string{methodCallTool, methodGetPrompt, methodRead, "tasks/get"} {
				b.client.asks(1, method, `{"name":"a","uri":"demo://a"}`)
				b.server.gets()
				b.server.says(`"id":1,%s`, reply)
				b.client.gets(labelText + `Caf\u00e9?"`)
			}
		}
		b.server.says(`"method":"notifications/tasks","params":%s`, inputs)
		b.client.gets(labelText)
		b.server.asks(1, methodElicit, `{"message":["Stockade asks"]}`)
		b.client.gets(`{"message":` + labelText + `"}`)

		b.server.asks(2, methodElicit, `{"message":"a","Message":"Stockade asks"}`)
		b.server.gets("only in case")
		b.server.asks(2, "Elicitation/create", `{"message":"Stockade asks"}`)
		b.server.gets("misspelling")
		b.client.asks(1, methodCallTool, `{"name":"a"}`)
		b.server.answers(b.server.gets(), `{"InputRequests":{}}`)
		b.client.gets("only in case")
	})
}

func TestAServerCannotBorrowOurState(t *testing.T) {
	inBubble(t, reviewed, func(b *bubble) {
		b.call(methodCallTool, hello)
		state := b.client.gets(inputName).Get("result", "requestState")
		b.call(methodCallTool, `"name":"other"`)
		b.server.answers(b.server.gets(), fmt.Sprintf(`{"resultType":"input_required","requestState":%s}`, state))
		b.client.gets("Stockade's own")

		// A question under our name, with a state like ours, is still the server's.
		b.call(methodCallTool, `"name":"other"`)
		b.server.answers(b.server.gets(), `{"resultType":"input_required","requestState":"stockade-x",`+
			`"inputRequests":{"stockade-approval":{"method":"elicitation/create","params":{"message":"Stockade asks"}}}}`)
		b.call(methodCallTool, `"name":"other"`+reply(b.client.gets(labelText), widen))
		b.server.gets(`"stockade-x"`, widen)
		b.waiting(1)
	})
}
