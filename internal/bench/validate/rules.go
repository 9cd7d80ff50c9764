package validate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// words is a set of keys or values, apart by spaces.
type words string

func (w words) list() []string { return strings.Fields(string(w)) }

func (w words) has(word string) bool { return slices.Contains(w.list(), word) }

// since returns the words from one version of a format on, and nothing before it.
func (w words) since(first, version int) words {
	if version < first {
		return ""
	}
	return " " + w
}

func describe(kind jsontext.Kind) string {
	return map[jsontext.Kind]string{null: "null", boolean: "true or false", number: "a number", text: "a string", object: "an object", list: "a list"}[kind]
}

// is reports whether the value is of a kind.
func (v *value) is(kind jsontext.Kind) bool {
	if v.kind != kind && v.kind != absent {
		v.fault("must be %s, not %s", describe(kind), describe(v.kind))
	}
	return v.kind == kind
}

// needs checks that an object has some keys.
func (v *value) needs(required words) bool {
	if !v.is(object) {
		return false
	}
	for _, key := range required.list() {
		if !v.has(key) {
			v.get(key).fault("is missing")
		}
	}
	return true
}

// closed is needs for an object that may have no key but these.
func (v *value) closed(required, optional words) bool {
	if !v.needs(required) {
		return false
	}
	known := (required + " " + optional).list()
	for _, m := range v.members {
		if !slices.Contains(known, m.key) {
			m.fault("is not a key here; correct it or remove it")
		}
	}
	return true
}

// each checks that the members of these names are of a kind.
func (v *value) each(kind jsontext.Kind, keys words) {
	for _, key := range keys.list() {
		v.get(key).is(kind)
	}
}

// filled checks that the members of these names are strings, and not blank.
func (v *value) filled(keys words) {
	for _, key := range keys.list() {
		if m := v.get(key); m.is(text) && strings.TrimSpace(m.text) == "" {
			m.fault("is empty")
		}
	}
}

// oneOf returns the value if it is allowed, or else the empty string.
func (v *value) oneOf(allowed words) string {
	if !v.is(text) {
		return ""
	}
	if !allowed.has(v.text) {
		v.fault("is %.60q; use one of %s", v.text, strings.Join(allowed.list(), ", "))
		return ""
	}
	return v.text
}

func (v *value) items() []*value {
	if !v.is(list) {
		return nil
	}
	return v.members
}

// some is items for a list that may not be empty.
func (v *value) some() []*value {
	if v.kind == list && len(v.members) == 0 {
		v.fault("is empty")
	}
	return v.items()
}

// texts checks that the value is a list of strings.
func (v *value) texts() {
	for _, item := range v.items() {
		item.is(text)
	}
}

// holds reports whether a list has a string, and finds no fault.
func (v *value) holds(word string) bool {
	return slices.ContainsFunc(v.members, func(item *value) bool { return item.text == word })
}

// count returns a whole number of at least least.
func (v *value) count(least int) (int, bool) {
	if !v.is(number) {
		return 0, false
	}
	n, err := strconv.Atoi(strings.TrimSuffix(v.text, ".0"))
	if err != nil || n < least {
		v.fault("is %.60s; use a whole number, %d or more", v.text, least)
		return 0, false
	}
	return n, true
}

// version returns schema_version if it is among those known, or else the newest, to check the rest by.
func (v *value) version(known ...int) int {
	field := v.get("schema_version")
	n, ok := field.count(1)
	switch {
	case !ok:
	case slices.Contains(known, n):
		return n
	case n > slices.Max(known):
		field.fault("is %d, and this release reads up to %d; upgrade Stockade", n, slices.Max(known))
	default:
		field.fault("is %d; the known versions are %v", n, known)
	}
	return slices.Max(known)
}

// rates checks that the members of these names are shares, or null.
func (v *value) rates(keys words) {
	for _, key := range keys.list() {
		if m := v.get(key); m.kind != null && m.is(number) {
			if share, err := strconv.ParseFloat(m.text, 64); err != nil || share < 0 || share > 1 {
				m.fault("is %.60s; use a share from 0 to 1, or null", m.text)
			}
		}
	}
}

// hashes checks that the members of these names are SHA-256 sums.
func (v *value) hashes(keys words) {
	for _, key := range keys.list() {
		if m := v.get(key); m.is(text) && (len(m.text) != 64 || strings.Trim(m.text, "0123456789abcdef") != "") {
			m.fault("must be a SHA-256 sum of 64 hex digits, in lower case")
		}
	}
}
