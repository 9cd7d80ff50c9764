// Package secret finds credentials in text.
package secret

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"sync"

	"stockade.example/stockade/internal/inspect"
)

// A rule's pattern is tried only where its prefix stands.
type rule struct {
	id, prefix string
	pattern    func() *regexp.Regexp
}

func newRule(id, prefix, rest string) rule {
	return rule{"secret." + id, prefix, sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^" + regexp.QuoteMeta(prefix) + rest)
	})}
}

var rules = []rule{
	newRule("aws-access-key", "AKIA", `[A-Z0-9]{16}\b`),
	newRule("github-token", "gh", `[pousr]_[A-Za-z0-9]{30,}`),
	newRule("github-token", "github_pat_", `\w{40,}`),
	newRule("gitlab-token", "glpat-", `[\w-]{20,}`),
	newRule("slack-token", "xox", `[abprs]-\d[A-Za-z0-9-]{20,}`),
	newRule("stripe-key", "sk_", `(?:live|test)_[A-Za-z0-9]{16,}`),
	newRule("anthropic-key", "sk-ant-", `[\w-]{32,}`),
	newRule("openai-key", "sk-proj-", `[\w-]{32,}`),
	newRule("google-api-key", "AIza", `[\w-]{35}`),
	newRule("private-key", "-----BEGIN ", `[A-Z ]{0,20}PRIVATE KEY-----\s[A-Za-z0-9+/=\s]{32,}`),
}

// Scan returns the secrets in text, in order and without overlaps.
func Scan(text []byte) []inspect.Finding {
	var found []inspect.Finding
	for _, r := range rules {
		for at := 0; ; {
			n := bytes.Index(text[at:], []byte(r.prefix))
			if n < 0 {
				break
			}
			at += n
			match := r.pattern().Find(text[at:])
			if match != nil {
				found = append(found, inspect.Finding{Class: inspect.Secret, Rule: r.id, Start: at, End: at + len(match), Score: 1})
			}
			at += max(len(match), 1)
		}
	}
	slices.SortFunc(found, func(a, b inspect.Finding) int { return cmp.Compare(a.Start, b.Start) })
	var merged []inspect.Finding
	for _, f := range found {
		if last := len(merged) - 1; last >= 0 && f.Start < merged[last].End {
			merged[last].End = max(merged[last].End, f.End)
		} else {
			merged = append(merged, f)
		}
	}
	return merged
}
