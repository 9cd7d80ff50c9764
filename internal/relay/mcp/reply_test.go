//go:build unix

package mcp_test

import "testing"

func TestAChosenCodeMakesEveryRefusalAnError(t *testing.T) {
	t.Parallel()
	for face, listen := range map[string]bool{"stdio": false, "listener": true} {
		t.Run(face, func(t *testing.T) {
			const policy = "tools: [{match: ok, action: allow}, {match: ask, action: review}]\n"
			r := startRemote(t, policy, listen, "--refusal-code", "-32001")
			r.client.send(call("1", "other", "{}"))
			r.client.gets(`"id":1,"error":{"code":-32001,`, "policy.default")
			r.client.send(call("2", "ask", "{}"))
			r.client.gets(`"id":2,"error":{"code":-32001,`, "needs review")

			const failed = `{"content":[{"type":"text","text":"No such file."}],"isError":true}`
			r.sent(call("3", "ok", "{}")).reply(200, result("3", failed))
			r.client.gets(result("3", failed))
		})
	}
}
