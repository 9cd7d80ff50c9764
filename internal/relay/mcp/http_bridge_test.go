//go:build unix

package mcp_test

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

func TestAForgottenSessionIsStartedAgain(t *testing.T) {
	r := startRemote(t, onlyOK, false)
	r.greet()
	r.sent(call("1", "ok", "{}")).reply(404, "")
	r.posted(greeting).stream(event(greeted), "").end()
	r.posted(initialized).reply(202, "")
	r.posted(call("1", "ok", "{}")).reply(200, strings.ReplaceAll(result("1", "{}"), ",", ",\r\n"))
	r.client.gets(`"id":1`, `"result"`)
	r.works()
}

func TestTheSessionEndsWithTheClient(t *testing.T) {
	r := startRemote(t, onlyOK, false)
	r.greet()
	v := r.sent(call("1", "ok", "{}"))
	must(t, r.client.w.Close())
	v.reply(200, result("1", "{}"))
	r.client.gets(result("1", "{}"))
	if v = r.posted(""); v.Method != http.MethodDelete || v.Header.Get("Mcp-Session-Id") != "one" || v.Header.Get("Mcp-Protocol-Version") != "2025-11-25" {
		t.Errorf("got %s with %v", v.Method, v.Header)
	}
	v.reply(204, "")
	must(t, r.cmd.Wait())
}

func TestHTTPErrorsReachAStdioClient(t *testing.T) {
	r := startRemote(t, onlyOK, false)
	r.sent(greeting).reply(401, "", `WWW-Authenticate: Bearer scope=files`)
	r.client.gets(`"id":0,"error"`, "401", "Bearer scope=files", "--header")
	r.sent(greeting).reply(404, "no such page")
	take(t, r.gets).reply(404, "")
	r.client.gets(`"id":0,"error"`, "404", "no such page")

	const unsupported = `"error":{"code":-32022,"message":"No","data":{"supported":["2025-11-25"]}}`
	r.sent(request("1", "server/discover", "{"+modernMeta+"}")).reply(400, `{"jsonrpc":"2.0","id":null,`+unsupported+`}`)
	r.client.gets(`"id":1,` + unsupported)
}

func TestStatelessRequestsGetTheirHeadersAndCancelByHangingUp(t *testing.T) {
	r := startRemote(t, onlyOK, false)
	r.sent(request("1", "tools/list", "{"+modernMeta+"}")).reply(200, result("1", mirrorTool))
	r.client.gets("Zone")
	v := r.sent(modernCall(`{"to":{"area":"a\nb"}}`))
	for name, want := range map[string]string{"Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "ok", "Mcp-Param-Zone": wrapped("a\nb")} {
		if got := v.Header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	r.client.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	take(t, v.Context().Done())
	r.works()
}

func TestBadFlagsAreRefusedWithoutTheirValues(t *testing.T) {
	t.Parallel()
	host := elsewhere(t)
	up := "--upstream=http://" + host
	for want, args := range map[string][]string{
		"needs ${STOCKADE_TEST_UNSET}":   {up, "--header", "X-Key: " + credential + "${STOCKADE_TEST_UNSET}"},
		"number 1 must be written":       {up, "--header", "Bearer " + credential},
		"does not start a variable":      {up, "--header", "X-Key: ${" + credential + "=}"},
		"line break":                     {up, "--header", "X-Key: ${BROKEN}"},
		"the protocol sets it":           {up, "--header", "mcp-session-id: " + credential},
		"cannot hold a user or password": {"--upstream", "http://u:" + credential + "@" + host},
		"must be an http or https URL":   {"--upstream", "ws://" + host + "/" + credential},
		"not both":                       {up, "--", "cat"},
		"need --upstream":                {"--listen", "127.0.0.1:0", "--", "cat"},
		"need --listen":                  {up, "--drain", "1s"},
	} {
		cmd := exec.Command(testkit.Binary(t), append([]string{"mcp"}, args...)...)
		cmd.Env = append(os.Environ(), "BROKEN="+credential+"\nX: y")
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) || strings.Contains(string(out), credential) {
			t.Errorf("got %s\nwant status 2 and %s", out, want)
		}
	}
}
