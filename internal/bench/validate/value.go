package validate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/textfile"
)

const (
	maxDepth  = 200
	maxValues = 2_000_000 // in one document
)

// Kinds of value, as jsontext has them, but with one for both booleans.
const (
	absent  jsontext.Kind = 0
	null    jsontext.Kind = 'n'
	boolean jsontext.Kind = 't'
	number  jsontext.Kind = '0'
	text    jsontext.Kind = '"'
	object  jsontext.Kind = '{'
	list    jsontext.Kind = '['
)

// A source is a file, or one line of a file of lines.
type source struct {
	name   string
	yaml   *textfile.YAML // nil for JSON, whose values know their lines
	report *Report
}

// A value is a piece of a document that knows its place. Its checks pass an
// absent value, so that a missing key is reported once, by the object that needs it.
type value struct {
	*source
	parent  *value
	key     string // in its parent, if that is an object
	index   int    // in its parent, if that is a list
	line    int
	kind    jsontext.Kind
	text    string // of a string, a number or a boolean
	members []*value
}

func (v *value) get(key string) *value {
	for _, m := range v.members {
		if v.kind == object && m.key == key {
			return m
		}
	}
	return &value{source: v.source, parent: v, key: key, line: v.line}
}

func (v *value) has(key string) bool { return v.get(key).kind != absent }

// field is the value's path, such as payload.frames[2].opcode.
func (v *value) field() string {
	switch {
	case v.parent == nil:
		return ""
	case v.parent.kind == list:
		return fmt.Sprintf("%s[%d]", v.parent.field(), v.index)
	}
	return strings.TrimPrefix(v.parent.field()+"."+v.key, ".")
}

// place returns the line of the value, or of the nearest one around it.
func (v *value) place() int {
	if v.yaml == nil || v.parent == nil {
		return v.line
	}
	if line := v.yaml.Line("$." + v.field()); line > 0 {
		return line
	}
	return v.parent.place()
}

func (v *value) fault(format string, args ...any) {
	v.report.add(Fault{File: v.name, Line: v.place(), Field: v.field(), Problem: fmt.Sprintf(format, args...)})
}

// A parser builds the values of one JSON document.
type parser struct {
	*source
	data         []byte
	tokens       *jsontext.Decoder
	offset, line int
	values       int
}

// parseJSON reads a document that starts on the given line.
func parseJSON(s *source, data []byte, line int) (*value, *Fault) {
	p := parser{source: s, data: data, tokens: jsontext.NewDecoder(bytes.NewBuffer(data)), line: line}
	root, err := p.value(nil)
	if err == nil {
		if _, err = p.tokens.ReadToken(); errors.Is(err, io.EOF) {
			return root, nil
		}
		err = errors.New("more follows the end of the value")
	}
	at := p.tokens.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		at, err = syntax.ByteOffset, syntax.Err
	} else if errors.Is(err, io.EOF) {
		err = errors.New("it is empty")
	}
	return nil, &Fault{File: s.name, Line: p.lineAt(at), Problem: fmt.Sprintf("not valid JSON: %v", err)}
}

func (p *parser) lineAt(offset int64) int {
	end := max(p.offset, min(int(offset), len(p.data)))
	p.line += bytes.Count(p.data[p.offset:end], []byte("\n"))
	p.offset = end
	return p.line
}

func (p *parser) value(parent *value) (*value, error) {
	token, err := p.tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	if p.values++; p.values > maxValues || p.tokens.StackDepth() > maxDepth {
		return nil, fmt.Errorf("it is past the limit of %d values, or of %d levels", maxValues, maxDepth)
	}
	v := &value{source: p.source, parent: parent, line: p.lineAt(p.tokens.InputOffset()), kind: token.Kind()}
	if v.kind != object && v.kind != list {
		if v.text = token.String(); v.kind == 'f' {
			v.kind = boolean
		}
		return v, nil
	}
	for p.tokens.PeekKind() != '}' && p.tokens.PeekKind() != ']' {
		key := ""
		if v.kind == object {
			if token, err = p.tokens.ReadToken(); err != nil {
				return nil, err
			}
			key = token.String()
		}
		member, err := p.value(v)
		if err != nil {
			return nil, err
		}
		member.key, member.index = key, len(v.members)
		v.members = append(v.members, member)
	}
	_, err = p.tokens.ReadToken()
	return v, err
}

// parseYAML reads YAML as the JSON that it stands for.
func parseYAML(s *source, data []byte) (*value, *Fault) {
	var document any
	y, err := textfile.ParseYAML(s.name, data)
	if err == nil {
		err = textfile.Decode(y, &document)
	}
	if err == nil {
		data, err = json.Marshal(document, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		return nil, new(faultOf(s.name, err))
	}
	s.yaml = y
	return parseJSON(s, data, 0)
}
