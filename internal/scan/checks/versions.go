package checks

import (
	"slices"
	"strconv"
	"strings"
)

// bound matches one operator and version in a range.
var bound = pattern(`(<=|<|>=|>|!=|~=|===?|=|\^|~)?\s*v?(\d+(?:\.\d+){0,2})(\.[xX*])?[-+\w.]*`)

func parseVersion(s string) (v []int) {
	for part := range strings.SplitSeq(s, ".") {
		n, _ := strconv.Atoi(part)
		v = append(v, n)
	}
	return v
}

// below reports whether every version that d allows is before the given one, which has three parts.
func (d dependency) below(version string) bool {
	if has(d.spec, ":", "/") {
		return false
	}
	fixed := parseVersion(version)
	for choice := range strings.SplitSeq(d.spec, "||") {
		if _, upper, ok := strings.Cut(choice, " - "); ok {
			choice = "<=" + upper
		}
		if !slices.ContainsFunc(bound().FindAllStringSubmatch(choice, -1), func(m []string) bool {
			v := parseVersion(m[2])
			// Each of the other operators holds some leading parts still.
			switch m[1] {
			case ">", ">=", "!=":
				return false
			case "<":
				return slices.Compare(append(v, 0, 0)[:3], fixed) <= 0
			case "^":
				if i := slices.IndexFunc(v, func(n int) bool { return n != 0 }); i >= 0 {
					v = v[:i+1]
				}
			case "~":
				v = v[:min(len(v), 2)]
			case "~=":
				v = v[:max(len(v)-1, 1)]
			default:
				if d.registry == "pypi" && m[3] == "" {
					v = append(v, 0, 0)[:3]
				}
			}
			return slices.Compare(v, fixed[:len(v)]) < 0
		}) {
			return false
		}
	}
	return true
}

// atLeast reports whether an npm range starts at the given version or later.
func (d dependency) atLeast(version string) bool {
	m := bound().FindStringSubmatch(d.spec)
	return m != nil && !has(d.spec, ":", "/", "||") && !is(m[1], "<", "<=", "!=") &&
		slices.Compare(append(parseVersion(m[2]), 0, 0)[:3], parseVersion(version)) >= 0
}
