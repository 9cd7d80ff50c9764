package strictjson

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Value is the bytes of one JSON value that is known to be valid. The nil
// Value is an absent one, and every method accepts it.
type Value []byte

// Kind is the type of a Value.
type Kind int

// The kinds of Value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return Absent
	}
	switch v[0] {
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// IsSet reports whether v is neither absent nor null.
func (v Value) IsSet() bool { return v.Kind() > Null }

// Text returns the string that v holds, or "" if it is not a string.
func (v Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	var buf []byte
	return string(v.unquote(&buf))
}

// Head is Text for callers that want only the start of a long string. It
// returns at least the first n bytes, without decoding all the rest.
func (v Value) Head(n int) string {
	const longestEscape = len(`\u0000`)
	raw := (n + 2) * longestEscape
	if v.Kind() != String || len(v) <= raw {
		return v.Text()
	}
	// Decoding stops with an error at the cut, and returns what came before.
	text, _ := jsontext.AppendUnquote(nil, v[:raw])
	return string(text)
}

// unquote decodes a string, using *buf only if there are escapes.
func (v Value) unquote(buf *[]byte) []byte {
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	if cap(*buf) < len(v) {
		*buf = make([]byte, 0, len(v))
	}
	// The only error left is a lone surrogate, which still decodes.
	*buf, _ = jsontext.AppendUnquote((*buf)[:0], v)
	return *buf
}

// Members yields the names and values of an object, in order.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != Object {
			return
		}
		for i := skipFiller(v, 1); v[i] != '}'; {
			nameEnd := stringEnd(v, i)
			start := skipFiller(v, nameEnd)
			end := valueEnd(v, start)
			if !yield(v[i:nameEnd].Text(), v[start:end]) {
				return
			}
			i = skipFiller(v, end)
		}
	}
}

// Elements yields the values of an array, in order.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != Array {
			return
		}
		for i := skipFiller(v, 1); v[i] != ']'; {
			end := valueEnd(v, i)
			if !yield(v[i:end]) {
				return
			}
			i = skipFiller(v, end)
		}
	}
}

// Get follows names through nested objects.
func (v Value) Get(names ...string) Value {
	if len(names) == 0 {
		return v
	}
	for name, value := range v.Members() {
		if name == names[0] {
			return value.Get(names[1:]...)
		}
	}
	return nil
}

// A Field asks Pick for one member of an object.
type Field struct {
	Name string
	Into *Value
}

// Pick fills fields from an object in one pass. It fails on a key that differs
// from a field's name only in case, since some parsers would take it for that field.
func (v Value) Pick(fields ...Field) error {
	_, err := v.Split(fields...)
	return err
}

// Split is Pick that also returns the members that no field asked for.
func (v Value) Split(fields ...Field) (rest []Member, err error) {
	for name, value := range v.Members() {
		i := slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(name, f.Name) })
		switch {
		case i < 0:
			rest = append(rest, Member{name, value})
		case name != fields[i].Name:
			return nil, CaseError{Key: name, Want: fields[i].Name}
		default:
			*fields[i].Into = value
		}
	}
	return rest, nil
}

// A CaseError reports a key that some parsers would take for another.
type CaseError struct{ Key, Want string }

func (e CaseError) Error() string {
	return fmt.Sprintf("key %q differs from %q only in case, so parsers disagree on it", e.Key, e.Want)
}

// MarshalJSON writes v as it is, and an absent value as null.
func (v Value) MarshalJSON() ([]byte, error) {
	if v == nil {
		return []byte("null"), nil
	}
	return v, nil
}

// Is reports whether v and w are one and the same bytes in memory.
func (v Value) Is(w Value) bool {
	return len(v) == len(w) && len(v) > 0 && &v[0] == &w[0]
}

// Holds reports whether w, which came from the same document, lies within v.
func (v Value) Holds(w Value) bool {
	// Slices of one array end their capacity at the same place.
	offset := cap(v) - cap(w)
	return offset >= 0 && offset < len(v) && len(w) > 0 && &v[offset] == &w[0]
}
