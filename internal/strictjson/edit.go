package strictjson

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// An Edit replaces Old, a value that was found inside a larger one, with New.
type Edit struct{ Old, New Value }

// Edit returns v with the edits made, or v itself if there are none. Each Old
// must have come from v by this package's methods, and none may overlap.
func (v Value) Edit(edits ...Edit) Value {
	if len(edits) == 0 {
		return v
	}
	// Slices of one array end their capacity at the same place.
	offset := func(e Edit) int { return cap(v) - cap(e.Old) }
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(offset(a), offset(b)) })
	size := len(v)
	for _, e := range edits {
		size += len(e.New) - len(e.Old)
	}
	out, done := make(Value, 0, size), 0
	for _, e := range edits {
		out = append(append(out, v[done:offset(e)]...), e.New...)
		done = offset(e) + len(e.Old)
	}
	return append(out, v[done:]...)
}

// Quote returns text as a JSON string, with U+FFFD for any invalid UTF-8.
func Quote[T ~string | ~[]byte](text T) Value {
	// With no room for escapes, the first would have a long text copied again.
	v, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+len(text)/8+len(`""`)), text)
	return v
}

// NewArray joins values into an array.
func NewArray(values ...Value) Value {
	out := Value{'['}
	for i, v := range values {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, v...)
	}
	return append(out, ']')
}

// A Member is one name and value of an object.
type Member struct {
	Name  string
	Value Value
}

// NewObject joins members into an object, leaving out absent values.
func NewObject(members ...Member) Value {
	out := Value{'{'}
	for _, m := range members {
		if m.Value == nil {
			continue
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(append(append(out, Quote(m.Name)...), ':'), m.Value...)
	}
	return append(out, '}')
}

// Without returns the object v less one member.
func (v Value) Without(name string) Value {
	var kept []Member
	for n, value := range v.Members() {
		if n != name {
			kept = append(kept, Member{n, value})
		}
	}
	return NewObject(kept...)
}

// AppendText appends text as the inside of a JSON string.
func AppendText(out Value, text []byte) Value {
	start := len(out)
	out, _ = jsontext.AppendQuote(out, text)
	return append(out[:start], out[start+1:len(out)-1]...)
}
