// Package jsonc reads JSON that people write, with comments and trailing commas, and knows the line of each value.
package jsonc

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"stockade.example/stockade/internal/strictjson"
)

// A Value is one value of a document. The zero Value is an absent one, and every method accepts it.
type Value struct {
	tree   *hujson.Value
	name   *hujson.Value // of a member
	breaks []int         // the offsets of the document's line breaks
}

// Parse reads a document. Its errors give the line and quote nothing, since the text may hold secrets.
func Parse(data []byte) (Value, error) {
	if at := tooDeep(data); at >= 0 {
		return Value{}, fmt.Errorf("line %d: nested deeper than the limit of %d levels", 1+bytes.Count(data[:at], []byte("\n")), strictjson.MaxDepth)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return Value{}, errors.New("the file is empty")
	}
	// The parser wants a line break after a last comment.
	tree, err := hujson.Parse(append(slices.Clip(data), '\n'))
	if err != nil {
		why, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), "invalid literal")
		if strings.HasSuffix(why, ": ") {
			why += "invalid value; text needs straight double quotes, and a backslash in it must be doubled"
		}
		return Value{}, fmt.Errorf("not JSON: %s", why)
	}
	v := Value{tree: &tree}
	for i, b := range data {
		if b == '\n' {
			v.breaks = append(v.breaks, i)
		}
	}
	return v, nil
}

// tooDeep returns the offset at which nesting passes the limit, or -1. The parser recurses, and has no limit.
func tooDeep(data []byte) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch rest := data[i:]; {
		case rest[0] == '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case bytes.HasPrefix(rest, []byte("//")):
			comment, _, _ := bytes.Cut(rest, []byte("\n"))
			i += len(comment)
		case bytes.HasPrefix(rest, []byte("/*")):
			comment, _, _ := bytes.Cut(rest[2:], []byte("*/"))
			i += len(comment) + len("/**/") - 1
		case rest[0] == '[' || rest[0] == '{':
			if depth++; depth > strictjson.MaxDepth {
				return i
			}
		case rest[0] == ']' || rest[0] == '}':
			depth--
		}
	}
	return -1
}

// Kind returns the type of v.
func (v Value) Kind() strictjson.Kind {
	if v.tree == nil {
		return strictjson.Absent
	}
	switch v.tree.Value.Kind() {
	case '{':
		return strictjson.Object
	case '[':
		return strictjson.Array
	case '"':
		return strictjson.String
	case '0':
		return strictjson.Number
	case 'n':
		return strictjson.Null
	}
	return strictjson.Bool
}

// Line returns the line on which v starts, or 0.
func (v Value) Line() int {
	if v.tree == nil {
		return 0
	}
	before, _ := slices.BinarySearch(v.breaks, v.tree.StartOffset)
	return before + 1
}

// Offsets returns where v's name starts, if it is a member, and where v itself starts and ends.
func (v Value) Offsets() (name, start, end int) {
	if v.tree == nil {
		return 0, 0, 0
	}
	if name = v.tree.StartOffset; v.name != nil {
		name = v.name.StartOffset
	}
	return name, v.tree.StartOffset, v.tree.EndOffset
}

// Text returns a string's content, a number or truth value as it is written, or else "".
func (v Value) Text() string {
	if k := v.Kind(); k == strictjson.String || k == strictjson.Number || k == strictjson.Bool {
		return v.tree.Value.(hujson.Literal).String()
	}
	return ""
}

// Members yields the names and values of an object, in order. A name may come twice.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != strictjson.Object {
			return
		}
		members := v.tree.Value.(*hujson.Object).Members
		for i := range members {
			if !yield(Value{tree: &members[i].Name}.Text(), Value{&members[i].Value, &members[i].Name, v.breaks}) {
				return
			}
		}
	}
}

// Elements yields the values of an array, in order.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != strictjson.Array {
			return
		}
		elements := v.tree.Value.(*hujson.Array).Elements
		for i := range elements {
			if !yield(Value{tree: &elements[i], breaks: v.breaks}) {
				return
			}
		}
	}
}

// Get follows names through nested objects. Of two members with one name it takes the last, as JavaScript does.
func (v Value) Get(names ...string) Value {
	for _, want := range names {
		var found Value
		for name, member := range v.Members() {
			if name == want {
				found = member
			}
		}
		v = found
	}
	return v
}

// Strict returns v as plain JSON, or an error if parsers could disagree on it.
func (v Value) Strict() (strictjson.Value, error) {
	if v.tree == nil {
		return nil, nil
	}
	plain := v.tree.Clone()
	plain.Minimize()
	return strictjson.ParseTruncated(plain.Pack())
}
