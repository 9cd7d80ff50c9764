package clientconfig

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"stockade.example/stockade/internal/strictjson"
)

// FromTOML returns the servers of a TOML file, in order.
func FromTOML(data []byte) ([]Server, error) {
	// Only the decoder checks the whole grammar, and only the parser knows lines.
	if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
		why := strings.TrimPrefix(err.Error(), "toml: ")
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			why = fmt.Sprintf("line %d: %s", line, why)
			if lines := strings.Split(string(data), "\n"); line <= len(lines) && strings.ContainsRune(lines[max(line-1, 0)], '\u00a0') {
				why += "; the line has a no-break space, which TOML does not take for a space"
			}
		}
		return nil, errors.New("not TOML: " + why)
	}
	r := tomlReader{data: data}
	for i, b := range data {
		if b == '\n' {
			r.breaks = append(r.breaks, i)
		}
	}
	root := &tomlValue{kind: strictjson.Object}
	table := root
	var p unstable.Parser
	for p.Reset(data); p.NextExpression(); {
		switch e := p.Expression(); e.Kind {
		case unstable.Table:
			table = r.descend(root, e.Key())
			_, end := lastKey(e)
			table.header = end + bytes.IndexByte(data[end:], ']') + 1
		case unstable.ArrayTable:
			table = new(tomlValue) // no client keeps servers in one
		case unstable.KeyValue:
			r.assign(table, e).ownLine = true
		}
	}
	return servers(root, func(v *tomlValue) place { return v.place })
}

type tomlReader struct {
	data   []byte
	breaks []int
}

func (r tomlReader) line(n *unstable.Node) int {
	before, _ := slices.BinarySearch(r.breaks, int(n.Raw.Offset))
	return before + 1
}

// descend follows a dotted key, making the tables on its way.
func (r tomlReader) descend(v *tomlValue, key unstable.Iterator) *tomlValue {
	for key.Next() {
		name := string(key.Node().Data)
		if v.members[name] == nil {
			if v.members == nil {
				v.members = map[string]*tomlValue{}
			}
			v.names, v.members[name] = append(v.names, name), &tomlValue{kind: strictjson.Object, line: r.line(key.Node())}
		}
		v = v.members[name]
	}
	return v
}

// assign adds a key and its value to a table, and returns the value.
func (r tomlReader) assign(table *tomlValue, pair *unstable.Node) *tomlValue {
	v := r.descend(table, pair.Key())
	r.fill(v, pair.Value())
	name, nameEnd := lastKey(pair)
	v.key, v.name, v.end = int(pair.Raw.Offset), name, int(pair.Raw.Offset+pair.Raw.Length)
	v.start = len(r.data) - len(bytes.TrimLeft(r.data[nameEnd:], " \t="))
	return v
}

// lastKey returns where the last part of a dotted key starts and ends.
func lastKey(n *unstable.Node) (start, end int) {
	for key := n.Key(); key.Next(); {
		raw := key.Node().Raw
		start, end = int(raw.Offset), int(raw.Offset+raw.Length)
	}
	return start, end
}

func (r tomlReader) fill(v *tomlValue, n *unstable.Node) {
	switch children := n.Children(); n.Kind {
	case unstable.InlineTable:
		v.kind = strictjson.Object
		for children.Next() {
			r.assign(v, children.Node())
		}
	case unstable.Array:
		v.kind = strictjson.Array
		for children.Next() {
			start, length := int(children.Node().Raw.Offset), int(children.Node().Raw.Length)
			element := &tomlValue{line: v.line, place: place{key: start, name: start, start: start, end: start + length}}
			r.fill(element, children.Node())
			v.elements = append(v.elements, element)
		}
	case unstable.String:
		v.kind, v.text, v.line = strictjson.String, string(n.Data), r.line(n)
	case unstable.Bool:
		v.kind, v.text = strictjson.Bool, string(n.Data)
	default:
		v.kind, v.text = strictjson.Number, string(n.Data)
	}
}

type tomlValue struct {
	place
	kind     strictjson.Kind
	line     int
	text     string
	names    []string
	members  map[string]*tomlValue
	elements []*tomlValue
}

func (v *tomlValue) Kind() strictjson.Kind          { return v.kind }
func (v *tomlValue) Line() int                      { return v.line }
func (v *tomlValue) Text() string                   { return v.text }
func (v *tomlValue) Elements() iter.Seq[*tomlValue] { return slices.Values(v.elements) }

func (v *tomlValue) Get(names ...string) *tomlValue {
	for _, name := range names {
		if v = v.members[name]; v == nil {
			return new(tomlValue)
		}
	}
	return v
}

func (v *tomlValue) Members() iter.Seq2[string, *tomlValue] {
	return func(yield func(string, *tomlValue) bool) {
		for _, name := range v.names {
			if !yield(name, v.members[name]) {
				return
			}
		}
	}
}
