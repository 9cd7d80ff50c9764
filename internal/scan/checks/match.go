package checks

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// has reports whether s holds any of the parts.
func has(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// is reports whether s is one of the choices.
func is(s string, choices ...string) bool { return slices.Contains(choices, s) }

// ends reports whether s has one of the suffixes.
func ends(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// pattern compiles an expression when it is first used.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
