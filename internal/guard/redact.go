package guard

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/strictjson"
)

// joinCuts merges two lists of spans into one that is in order and has no overlaps.
func joinCuts(a, b []inspect.Finding) []inspect.Finding {
	all := append(a, b...) //nolint:gocritic // a is not used again
	slices.SortFunc(all, func(x, y inspect.Finding) int { return cmp.Or(x.Start-y.Start, y.End-x.End) })
	joined := all[:0]
	for _, f := range all {
		if n := len(joined) - 1; n >= 0 && f.Start < joined[n].End {
			joined[n].End = max(joined[n].End, f.End)
		} else {
			joined = append(joined, f)
		}
	}
	return joined
}

// base64Keys hold files, in MCP and in A2A.
var base64Keys = []string{"data", "blob", "bytes", "raw", "fileWithBytes"}

// redact returns a leaf with markers in place of cuts, keeping the JSON valid
// and each value of its type, since clients check results against schemas.
func redact(leaf *strictjson.Leaf, text []byte, cuts []inspect.Finding, serial int) strictjson.Value {
	if leaf.Raw.Kind() == strictjson.Number {
		return strictjson.Value("0")
	}
	if key := string(leaf.Key()); slices.Contains(base64Keys, key) && isBase64(text) {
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
