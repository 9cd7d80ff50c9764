package guard

import (
	"encoding/base64"
	"fmt"
	"strings"

	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/strictjson"
)

// inbound takes the secrets out of what is about to reach the agent.
func (in *inspection) inbound() {
	e := in.event
	var edits []strictjson.Edit
	for leaf := range e.Content.Leaves(e.Skip...) {
		key, text := in.keyOf(leaf), leaf.Bytes()
		matches := in.secrets.Scan(text, key)
		if len(matches) == 0 {
			continue
		}
		if cuts := in.toRedact(leaf, text, matches); len(cuts) > 0 {
			edits = append(edits, strictjson.Edit{Old: leaf.Raw, New: redact(leaf, text, cuts, len(edits))})
		}
	}
	if edits != nil && in.decision.Verdict == Redact {
		in.decision.Redacted = e.Content.Edit(edits...)
	}
}

func (in *inspection) toRedact(leaf *strictjson.Leaf, text []byte, matches []secret.Match) []secret.Match {
	path, urls := in.pathOf(leaf), urlReader{text: text}
	cuts := matches[:0]
	for _, m := range matches {
		switch m.Kind {
		case secret.Example, secret.Wallet, secret.Marker:
		case secret.Unread:
			in.sound(alarm{Finding: m.Finding, path: path, verdict: Warn, what: unreadText})
		default:
			// Redacting a download link would break it.
			if !urls.signs(m) && in.sound(alarm{Finding: m.Finding, path: path, verdict: Redact, what: "held a secret, which was replaced by a marker"}) {
				cuts = append(cuts, m)
			}
		}
	}
	return cuts
}

// pathOf returns the path of the leaf being visited, which is worked out at most once.
func (in *inspection) pathOf(leaf *strictjson.Leaf) func() string {
	path := ""
	return func() string {
		if path == "" {
			path = leaf.Path(in.event.Root)
		}
		return path
	}
}

// redact returns a leaf with markers in place of cuts, keeping the JSON valid
// and each value of its type, since clients check results against schemas.
func redact(leaf *strictjson.Leaf, text []byte, cuts []secret.Match, serial int) strictjson.Value {
	if leaf.Raw.Kind() == strictjson.Number {
		return strictjson.Value("0")
	}
	if key := string(leaf.Key()); (key == "data" || key == "blob") && isBase64(text) {
		return strictjson.Quote(base64.StdEncoding.EncodeToString([]byte(secret.MarkerFor(cuts[0].Rule))))
	}
	out, done := append(make(strictjson.Value, 0, len(leaf.Raw)+64), '"'), 0
	for _, m := range cuts {
		out = append(strictjson.AppendText(out, text[done:m.Start]), secret.MarkerFor(m.Rule)...)
		done = m.End
	}
	out = strictjson.AppendText(out, text[done:])
	if leaf.IsKey {
		out = fmt.Appendf(out, " #%d", serial) // keeps the keys distinct
	}
	return append(out, '"')
}

func isBase64(text []byte) bool {
	for _, c := range text {
		if !isAlphanumeric(c) && strings.IndexByte("+/=", c) < 0 {
			return false
		}
	}
	return len(text)%4 == 0
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }
