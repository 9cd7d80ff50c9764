package policy

import (
	"strings"
	"testing"
	"time"
)

func TestLoadRejectsBadFlowsBudgetsAndReview(t *testing.T) {
	for text, want := range map[string]string{
		"flows: {secret: [a]}":                          `unknown field "secret"`,
		"flows: {private: [{path: a}]}":                 `unknown field "path"`,
		"flows: {private: [{}]}":                        "flows.private[0]: labels nothing",
		"flows: {private: [{when: args.a}]}":            "labels nothing",
		"flows: {private: ['']}":                        "flows.private[0].match",
		"flows: {private: ['a[']}":                      "not a valid glob",
		"flows: {private: [~/Documents]}":               "write {under: ",
		"flows: {private: [/srv/private]}":              "write {under: ",
		"flows: {private: [{under: ['a/**']}]}":         "is a glob",
		"flows: {trusted: [{match: a, hosts: []}]}":     "hosts: is empty",
		"flows: {trusted: [{match: a, under: }]}":       "under: is empty",
		"flows: {trusted: [{hosts: 'https://a.test'}]}": "is not a host",
		"flows: {trusted: [{match: a, when: 'a +'}]}":   "Syntax error",
		"flows: {mixed: block}":                         "flows.mixed: must be",
		"budgets: [{match: a}]":                         "budgets[0]: needs calls",
		"budgets: [{calls: 0}]":                         "needs calls",
		"budgets: [{calls: 1, match: []}]":              "match: is empty",
		"budgets: [{calls: 1, per: 1h}]":                `unknown field "per"`,
		"budgets: [{calls: 1, each: customer}]":         "such as args.customer",
		"budgets: [{calls: 1, each: args.}]":            "such as args.customer",
		"budgets:\n- calls: 1\n  each:\n":               "each: is empty",
		"budgets: [{calls: 1, period: 60}]":             "is not a time",
		"budgets: [{calls: 1, period: 367d}]":           "is not a time",
		"budgets: [{calls: 1, period: ''}]":             "is not a time",
		"review: {expires: 0s}":                         "review.expires",
		"review: {expires: -1d}":                        "is not a time",
		"review: {expire: 5m}":                          `unknown field "expire"`,
	} {
		if _, err := loadIn(t, t.TempDir(), "version: 1\n"+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestLoadFlowsBudgetsAndReview(t *testing.T) {
	p := mustLoad(t, t.TempDir(), "flows: {private: [crm/*]}\nbudgets: [{calls: 2, period: 7d}, {calls: 9, each: []}]\nreview: {expires: 90s}")
	if !p.Flows.Private.Touch(Use{Call: Call{Server: "crm", Tool: "get"}}) || p.Flows.Private.Touch(Use{Call: Call{Server: "web", Tool: "get"}}) {
		t.Error("the label must apply to crm alone")
	}
	for i, want := range []string{"allows 2 calls for each session in 168h0m0s", "allows 9 calls"} {
		if got := p.Budgets[i].String(); !strings.HasSuffix(got, want) {
			t.Errorf("budget %d: %s, want %s", i, got, want)
		}
	}
	if p.ReviewLife != 90*time.Second || p.Flows.Mixed != Allow {
		t.Errorf("review lasts %s, and mixed input gets %s", p.ReviewLife, p.Flows.Mixed)
	}
}
