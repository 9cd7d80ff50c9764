package corpus

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// readJSON decodes a file. Its errors give the line.
func readJSON[T any](l *loader, name string, into *T, options ...json.Options) error {
	data, err := l.text(name)
	if err != nil {
		return err
	}
	err = json.Unmarshal(data, into, options...)
	at := func(offset int64, problem string) error {
		line := 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
		return fmt.Errorf("%s:%d: %s", l.place(name), line, problem)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if len(bytes.TrimSpace(data)) == 0 {
			return fmt.Errorf("%s: the file is empty; fill it in or remove it", l.place(name))
		}
		return at(syntax.ByteOffset, fmt.Sprintf("not valid JSON: %v; JSON has no comments or trailing commas", syntax.Err))
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(err, json.ErrUnknownName) {
			return at(wrong.ByteOffset, fmt.Sprintf("a case has no key %q; correct it, or move the file if it is not a case", wrong.JSONPointer.LastToken()))
		}
		return at(wrong.ByteOffset, wrongKind("", wrong))
	}
	return err
}

// wrongKind says what a value should have been, in the words of JSON and not of Go.
func wrongKind(within string, err *json.SemanticError) string {
	field := cmp.Or(strings.TrimPrefix(within+strings.ReplaceAll(string(err.JSONPointer), "/", "."), "."), "the file")
	if err.GoType == reflect.TypeFor[[]byte]() {
		return field + " must be base64"
	}
	var kind reflect.Kind
	if err.GoType != nil {
		kind = err.GoType.Kind()
	}
	return field + " must be " + cmp.Or(map[reflect.Kind]string{
		reflect.Int: "a whole number, with no point or quotes", reflect.String: "a string", reflect.Bool: "true or false",
		reflect.Slice: "a list", reflect.Map: "an object", reflect.Struct: "an object",
	}[kind], "another kind of value")
}
