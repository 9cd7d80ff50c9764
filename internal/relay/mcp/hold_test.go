package mcp

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/strictjson"
)

// withForms runs a test with a client that has declared elicitation in a handshake.
func withForms(t *testing.T, test func(*bubble)) {
	inBubble(t, reviewed, func(b *bubble) {
		b.handshake("2025-11-25", `{"elicitation":{}}`)
		test(b)
	})
}

func (b *bubble) post(id int, text string) {
	b.client.asks(id, methodCallTool, fmt.Sprintf(`{"name":"post","arguments":{"text":%q}}`, text))
}

// held makes a call, and returns our question about it.
func (b *bubble) held(id int, text string) strictjson.Value {
	b.t.Helper()
	b.post(id, text)
	question := b.client.gets(methodElicit, "Stockade asks", "s/post", text)
	b.quiet()
	return question
}

func TestAcceptRunsTheCallOnce(t *testing.T) {
	withForms(t, func(b *bubble) {
		for i, result := range []string{accept, `{"action":"accept","content":{}}`, `{"action":"accept","content":null}`,
			`{"action":"accept","content":{"whole_tool":false}}`, `{"action":"accept","content":{"whole_tool":"true"}}`} {
			question := b.held(i, "hello")
			b.client.asks(100, "ping", `{}`)
			b.server.answers(b.server.gets("ping"), `{}`)
			b.client.gets(`"id":100`)

			b.client.answers(question, result)
			b.client.answers(question, result)
			b.server.answers(b.server.gets("hello"), `{"content":[]}`)
			b.client.gets(`"content":[]`)
		}
	})
}

func TestOtherAnswersRunNothing(t *testing.T) {
	withForms(t, func(b *bubble) {
		for _, reply := range []string{`"result":` + dismiss, `"result":{}`, `"result":{"action":"ACCEPT"}`,
			`"error":{"code":-1,"message":"no screen"}`, `"result":{"action":"decline","action":"accept"}`} {
			b.client.says(`"id":%s,%s`, b.held(1, "hello").Get("id"), reply)
			b.client.gets(`"id":1`, `"isError":true`, "waits for the user")
			b.waiting(1)
		}
		b.client.answers(b.held(1, "hello"), decline)
		b.client.gets(`"id":1`, "review.denied")
		b.post(2, "hello")
		b.client.gets(`"id":2`, "review.denied")
	})
}

func TestDeclineOutweighsWhatCameMeanwhile(t *testing.T) {
	withForms(t, func(b *bubble) {
		question := b.held(1, "hello")
		ids, _ := b.guard.Waiting()
		if err := b.guard.Answer(ids[0], session.ApproveOnce); err != nil {
			b.t.Fatal(err)
		}
		b.client.answers(question, decline)
		b.client.gets(`"id":1`, "declined")

		question = b.held(1, "hello")
		b.client.answers(b.held(2, "other"), widen)
		b.server.gets("other")
		b.client.answers(question, decline)
		b.client.gets(`"id":1`, "review.denied")
	})
}

func TestAPersonTakesMinutes(t *testing.T) {
	withForms(t, func(b *bubble) {
		b.client.asks(1, methodCallTool, `{"name":"post","arguments":{"text":"hello"},"_meta":{"progressToken":7}}`)
		question := b.client.gets(methodElicit)
		time.Sleep(55 * time.Second)
		last := 0.0
		for range holdFor/progressEvery - 1 {
			progress, _ := strconv.ParseFloat(string(b.client.gets(`"progressToken":7`).Get("params", "progress")), 64)
			if progress <= last || progress >= 0.01 {
				b.t.Errorf("progress went from %v to %v", last, progress)
			}
			last = progress
		}
		b.client.gets(`"id":1`, "no answer yet", "not a refusal")

		b.post(2, "hello") // no second prompt, and with no token, no progress
		time.Sleep(5 * time.Minute)
		b.client.gets(`"id":2`, "no answer yet")
		b.client.answers(question, accept)
		time.Sleep(time.Minute)
		b.quiet()
		b.post(3, "hello")
		b.server.gets(`"id":3`)
	})
}

func TestARetryJoinsTheOpenPrompt(t *testing.T) {
	withForms(t, func(b *bubble) {
		question := b.held(1, "hello")
		time.Sleep(time.Minute)
		b.client.gets("no answer yet")
		b.post(2, "hello")
		b.post(3, "hello")
		b.quiet()
		b.client.answers(question, accept)
		b.server.gets(`"id":2`)
		b.client.answers(b.client.gets(methodElicit), accept) // one approval is for one call
		b.server.gets(`"id":3`)
	})
}

func TestALateApprovalOfACancelledCallRunsNothing(t *testing.T) {
	withForms(t, func(b *bubble) {
		question := b.held(1, "hello")
		b.client.says(`"method":%q,"params":{"requestId":1}`, methodCancelled)
		b.client.gets(methodCancelled, string(question.Get("id")))
		b.waiting(0)
		b.client.answers(question, widen)
		time.Sleep(time.Minute)
		b.quiet()

		question = b.held(1, "hello")
		b.post(2, "hello")
		b.client.says(`"method":%q,"params":{"requestId":1}`, methodCancelled)
		b.client.answers(question, accept)
		b.server.gets(`"id":2`)
	})
}

func TestNobodyAnswers(t *testing.T) {
	withForms(t, func(b *bubble) {
		question := b.held(1, "hello")
		time.Sleep(16 * time.Minute)
		b.client.gets("no answer yet", "expired")
		b.client.gets(methodCancelled)
		b.client.answers(question, accept)
		b.client.answers(b.held(2, "hello"), accept)
		b.server.gets(`"id":2`)
	})
}

func TestChangedArgumentsAskAgain(t *testing.T) {
	withForms(t, func(b *bubble) {
		question := b.held(1, "hello")
		time.Sleep(time.Minute)
		b.client.gets("no answer yet")
		b.client.answers(question, accept)
		b.held(2, "hello!")
	})
}

func TestAGrantIsScopedAndExpires(t *testing.T) {
	inBubble(t, "tools: [{match: [post, mail], action: review}]\n", func(b *bubble) {
		b.handshake("2025-06-18", `{"elicitation":{}}`)
		b.client.answers(b.held(1, "hello"), widen)
		b.server.gets("hello")
		b.post(2, "again")
		b.server.gets("again")
		b.client.asks(3, methodCallTool, `{"name":"mail"}`)
		b.client.answers(b.client.gets(methodElicit, "s/mail"), decline)
		b.client.gets("review.denied")
		time.Sleep(session.GrantLife)
		b.held(4, "later")
	})
}

func TestWhatIsHeldIsBounded(t *testing.T) {
	withForms(t, func(b *bubble) {
		for i := range maxPrompts {
			b.held(i, fmt.Sprint("text ", i))
		}
		b.post(1000, "one more")
		b.client.gets(`"id":1000`, "waits for the user")
		for i := maxPrompts; i < maxHeld; i++ {
			b.post(i, "text 0")
		}
		b.quiet()
		b.post(1000, "text 0")
		b.client.gets(`"id":1000`, "waits for the user")
		b.post(1, "a second use of an id")
		b.client.gets("still in flight")
	})
}

func TestOnlyAClientWithFormsIsAsked(t *testing.T) {
	inBubble(t, reviewed, func(b *bubble) {
		for _, hello := range [][2]string{{"2025-11-25", `{}`}, {"2025-11-25", `{"elicitation":{"url":{}}}`}, {"2025-03-26", `{"elicitation":{}}`}} {
			b.handshake(hello[0], hello[1])
			b.post(1, "hello")
			b.client.gets(`"id":1`, "waits for the user")
		}
		b.handshake("2025-11-25", `{"elicitation":{"url":{},"form":{}}}`)
		b.client.says(`"method":"tools/call","params":{"name":"post"}`) // nobody waits for a notification
		b.held(1, "hello")
	})
}
