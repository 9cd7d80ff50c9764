package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/strictjson"
)

func loadIn(t *testing.T, dir, text string) (*Policy, error) {
	t.Helper()
	path := filepath.Join(dir, "p.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func mustLoad(t *testing.T, dir, text string) *Policy {
	t.Helper()
	p, err := loadIn(t, dir, "version: 1\n"+text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLoadRejects(t *testing.T) {
	const tools = "version: 1\ntools:\n  - "
	for text, want := range map[string]string{
		"default: allow": "version: missing",
		"version: 1\ninspection: {entropy: block}":                                   "must be allow, warn, review or deny",
		"version: 1\nexemptions: [{rule: secret.a}]":                                 "has no reason",
		"version: 1\nexemptions: [{rule: policy.deny, reason: r}]":                   "not an inspection rule",
		"version: 1\nexemptions: [{rule: secret.a, reason: r, tool: []}]":            "tool: is empty",
		"version: 1\nexemptions: [{rule: secret.a, reason: r, expires: 01/02/2027}]": "is not a date",
		"version: 2":                 "reads version 1",
		"version: 1\ntool: []":       `p.yaml:2:1: unknown field "tool"`,
		"version: 1\ndefault: block": "p.yaml:2: default: must be allow, review or deny",
		"version: 1\nnetwork: {allow: ['https://a.test/']}":       "is not a host",
		"version: 1\nmanifests: {a: {impact: 5}}":                 "impact must be from 0 to 4",
		"version: 1\nmanifests: {a: {data_classes: [x]}}":         "unknown data class",
		"version: 1\nlimits: {message_bytes: 0}":                  "must be from",
		tools + "{match: a, action: allow, path: {p: [x]}}":       `unknown field "path"`,
		tools + "{match: a}":                                      "p.yaml:3: tools[0]: has no action",
		tools + "{match: [], action: allow}":                      "has no match",
		tools + "{match: 'a[', action: allow}":                    "not a valid glob",
		tools + "{match: 'a, b', action: deny}":                   "write a list",
		tools + "{match: a/, action: deny}":                       "matches nothing",
		tools + "{match: a, action: allow, when: 'args.x +'}":     "Syntax error",
		tools + "{match: a, action: allow, when: 'arg.x'}":        "undeclared reference",
		tools + "{match: a, action: allow, when: 'size(args)'}":   "must be true or false",
		tools + "{match: a, action: deny, when: 1 > 2}":           "never true",
		tools + "{match: a, action: deny, when: false}":           "never true",
		tools + "match: a\n    action: allow\n    when:\n":        "when: is empty",
		tools + "match: a\n    action: allow\n    paths:\n":       "names no argument",
		tools + "{match: a, action: allow, paths: {p: []}}":       "has no roots",
		tools + "{match: a, action: allow, paths: {p: ['a/**']}}": "is a glob",
	} {
		if _, err := loadIn(t, t.TempDir(), text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestDenyWinsInAnyOrderAndShadowingIsReported(t *testing.T) {
	rules := []string{"- {match: 'db_*', action: allow}", "- {match: [db_drop, db_write], action: review}", "- {match: '*drop', action: deny}", "- {match: db_drop, action: allow}"}
	for range rules {
		rules = append(rules[1:], rules[0])
		p := mustLoad(t, t.TempDir(), "tools:\n"+strings.Join(rules, "\n"))
		for tool, want := range map[string]Action{"db_read": Allow, "db_write": Review, "db_drop": Deny, "db_DROP": Deny, "DB_read": Deny, "other": Deny} {
			if got := p.Tool(Call{Tool: tool}); got.Action != want {
				t.Errorf("%s: %+v, want %s", tool, got, want)
			}
		}
		if reason := p.Tool(Call{Tool: "db_drop"}).Reason; !strings.Contains(reason, "p.yaml:") {
			t.Errorf("the reason does not name the rule: %s", reason)
		}
		if len(p.Warnings) != 2 || !slices.ContainsFunc(p.Warnings, func(w string) bool { return strings.Contains(w, `allow for "db_drop" is shadowed`) }) {
			t.Errorf("warnings: %q", p.Warnings)
		}
	}
}

func TestConditions(t *testing.T) {
	p := mustLoad(t, t.TempDir(), `
tools:
  - {match: gh/issue, action: allow, when: 'args.repo.owner == "acme" && args.labels.all(l, l != "x")'}
  - {match: pay, action: allow, when: 'args.amount <= 9007199254740992'}
  - {match: [push, wipe], action: allow}
  - {match: push, action: deny, when: 'has(args.force) && args.force'}
  - {match: wipe, action: deny, when: 'args.all'}
  - {match: mail, action: review, when: 'args.to == "a"'}
`)
	for _, c := range []struct {
		server, tool, args string
		want               RuleID
	}{
		{"gh", "issue", `{"repo":{"owner":"acme"},"labels":["a"]}`, RuleAllow},
		{"gh", "issue", `{"repo":{"owner":"acme"},"labels":["x"]}`, RuleCondition},
		{"gh", "issue", `{"repo":"acme"}`, RuleCondition},
		{"gh", "issue", `{"repo":{"owner":"acme","Owner":"evil"},"labels":[]}`, RuleAmbiguous},
		{"other", "gh/issue", `{"repo":{"owner":"acme"},"labels":[]}`, RuleDefault},
		{"", "pay", `{"amount":1.5}`, RuleAllow},
		{"", "pay", `{"amount":9007199254740993}`, RuleCondition},
		{"", "push", ``, RuleAllow},
		{"", "push", `{"env":{"http_proxy":"","HTTP_PROXY":""}}`, RuleAllow},
		{"", "push", `{"force":true}`, RuleDeny},
		{"", "push", `{"FORCE":true}`, RuleAmbiguous},
		{"", "wipe", `{"all":"yes"}`, RuleCondition},
		{"", "mail", `{"to":"a"}`, RuleReview},
		{"", "mail", `{}`, RuleCondition},
	} {
		got := p.Tool(Call{Server: c.server, Tool: c.tool, Arguments: strictjson.Value(c.args)})
		if got.Rule != c.want || (got.Action == Deny) != (c.want != RuleAllow && c.want != RuleReview) {
			t.Errorf("%s %s: %+v, want %s", c.tool, c.args, got, c.want)
		}
	}
}

func TestHostsAreNormalisedOnce(t *testing.T) {
	p := mustLoad(t, t.TempDir(), `network: {allow: ["LocalHost:3000", "[::1]:80", "*", "ok.paste.example"], deny: ["*.Paste.example."]}`)
	for url, want := range map[string]RuleID{
		"https://example.com/":           RuleAllow,
		"https://A.PASTE.example./x":     RuleHostDenied,
		"https://ok.paste.example/":      RuleHostDenied,
		"http://localhost.:3000/":        RuleAllow,
		"http://localhost:3001/":         RuleHostInternal,
		"http://[0:0::1]/":               RuleAllow,
		"http://[::ffff:10.0.0.1]/":      RuleHostInternal,
		"http://example.com@127.0.0.1:1": RuleHostInternal,
	} {
		if got := p.Host(address.ParseTarget(url).Hosts[0]); got.Rule != want {
			t.Errorf("%s: %+v, want %s", url, got, want)
		}
	}
	host := address.ParseTarget("http://LOCALHOST.:8080/").Hosts[0]
	if fix := p.Host(host).Fix; !strings.Contains(fix, `allow: ["localhost:8080"]`) {
		t.Errorf("the fix does not give the line: %s", fix)
	}
}

func TestConditionErrorsQuoteNoArgument(t *testing.T) {
	for _, when := range []string{`args.m[args.password] == 1`, `timestamp(args.password) > timestamp(0)`, `args.m.n == 1`} {
		p := mustLoad(t, t.TempDir(), "tools: [{match: a, action: deny, when: '"+when+"'}]")
		got := p.Tool(Call{Tool: "a", Arguments: strictjson.Value(`{"m":{},"password":"hunter2"}`)})
		if got.Rule != RuleCondition || strings.Contains(got.Reason, "hunter2") {
			t.Errorf("%s: %+v", when, got)
		}
	}
}
