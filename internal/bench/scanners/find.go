package scanners

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"stockade.example/stockade/internal/textfile"
)

//go:embed adapters
var shipped embed.FS

// Builtins returns the shipped adapters, by name.
func Builtins() (all []*Adapter, _ error) {
	names, err := fs.Glob(shipped, "adapters/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		data, err := shipped.ReadFile(name)
		if err != nil {
			return nil, err
		}
		y, err := textfile.ParseYAML(name, data)
		if err != nil {
			return nil, err
		}
		a, err := parse(y)
		if err != nil {
			return nil, err
		}
		all = append(all, a)
	}
	return all, nil
}

// Find resolves the names of shipped adapters and the paths of adapter files.
func Find(names []string) (found []*Adapter, _ error) {
	builtins, err := Builtins()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		var a *Adapter
		if i := slices.IndexFunc(builtins, func(b *Adapter) bool { return b.Name == name }); i >= 0 {
			a = builtins[i]
		} else if a, err = load(name); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(found, func(other *Adapter) bool { return strings.EqualFold(other.Name, a.Name) }) {
			return nil, fmt.Errorf("two scanners are named %q; give each its own name in its adapter file", a.Name)
		}
		found = append(found, a)
	}
	return found, nil
}
