package mcp

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stockade.example/stockade/internal/strictjson"
)

const (
	hello = `"name":"post","arguments":{"text":"hello"}`
	meta  = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`

	privateRules = "default: allow\nflows: {private: [{under: /deals}]}\n"
	private      = "The merger with Halvorsen Marine closes on the ninth of March at forty million."
)

func (b *bubble) call(method, members string) { b.client.asks(1, method, "{"+members+","+meta+"}") }

// reply returns the members with which a retry answers our question.
func reply(asked strictjson.Value, result string) string {
	return fmt.Sprintf(`,"requestState":%s,"inputResponses":{%q:%s}`, asked.Get("result", "requestState"), inputName, result)
}

// approved makes a stateless call, accepts our question, and returns what the server gets.
func (b *bubble) approved(method, members string) strictjson.Value {
	b.t.Helper()
	b.call(method, members)
	asked := b.client.gets(`"resultType":"input_required"`, "Stockade asks")
	b.quiet()
	b.call(method, members+reply(asked, accept))
	return b.server.gets(`"params":{` + members + "," + meta + "}")
}

func (b *bubble) finish(call strictjson.Value) {
	b.server.answers(call, `{"content":[]}`)
	b.client.gets(`"content":[]`)
}

func TestOurStateWorksOnceForOneCall(t *testing.T) {
	inBubble(t, reviewed, func(b *bubble) {
		b.call(methodCallTool, hello)
		yes := reply(b.client.gets(inputName), accept)
		b.call(methodCallTool, hello+yes)
		b.finish(b.server.gets(`"params":{` + hello + "," + meta + "}"))

		for _, misuse := range []func(yes string) string{
			func(string) string { return hello + yes },
			func(yes string) string { return `"name":"post","arguments":{"text":"goodbye"}` + yes },
			func(yes string) string { return hello + strings.Replace(yes, `","input`, `x","input`, 1) },
			func(string) string { return hello + `,"inputResponses":{"stockade-approval":` + accept + "}" },
			func(yes string) string { return hello + strings.Replace(yes, inputName, "other", 1) },
			func(yes string) string { time.Sleep(stateLife); return hello + yes },
		} {
			b.call(methodCallTool, hello)
			b.call(methodCallTool, misuse(reply(b.client.gets(inputName), accept)))
			b.client.gets("Stockade asks")
			b.quiet()
		}
	})
}

func TestStatelessAnswers(t *testing.T) {
	inBubble(t, reviewed, func(b *bubble) {
		for _, c := range [][2]string{{dismiss, "waits for the user"}, {decline, "review.denied"}} {
			b.call(methodCallTool, hello)
			b.call(methodCallTool, hello+reply(b.client.gets(inputName), c[0]))
			b.client.gets(`"resultType":"complete"`, `"isError":true`, c[1])
		}
		b.client.asks(1, methodCallTool, `{"name":"post",`+strings.Replace(meta, `"elicitation":{}`, "", 1)+"}")
		b.client.gets(`"resultType":"complete"`, "waits for the user")

		b.call(methodCallTool, `"name":"post"`)
		b.call(methodCallTool, `"name":"post"`+reply(b.client.gets(inputName), widen))
		b.finish(b.server.gets())
		b.call(methodCallTool, `"name":"post","arguments":{"a":1}`)
		b.server.gets()
	})
}

func TestAPausedCallIsApprovedAndChargedOnce(t *testing.T) {
	for name, state := range map[string]string{"with a state": `,"requestState":"theirs"`, "with none": ""} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, reviewed+"budgets: [{calls: 1}]\n", func(b *bubble) {
				call, again := b.approved(methodCallTool, hello), hello+state+`,"inputResponses":{"a":{"roots":[]}}`
				for range 2 {
					b.server.answers(call, `{"resultType":"input_required","inputRequests":{"a":{"method":"roots/list"}}`+state+"}")
					b.client.gets("roots/list")
					b.call(methodCallTool, again)
					call = b.server.gets(again)
				}
				b.finish(call)
				b.call(methodCallTool, again)
				b.client.gets("Stockade asks")
			})
		})
	}
}

// learn has the session read private text.
func (b *bubble) learn() {
	b.client.asks(9, methodCallTool, `{"name":"read_file","arguments":{"path":"/deals/plan.txt"}}`)
	b.server.answers(b.server.gets(), fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, private))
	b.client.gets(private)
}

func TestPrivateRepliesToAServerAskAgain(t *testing.T) {
	for name, call := range map[string]string{"for a new reason": hello, "for the same reason": `"name":"post","arguments":{"text":"` + private[:45] + `"}`} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, privateRules+"tools: [{match: post, action: review}]\n", func(b *bubble) {
				b.learn()
				b.server.answers(b.approved(methodCallTool, call), `{"resultType":"input_required","requestState":"theirs"}`)
				b.client.gets("theirs")
				theirs := `,"requestState":"theirs","inputResponses":{"a":{"text":"` + private + `"}}`
				b.call(methodCallTool, call+theirs)
				asked := b.client.gets("Stockade asks", "flow.private", private)
				b.quiet()
				b.call(methodCallTool, call+reply(asked, accept))
				b.server.gets(`"params":{` + call + theirs + "," + meta + "}")
			})
		})
	}
}

func TestResourcesAndPromptsAreAskedAbout(t *testing.T) {
	inBubble(t, privateRules, func(b *bubble) {
		b.handshake("2025-11-25", `{"elicitation":{}}`)
		b.learn()
		for method, members := range map[string]string{
			methodGetPrompt: `"name":"a","arguments":{"text":"` + private + `"}`,
			methodRead:      `"uri":"https://example.com/?q=` + strings.ReplaceAll(private, " ", "%20") + `"`,
		} {
			b.server.answers(b.approved(method, members), `{"resultType":"input_required","requestState":"theirs"}`)
			b.client.gets("theirs")
			b.call(method, members+`,"requestState":"theirs"`)
			b.finish(b.server.gets("theirs"))

			b.client.asks(1, method, "{"+members+"}")
			b.client.answers(b.client.gets(methodElicit), accept)
			b.finish(b.server.gets(members))
			b.client.asks(1, method, "{"+members+"}")
			b.client.answers(b.client.gets(methodElicit), decline)
			b.client.gets(`"code":-31403`, "review.denied")
		}
	})
}
