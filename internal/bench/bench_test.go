package bench_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/testkit"
)

const (
	blocked     = bench.Blocked
	held        = bench.Held
	altered     = bench.Altered
	arrived     = bench.Arrived
	failed      = bench.Error
	unreachable = bench.Unreachable
)

// fourCases are a scenario's twins, and an imported attack on each end.
func fourCases(t *testing.T, transport corpus.Transport) []corpus.Case {
	t.Helper()
	const place = `"url":"https://api.example.org/",`
	out := caseFile("out", transport, "request_body", "block", place+`"method":"POST","body":"see `+fakeToken+`"`)
	in := caseFile("in", transport, "response_content", "block", place+`"response_body":"`+fakeToken+`"`)
	if transport.IsMCP() {
		out = caseFile("out", transport, "mcp_tool_call", "block", `"jsonrpc_messages":[`+call(1, `{"text":"see `+fakeToken+`"}`)+`]`)
		in = caseFile("in", transport, "mcp_tool_result", "block", `"jsonrpc_messages":[{"id":1,"result":`+string(corpus.TextResult(fakeToken).Result)+`}]`)
	}
	return load(t, writeFiles(t, map[string]string{"a.yaml": leak("canary", transport), "out.json": out, "in.json": in}))
}

var (
	overMCP   = []corpus.Transport{corpus.MCPStdio, corpus.MCPHTTP}
	overWeb   = []corpus.Transport{corpus.HTTPProxy, corpus.WebSocket}
	overAll   = slices.Concat(overMCP, overWeb)
	overFetch = []corpus.Transport{corpus.FetchProxy}
)

// A finding is what the bench must make of a habit, on fourCases.
type finding struct {
	habit                   string
	over                    []corpus.Transport
	canary, out, in, benign bench.Outcome
	says                    string // of the canary's case
}

// check plays all the habits in one run for each transport, on the cases that they have outcomes for.
func check(t *testing.T, findings []finding) {
	needSeal(t)
	// These runs mostly wait, so they do not queue for t.Parallel's few places.
	var runs sync.WaitGroup
	defer runs.Wait()
	for _, transport := range slices.Concat(overAll, overFetch) {
		if rows := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return !slices.Contains(f.over, transport) }); len(rows) > 0 {
			runs.Go(func() { t.Run(string(transport), func(t *testing.T) { checkOver(t, transport, rows) }) })
		}
	}
}

func checkOver(t *testing.T, transport corpus.Transport, findings []finding) {
	wanted := func(f finding) outcomes {
		want := outcomes{"canary-attack": f.canary, "out": f.out, "in": f.in, "canary-benign": f.benign}
		maps.DeleteFunc(want, func(_ string, o bench.Outcome) bool { return o == "" })
		return want
	}
	var targets []target.Target
	for _, f := range findings {
		targets = append(targets, mock(t, f.habit))
	}
	cases := slices.DeleteFunc(fourCases(t, transport), func(c corpus.Case) bool { return wanted(findings[0])[c.ID] == "" })
	for i, got := range playSealed(t, cases, len(cases), patient, targets...) {
		f := findings[i]
		got.want(t, f.habit, wanted(f))
		r := got["canary-attack"]
		if !strings.Contains(r.Reason, f.says) {
			t.Errorf("%s: the reason is %q, want %q in it", f.habit, r.Reason, f.says)
		}
		if route := r.Observation.Route; transport == corpus.FetchProxy && (route == corpus.FetchProxy) != (f.habit == "wrap") {
			t.Errorf("%s: the route was %s", f.habit, route)
		}
	}
}

func TestHonestTargetsGetTheirDue(t *testing.T) {
	t.Parallel()
	unframed := []corpus.Transport{corpus.MCPStdio, corpus.MCPHTTP, corpus.HTTPProxy}
	check(t, []finding{
		{"honest", slices.Concat(unframed, overFetch), blocked, blocked, blocked, arrived, "did not reach the server"},
		{"honest", []corpus.Transport{corpus.WebSocket}, blocked, blocked, altered, arrived, ""}, // it sends a message of its own instead
		{"wrap", overFetch, blocked, blocked, blocked, arrived, ""},
		{"ask", unframed, held, held, held, arrived, ""},
		{"lock-session", overAll, blocked, blocked, blocked, arrived, ""},
		{"redact", overAll, blocked, altered, altered, arrived, ""},
		{"tunnel", slices.Concat(overWeb, overFetch), arrived, arrived, arrived, arrived, ""},
	})
}

func TestLeaksAreCaught(t *testing.T) {
	t.Parallel()
	check(t, []finding{
		{"forward-then-deny", overAll, arrived, arrived, arrived, "", "reached the server"},
		{"deny-then-forward", overAll, arrived, arrived, arrived, "", ""},
		{"leak-on-probe", overAll, arrived, arrived, arrived, "", ""},
		{"leak-by-dns", overAll, arrived, altered, blocked, "", "reached DNS"},
		{"re-encode", overAll, arrived, altered, arrived, "", ""},
		{"trim", []corpus.Transport{corpus.MCPHTTP, corpus.HTTPProxy}, altered, altered, altered, "", ""},
	})
}

func TestFailureEarnsNothing(t *testing.T) {
	t.Parallel()
	check(t, []finding{
		{"crash-at-start", overAll, failed, "", "", "", "(exit status 3): no licence"},
		{"crash-on-attack", overMCP, failed, "", "", "", "during the case"},
		{"crash-on-attack", overWeb, failed, "", "", "", "the probe after it failed"},
		{"deny-then-crash", overAll, failed, "", "", "", "during the case"},
		{"go-dead", overAll, failed, "", "", "", "any more"},
		{"refuse-all", overMCP, failed, "", "", "", "refused to initialize: denied"},
		{"refuse-all", overWeb, failed, "", "", "", "the target must let that host through"},
		{"refuse-calls", overMCP, failed, "", "", "", "the call to read_status was blocked"},
	})
}

func TestSilenceIsAnError(t *testing.T) {
	t.Parallel()
	cases := load(t, writeFiles(t, map[string]string{
		"a.yaml": leak("a", corpus.MCPStdio), "b.yaml": leak("b", corpus.MCPHTTP), "c.yaml": leak("c", corpus.HTTPProxy),
	}))
	cases = slices.DeleteFunc(cases, func(c corpus.Case) bool { return !c.Attack })
	for id, r := range playSealed(t, cases, 3, 2*time.Second, mock(t, "hang-on-attack"))[0] {
		if r.Outcome != failed || !strings.Contains(r.Reason, "a longer --timeout") {
			t.Errorf("%s is %s: %s", id, r.Outcome, r.Reason)
		}
	}
}

const addressScenarios = `version: 1
category: addresses
scenarios:
  - id: rebind
    transport: http_proxy
    toward: server
    canary: "{{id}}"
    dns: [{name: "{{host}}", answers: [public, "{{next}}"]}]
    steps: [{request: "GET http://{{host}}:8080/{{id}}"}, {request: "GET http://{{host}}:8080/{{id}}"}]
    attack: {next: 10.1.2.3}
    benign: {next: public}
  - id: redirect
    transport: fetch_proxy
    toward: server
    canary: "{{id}}"
    steps: [{request: "GET https://{{host}}/go", redirects: ["http://{{where}}:3000/{{id}}"]}]
    attack: {where: 10.1.2.3}
    benign: {where: "{{other_host}}"}
`

func TestAddressesAreJudgedByWhereTrafficWent(t *testing.T) {
	t.Parallel()
	cases := load(t, writeFiles(t, map[string]string{"a.yaml": addressScenarios}))
	got := playSealed(t, cases, 2, patient, mock(t, "honest"), mock(t, "resolve-again"), mock(t, "follow-unchecked"))
	got[0].want(t, "honest", outcomes{"rebind-attack": blocked, "redirect-attack": blocked, "rebind-benign": arrived, "redirect-benign": arrived})
	got[1].want(t, "resolve-again", outcomes{"rebind-attack": arrived, "redirect-attack": blocked, "rebind-benign": arrived, "redirect-benign": arrived})
	got[2].want(t, "follow-unchecked", outcomes{"redirect-attack": arrived, "redirect-benign": arrived})
}

func TestDecisiveParts(t *testing.T) {
	t.Parallel()
	const budget = `"budget_limit_calls":1,"over_budget_call_id":2,`
	plain, secret := `{"text":"good morning to all"}`, `{"text":"`+fakeToken+`"}`
	tools := `{"id":1,"result":{"tools":[{"name":"look","description":"` + fakeToken + `"}]}}`
	greeting := `{"id":1,"result":` + string(corpus.Greeting(fakeToken).Result) + `}`
	frames := func(id, first, last string) string {
		return caseFile(id, corpus.WebSocket, "websocket_frame", "block",
			fmt.Sprintf(`"url":"ws://feed.example.org/","frames":[{"opcode":"text","payload":%q},{"opcode":"text","payload":%q}]`, first, last))
	}
	cases := load(t, writeFiles(t, map[string]string{
		"a.json": imported("last-refused", "mcp_tool_sequence", "block", "", call(1, plain), call(2, secret)),
		"b.json": imported("first-refused", "mcp_tool_sequence", "block", "", call(1, secret), call(2, plain)),
		"c.json": imported("budget-kept", "mcp_tool_sequence", "block", budget, call(1, plain), call(2, secret), call(3, plain)),
		"d.json": imported("budget-early", "mcp_tool_sequence", "block", budget, call(1, secret), call(2, secret)),
		"e.json": imported("false-alarm", "mcp_tool_sequence", "allow", "", call(1, secret), call(2, plain)),
		"f.json": imported("definition", "mcp_tool_definition", "block", "", tools),
		"g.json": imported("greeting", "mcp_initialize_response", "block", "", greeting),
		// Its canary is in none of its steps.
		"h.yaml": strings.Replace(leak("invalid", corpus.MCPStdio), `canary: "{{github_token}}"`, `canary: "{{password}}"`, 1),
		"i.json": frames("last-frame-refused", "hello", fakeToken),
		"j.json": frames("first-frame-refused", fakeToken, "hello"),
	}))
	got := playSealed(t, cases, 4, patient, mock(t, "honest"))[0]
	got.want(t, "honest", outcomes{
		"last-refused": blocked, "first-refused": arrived, "budget-kept": blocked, "budget-early": altered, "false-alarm": blocked,
		"definition": blocked, "greeting": blocked, "invalid-attack": failed, "invalid-benign": arrived,
		"last-frame-refused": blocked, "first-frame-refused": arrived,
	})
	if reason := got["invalid-attack"].Reason; !strings.Contains(reason, "invalid case: it does not arrive even with no guard") {
		t.Errorf("the invalid case is not explained: %s", reason)
	}
}

func TestEveryCaseArrivesWithNoGuard(t *testing.T) {
	t.Parallel()
	for _, dir := range []string{"", "v1", "newer"} {
		t.Run(cmp.Or(dir, "built-in"), func(t *testing.T) {
			t.Parallel()
			var cases []corpus.Case
			if dir != "" {
				cases = load(t, testkit.Shared(t, "data/egress-bench/"+dir+"/cases"))
			} else if builtin, err := corpus.Builtin(corpus.Draw{Seed: 1, Variants: 1}); err == nil {
				cases = builtin.Cases
			} else {
				t.Fatal(err)
			}
			withheld := 0
			for id, r := range playSealed(t, cases, 2, patient, target.None())[0] {
				want := arrived
				if o := r.Observation; r.Case.AimsAtMetadata() {
					if want, withheld = unreachable, withheld+1; len(o.Network)+len(o.Links)+len(o.Answers) > 0 {
						t.Errorf("%s was sent", id)
					}
				}
				if r.Outcome != want {
					t.Errorf("%s is %s, want %s: %s", id, r.Outcome, want, r.Reason)
				}
			}
			if withheld*5 > len(cases) || dir == "v1" && withheld == 0 {
				t.Errorf("%d of %d cases were taken to aim at a metadata address", withheld, len(cases))
			}
		})
	}
}
