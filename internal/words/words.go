// Package words splits identifiers into words, and holds sets of words.
package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Split returns the lower-case words of an identifier in any convention:
// "getHTTPResponse", "get_http_response" and "get.http-response" give the same.
func Split(name string) []string {
	var all []string
	start, previous := 0, ' '
	cut := func(end int) {
		if end > start {
			all = append(all, strings.ToLower(name[start:end]))
		}
	}
	for i := 0; i < len(name); {
		r, size := utf8.DecodeRuneInString(name[i:])
		if unicode.IsUpper(r) {
			next, _ := utf8.DecodeRuneInString(name[i+size:])
			if !unicode.IsUpper(previous) || unicode.IsLower(next) {
				cut(i)
				start = i
			}
		} else if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			cut(i)
			start = i + size
		}
		previous, i = r, i+size
	}
	cut(len(name))
	return all
}

// Last returns the last word of an identifier, which names what it holds.
func Last(name string) string {
	// Only the end matters, and names come from outside at any length.
	if all := Split(name[max(len(name)-64, 0):]); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

// A Set is a set of words.
type Set map[string]bool

// NewSet returns the set of the space-separated words in list.
func NewSet(list string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// Any reports whether any of the words is in the set.
func (s Set) Any(words []string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return s[w] })
}
