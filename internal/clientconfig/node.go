package clientconfig

import (
	"slices"

	"stockade.example/stockade/internal/strictjson"
)

// A place says where a value is written, in bytes. A TOML table that is made
// by a header or by dotted keys is written in no one place, and has no end.
type place struct {
	key        int // where its key starts, or the value itself in a list
	name       int // where the last part of a dotted key starts
	start, end int
	ownLine    bool // a line break sets it apart from its neighbours, not a comma
	header     int  // where its [header] ends, if it has one
}

// A node is a value within a server's entry. Its zero value is absent.
type node struct {
	place
	kind        strictjson.Kind
	label, text string
	items       []node // members or elements
}

func outline[V value[V]](label string, v V, placeOf func(V) place) node {
	n := node{place: placeOf(v), kind: v.Kind(), label: label, text: v.Text()}
	for name, member := range v.Members() {
		n.items = append(n.items, outline(name, member, placeOf))
	}
	for element := range v.Elements() {
		n.items = append(n.items, outline("", element, placeOf))
	}
	return n
}

// get takes the last of two members with one name, as JavaScript does.
func (n node) get(label string) node {
	for _, member := range slices.Backward(n.items) {
		if member.label == label {
			return member
		}
	}
	return node{}
}

func (n node) exists() bool { return n.kind != strictjson.Absent }

// written reports whether n has a place of its own.
func (n node) written() bool { return n.end > 0 }

// holdsTable reports whether a member of n has no place of its own.
func (n node) holdsTable() bool {
	return slices.ContainsFunc(n.items, func(member node) bool { return !member.written() })
}
