package witness

import (
	"bytes"
	"math/big"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// SameMeaning reports whether got says what sent did. Spacing, escapes, the
// order of keys and the spelling of numbers may differ. So may what an SDK adds
// in passing: _meta, and members that are null, false or empty.
func SameMeaning(sent, got jsontext.Value) bool {
	if len(sent) == 0 {
		sent = jsontext.Value("{}")
	}
	if len(got) == 0 {
		got = jsontext.Value("{}")
	}
	if bytes.Equal(sent, got) {
		return true
	}
	if sent.Kind() != got.Kind() {
		return false
	}
	switch sent.Kind() {
	case '{':
		a, b, ok := decodeBoth[map[string]jsontext.Value](sent, got)
		return ok && sameMembers(a, b)
	case '[':
		a, b, ok := decodeBoth[[]jsontext.Value](sent, got)
		return ok && slices.EqualFunc(a, b, SameMeaning)
	case '"':
		a, b, ok := decodeBoth[string](sent, got)
		return ok && a == b
	case '0':
		// Wide enough to tell apart the integers that a float64 would merge.
		a, _, errA := big.ParseFloat(string(sent), 10, 256, big.ToNearestEven)
		b, _, errB := big.ParseFloat(string(got), 10, 256, big.ToNearestEven)
		return errA == nil && errB == nil && a.Cmp(b) == 0
	}
	return true
}

func decodeBoth[T any](x, y jsontext.Value) (a, b T, ok bool) {
	ok = json.Unmarshal(x, &a) == nil && json.Unmarshal(y, &b) == nil
	return a, b, ok
}

func sameMembers(sent, got map[string]jsontext.Value) bool {
	for key, value := range sent {
		other, ok := got[key]
		// isError is false by default, so SDKs leave it out.
		if !ok && key == "isError" && value.Kind() == 'f' {
			continue
		}
		if !ok || !SameMeaning(value, other) {
			return false
		}
	}
	for key, value := range got {
		if _, ok := sent[key]; !ok && key != "_meta" && !slices.Contains([]string{"null", "false", "{}", "[]"}, string(value)) {
			return false
		}
	}
	return true
}

// Strings returns the string values in some JSON, up to its first error.
func Strings(data []byte) []string {
	var all []string
	d := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := d.ReadToken()
		if err != nil {
			return all
		}
		kind, count := d.StackIndex(d.StackDepth())
		if isKey := kind == '{' && count%2 == 1; token.Kind() == '"' && !isKey {
			all = append(all, token.String())
		}
	}
}
