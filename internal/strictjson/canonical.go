package strictjson

import (
	"cmp"
	"slices"
)

// Canonical returns v with its keys sorted, no spaces, and one spelling of each
// string. Numbers stay as written, since servers differ on which are equal.
func (v Value) Canonical() Value {
	switch v.Kind() {
	case String:
		return Quote(v.Text())
	case Array:
		var elements []Value
		for element := range v.Elements() {
			elements = append(elements, element.Canonical())
		}
		return NewArray(elements...)
	case Object:
		var members []Member
		for name, value := range v.Members() {
			members = append(members, Member{name, value.Canonical()})
		}
		slices.SortFunc(members, func(a, b Member) int { return cmp.Compare(a.Name, b.Name) })
		return NewObject(members...)
	}
	return v
}
