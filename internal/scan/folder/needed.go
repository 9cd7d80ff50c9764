package folder

import (
	"path"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/strictjson"
)

// An asideIndex finds the code that was set aside for its name, but that the server runs.
// Without it, a project could hide a tool by calling its folder "tests".
type asideIndex struct {
	byModule map[string][]*file
	needed   []*file
}

func indexAside(files []*file) *asideIndex {
	x := &asideIndex{byModule: map[string][]*file{}}
	for _, f := range files {
		// Vendored Go is only ever other people's modules.
		if r := f.aside.Reason; f.read || f.language == "" || r != tests && r != examples && (r != vendored || f.language == ir.Go) {
			continue
		}
		for _, module := range modulesOf(f) {
			x.byModule[module] = append(x.byModule[module], f)
		}
	}
	return x
}

// modulesOf returns the keys under which an import may ask for a file.
func modulesOf(f *file) (keys []string) {
	stem := withoutExtension(f.path)
	switch f.language {
	case ir.Go:
		if !strings.HasSuffix(stem, "_test") {
			keys = []string{"go:" + path.Dir(f.path)}
		}
	case ir.JavaScript:
		if keys = []string{"js:" + stem}; path.Base(stem) == "index" {
			keys = append(keys, "js:"+path.Dir(stem))
		}
	case ir.Python:
		// Any folder above those that set it aside may be on the search path.
		module := strings.TrimSuffix(stem, "/__init__")
		for _, suffix := range suffixes(module) {
			if len(module)-len(suffix) < len(f.aside.File) {
				keys = append(keys, "py:"+suffix)
			}
		}
	}
	return keys
}

func suffixes(name string) (all []string) {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		all = append(all, name)
	}
	return all
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func (x *asideIndex) want(module string) {
	x.needed = append(x.needed, x.byModule[module]...)
	delete(x.byModule, module)
}

func (x *asideIndex) wantScript(dir, name string) {
	x.want("js:" + path.Join(dir, name))
	x.want("js:" + path.Join(dir, withoutExtension(name)))
}

// note takes in what a file imports, or what a package's manifest starts.
func (x *asideIndex) note(name string, text []byte, code *ir.File) {
	dir := path.Dir(name)
	switch {
	case len(x.byModule) == 0:
	case code != nil:
		for n := range code.Body.All() {
			x.noteImport(dir, code.Language, n)
		}
	case path.Base(name) == "package.json":
		manifest, _ := strictjson.Parse(text)
		for _, key := range []string{"main", "bin"} {
			for leaf := range manifest.Get(key).Leaves() {
				x.wantScript(dir, string(leaf.Bytes()))
			}
		}
	}
}

func (x *asideIndex) noteImport(dir string, language ir.Language, n *ir.Node) {
	member := ""
	if language == ir.Python && n.Op == ir.Field && n.Kids[0].Op == ir.Import {
		n, member = n.Kids[0], n.Text // "from a import b" may name a module
	}
	switch {
	case n.Op != ir.Import:
	case language == ir.Go:
		for _, suffix := range suffixes(n.Text)[1:] {
			x.want("go:" + suffix)
		}
	case language == ir.Python:
		module := strings.TrimLeft(n.Text, ".")
		from := ""
		if dots := len(n.Text) - len(module); dots > 0 {
			from = path.Join(dir, strings.Repeat("../", dots-1))
		}
		for m := path.Join(from, strings.ReplaceAll(module, ".", "/"), member); m != "." && m != "/"; m = path.Dir(m) {
			x.want("py:" + m)
		}
	case strings.HasPrefix(n.Text, "."):
		x.wantScript(dir, n.Text)
	}
}

// takeNeeded returns the unread files that have been asked for since the last call.
func (x *asideIndex) takeNeeded() []*file {
	batch := slices.DeleteFunc(x.needed, func(f *file) bool { return f.read })
	x.needed = nil
	slices.SortFunc(batch, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return slices.Compact(batch)
}
