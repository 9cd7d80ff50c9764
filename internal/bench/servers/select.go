package servers

import (
	"fmt"
	"path/filepath"
	"slices"
)

// Select keeps the cases whose name, class or language matches a glob. Each glob must match some.
func Select(all []*Case, globs []string) ([]*Case, error) {
	matches := func(c *Case, glob string) bool {
		return slices.ContainsFunc([]string{c.Name, string(c.Class()), string(c.Language)}, func(name string) bool {
			ok, _ := filepath.Match(glob, name) // a broken pattern matches nothing, and is refused as such
			return ok
		})
	}
	for _, glob := range globs {
		if !slices.ContainsFunc(all, func(c *Case) bool { return matches(c, glob) }) {
			return nil, fmt.Errorf("--only %q matches no case; give a name, a class such as ASI05, or a language such as python", glob)
		}
	}
	return slices.DeleteFunc(all, func(c *Case) bool {
		return !slices.ContainsFunc(globs, func(glob string) bool { return matches(c, glob) })
	}), nil
}
