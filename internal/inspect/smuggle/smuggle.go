// Package smuggle finds data encoded into host names, URL paths and queries,
// where it leaves the machine without looking like an upload.
package smuggle

import "stockade.example/stockade/internal/inspect/ascii"

// A Finding is a sign of smuggled data.
type Finding struct {
	Rule  string
	Score float64 // 0 to 1
	Sure  bool    // evidently encoded data; false for high entropy alone
}

const (
	ruleHost    = "secret.smuggled-host"
	rulePath    = "secret.smuggled-path"
	ruleEntropy = "secret.entropy"
)

// A level is how strongly something looks like smuggled data.
type level int

const (
	ordinary level = iota
	suspect
	evident
)

// URL examines a request's host, in its original case, and its path and query,
// as written. It returns each rule at most once, and entropy only on its own.
func URL(host, pathAndQuery string) []Finding {
	inHost, inPath := judgeHost(host), judgeTarget(pathAndQuery)
	var found []Finding
	if inHost == evident {
		found = append(found, Finding{ruleHost, 0.95, true})
	}
	if inPath == evident {
		found = append(found, Finding{rulePath, 0.9, true})
	}
	if max(inHost, inPath) == suspect {
		return entropy()
	}
	return found
}

// Value examines an outward argument, header or body, and reports it if it is
// one opaque blob. key is its name, or nil. The finding is never Sure.
func Value(text, key []byte) []Finding {
	const (
		minValue = 32
		sample   = 512 // enough to judge a blob by
	)
	if len(text) < minValue {
		return nil
	}
	for _, c := range text {
		if !ascii.IsAlnum(c) && c != '+' && c != '/' && c != '-' && c != '_' && c != '=' && c != '\n' && c != '\r' {
			return nil
		}
	}
	head := string(text[:min(len(text), sample)])
	if !isBlob(head) || isMedia(head) || len(text) < maxHandle && namesHandle(string(key)) {
		return nil
	}
	if len(text) < sample && isIdentifier(base64Std.leadingText(head)) {
		return nil
	}
	return entropy()
}

func entropy() []Finding { return []Finding{{Rule: ruleEntropy, Score: 0.5}} }
