package clientconfig

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/jsonc"
)

// A Syntax is the language of a file.
type Syntax int

// The syntaxes. JSON may have comments and trailing commas.
const (
	JSON Syntax = iota
	TOML
)

const byteOrderMark = "\ufeff"

// A Document is a file's exact bytes and the servers in them. Edits return a new one.
type Document struct {
	Servers []Server

	syntax     Syntax
	mark, text string
}

// Parse reads a file. One that is empty, or has no place for servers, has none.
func Parse(data []byte, syntax Syntax) (*Document, error) {
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("not UTF-8 text, since it has a zero byte; save the file as UTF-8")
	}
	text := bytes.TrimPrefix(data, []byte(byteOrderMark))
	d := &Document{syntax: syntax, mark: string(data[:len(data)-len(text)]), text: string(text)}
	var err error
	switch {
	case d.skipTrivia(0) == len(text):
	case syntax == TOML:
		d.Servers, err = FromTOML(text)
	default:
		var root jsonc.Value
		if root, err = jsonc.Parse(text); err == nil {
			d.Servers, err = FromJSON(root)
		}
	}
	if err != nil && !errors.Is(err, ErrNotConfig) {
		return nil, err
	}
	for i, s := range d.Servers {
		d.Servers[i].oddlySpelled = s.URL.Text != "" && d.spellsOddly(s)
	}
	return d, nil
}

// Bytes returns the content of the file.
func (d *Document) Bytes() []byte { return []byte(d.mark + d.text) }

// An edit puts text in place of the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

// editEach makes the edits that change gives for each server, and reads the result afresh.
func (d *Document) editEach(change func(i int, s Server) []edit) (*Document, error) {
	var edits []edit
	for i, s := range d.Servers {
		edits = append(edits, change(i, s)...)
	}
	if len(edits) == 0 {
		return d, nil
	}
	edited, err := Parse([]byte(d.mark+d.spliced(0, len(d.text), edits)), d.syntax)
	if err != nil {
		return nil, fmt.Errorf("it cannot be edited in place, as the result would be %w", err)
	}
	// Lines have moved, and servers are in the order of their lines.
	moved := edited.byIdentity()
	edited.Servers = edited.Servers[:0]
	for _, id := range d.identities() {
		s, ok := moved[id]
		if !ok {
			return nil, errors.New("it cannot be edited in place, as a server would be lost")
		}
		edited.Servers = append(edited.Servers, s)
	}
	return edited, nil
}

// spliced returns the text from start to end, after edits that lie within it and do not overlap.
func (d *Document) spliced(start, end int, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	for _, e := range edits {
		b.WriteString(d.text[start:e.start])
		b.WriteString(e.text)
		start = e.end
	}
	return b.String() + d.text[start:end]
}

// An identity finds a server in another version of its file, in which a name may come twice.
type identity struct {
	keys   string
	repeat int
}

func (d *Document) identities() (all []identity) {
	seen := map[string]int{}
	for _, s := range d.Servers {
		keys := fmt.Sprintf("%q", s.Keys)
		all = append(all, identity{keys, seen[keys]})
		seen[keys]++
	}
	return all
}

func (d *Document) byIdentity() map[identity]Server {
	servers := map[identity]Server{}
	for i, id := range d.identities() {
		servers[id] = d.Servers[i]
	}
	return servers
}
