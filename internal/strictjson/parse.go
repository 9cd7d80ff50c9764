// Package strictjson accepts only JSON that every parser reads the same way,
// and then lets callers look into it and edit it without building a tree, so
// that all they leave alone stays byte for byte what it was.
package strictjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/safetext"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 200

// Parse checks that data is one JSON value in valid UTF-8, with no duplicate
// key or lone surrogate, nested no deeper than MaxDepth. The result shares
// data's memory.
func Parse(data []byte) (Value, error) {
	return parse(data, false)
}

// ParseTruncated is Parse, but lets an escaped lone surrogate stand for
// U+FFFD. JavaScript writes one whenever it cuts a string inside an emoji.
func ParseTruncated(data []byte) (Value, error) {
	return parse(data, true)
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

func parse(data []byte, loneSurrogates bool) (Value, error) {
	data = bytes.Trim(data, whitespace)
	if !utf8.Valid(data) {
		return nil, errors.New("invalid UTF-8")
	}
	if tooDeep(data) {
		return nil, fmt.Errorf("nested deeper than the depth limit of %d levels", MaxDepth)
	}
	dec := decoders.Get().(*jsontext.Decoder)
	defer func() {
		dec.Reset(new(bytes.Buffer)) // let go of data
		decoders.Put(dec)
	}()
	// The decoder reads a bytes.Buffer in place.
	dec.Reset(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(loneSurrogates))
	value, err := dec.ReadValue()
	if err != nil {
		return nil, describe(err)
	}
	if len(value) != len(data) {
		return nil, fmt.Errorf("invalid JSON: text follows the value at byte %d", len(value))
	}
	return data, nil
}

func describe(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("invalid JSON: it ends too soon")
	case !errors.As(err, &syntax):
		return fmt.Errorf("invalid JSON: %w", err)
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("duplicate key %q", safetext.Clip(syntax.JSONPointer.LastToken(), 64))
	}
	return fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
}

func tooDeep(data []byte) bool {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = stringEnd(data, i) - 1
		case '[', '{':
			if depth++; depth > MaxDepth {
				return true
			}
		case ']', '}':
			depth--
		}
	}
	return false
}
