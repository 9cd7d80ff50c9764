package pin

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/strictjson"
)

// A Difference is one field that a change touches. Its text is safe to print.
type Difference struct {
	Field string
	// Old and New are "" where the field is absent.
	Old, New string
}

// Differences compares the pending definition with the one that was accepted last.
func (r Record) Differences() []Difference {
	if r.Pending == nil {
		return nil
	}
	var before map[string]string
	if n := len(r.Accepted); n > 0 {
		before = r.Accepted[n-1].fields()
	}
	after := r.Pending.fields()
	all := maps.Clone(after)
	maps.Copy(all, before)
	var differences []Difference
	for _, field := range slices.Sorted(maps.Keys(all)) {
		if was, is := before[field], after[field]; was != is {
			alike := unwrap.Fold(was) == unwrap.Fold(is)
			differences = append(differences, Difference{field, visible(was, alike), visible(is, alike)})
		}
	}
	return differences
}

func (d Definition) fields() map[string]string {
	fields := map[string]string{}
	if d.JSON == nil {
		fields["(too large to keep; its digest)"] = d.Digest
	} else {
		flatten(fields, "", d.canonical())
	}
	return fields
}

func flatten(fields map[string]string, path string, v strictjson.Value) {
	switch {
	case v.Kind() == strictjson.Object && string(v) != "{}":
		for name, value := range v.Members() {
			// A name must not pass for a path, and so hide the field that is there.
			if name == "" || strings.ContainsAny(name, `.[( `) || spell(name) != name {
				name = strconv.QuoteToASCII(name)
			}
			flatten(fields, strings.TrimPrefix(path+"."+name, "."), value)
		}
	case v.Kind() == strictjson.Array && bytes.ContainsRune(v, '{'):
		for i, element := range slices.Collect(v.Elements()) {
			flatten(fields, fmt.Sprintf("%s[%d]", path, i), element)
		}
	case path == "":
		fields["text"] = string(v)
	default:
		fields[path] = string(v)
	}
}

// visible spells out what a terminal would obey or not show, and with ascii all else that is not ASCII.
func visible(text string, ascii bool) string {
	var b strings.Builder
	for _, r := range text {
		if !unicode.IsPrint(r) || r >= utf8.RuneSelf && ascii || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
