package textfile

import (
	"errors"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// Problem says what the decoder found, in the words of a file's author and not of Go.
func Problem(err yaml.Error) string {
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		return "this must be " + valueOf(wrong.DstType)
	}
	if wrong, ok := errors.AsType[*yaml.UnexpectedNodeTypeError](err); ok {
		switch wrong.Expected {
		case ast.SequenceType:
			return "this must be " + aList
		case ast.MappingType:
			return "this must be " + aMap
		}
	}
	if _, ok := errors.AsType[*yaml.UnknownFieldError](err); ok {
		return err.GetMessage() + "; check its spelling and its indentation"
	}
	return err.GetMessage()
}

const (
	aList = "a list, as in [one, two]"
	aMap  = `keys with values, as in "key: value"`
)

func valueOf(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return valueOf(t.Elem())
	case kind == reflect.Bool:
		return "true or false"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return "a whole number"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "a number, with a point for any decimals"
	case kind == reflect.Slice:
		return aList
	case kind == reflect.Map || kind == reflect.Struct:
		return aMap
	}
	return "text; put it in quotes"
}

// lineHint names what editors and pasting leave in a line that YAML could not read.
func lineHint(line string, syntax bool) string {
	_, quoted, _ := strings.Cut(line, `"`)
	switch text := strings.TrimLeft(line, " "); {
	case strings.ContainsRune(line, '\u00a0'):
		return "; the line has a no-break space, which YAML does not take for a space"
	case !syntax:
	case strings.HasPrefix(text, "\t"):
		return "; indent with spaces, not tabs"
	case strings.HasPrefix(text, "```"):
		return "; remove the lines of ``` that came with the text"
	case strings.HasPrefix(text, "//"):
		return "; remove the comment: JSON has none, and YAML's start with #"
	case strings.ContainsAny(line, "“”‘’"):
		return "; the line has curly quotes, which YAML does not take for quotes"
	case strings.Contains(quoted, `\`):
		return `; a backslash in double quotes starts an escape, so put a Windows path in single quotes`
	}
	return ""
}
