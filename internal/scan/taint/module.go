package taint

import (
	"path"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// A module is a file or, in Go, a folder.
type module struct {
	path    string
	files   []*ir.File
	object  *object
	scope   *scope
	started bool
	stars   []*module // whose names it takes
}

// A project is the files, and how they import one another.
type project struct {
	modules []*module
	byPath  map[string]*module // by path without extension
	byBase  map[string][]*module
	roots   []string // of Python's absolute imports
	nodes   int
	// speaksMCP holds the files that name MCP's method for a call. With servesRoutes, web routes are tools.
	speaksMCP    map[*ir.File]bool
	servesRoutes bool
	// mitigations are the rules' signs that were found anywhere in the code.
	mitigations map[mitigation]bool
}

func newProject(files []*ir.File) *project {
	p := &project{byPath: map[string]*module{}, byBase: map[string][]*module{}, mitigations: map[mitigation]bool{}, speaksMCP: map[*ir.File]bool{}}
	for _, f := range slices.SortedFunc(slices.Values(files), func(a, b *ir.File) int { return strings.Compare(a.Path, b.Path) }) {
		key := moduleKey(f.Language, strings.TrimSuffix(f.Path, path.Ext(f.Path)))
		if f.Language == ir.Go {
			key = moduleKey(f.Language, path.Dir(f.Path))
		}
		m := p.byPath[key]
		if m == nil || f.Language != ir.Go {
			m = &module{path: key}
			p.byPath[key], p.modules = m, append(p.modules, m)
			base := path.Base(strings.TrimSuffix(key, "/index"))
			p.byBase[base] = append(p.byBase[base], m)
		}
		m.files = append(m.files, f)
		for n := range f.Body.All() {
			p.nodes++
			p.noteMitigation(n)
			switch n.Text {
			case callMethod:
				p.speaksMCP[f] = true
			case "FastApiMCP", "from_fastapi":
				p.servesRoutes = true
			}
		}
	}
	for _, m := range p.modules {
		if f := m.files[0]; f.Language == ir.Python && path.Base(f.Path) == "__init__.py" {
			if root := path.Dir(path.Dir(f.Path)); !p.isPackage(root) && !slices.Contains(p.roots, root) {
				p.roots = append(p.roots, root)
			}
		}
	}
	return p
}

func moduleKey(language ir.Language, name string) string { return path.Join(string(language), name) }

func (p *project) isPackage(dir string) bool {
	return p.byPath[moduleKey(ir.Python, dir+"/__init__")] != nil
}

func (p *project) at(language ir.Language, name string) *module {
	for _, suffix := range []string{"", "/index", "/__init__"} {
		if m := p.byPath[moduleKey(language, name+suffix)]; m != nil {
			return m
		}
	}
	return nil
}

func (in *interpreter) load(m *module) *value {
	if m.started || in.depth > 10*maxCallDepth {
		return in.moduleValue(m)
	}
	m.started, m.object = true, in.newObject(moduleObject)
	m.object.module, m.object.fields = m, map[string]*value{}
	m.scope = &scope{id: in.nextID(), vars: m.object.fields, module: m}
	caller, from := in.frame, in.state
	for _, f := range m.files {
		in.frame, in.state = newFrame(nil, m.scope, f), state{}
		in.depth = caller.depth + 1
		in.exec(f.Body)
	}
	for _, star := range m.stars {
		for name, v := range star.scope.vars {
			if m.scope.vars[name] == nil && name != "default" && name != commonExports {
				m.scope.vars[name] = v
			}
		}
		in.steps += len(star.scope.vars) / 8
	}
	m.object.keys = m.scope.names()
	in.registerFile(m)
	if m.files[0].Language == ir.Go {
		in.attachMethods(m)
		if main := m.scope.vars["main"]; main != nil {
			in.callValue(main, &call{node: m.files[0].Body})
		}
	}
	in.frame, in.state = caller, from
	return in.moduleValue(m)
}

func (in *interpreter) moduleValue(m *module) *value {
	if m.object == nil {
		return unknown
	}
	return join(objectValue(m.object), m.scope.vars[commonExports])
}

// commonExports is where a module keeps what was assigned to module.exports.
const commonExports = "exports"

func (in *interpreter) importModule(spelling string) *value {
	from := path.Dir(in.file.Path)
	switch in.file.Language {
	case ir.Python:
		return in.importPython(from, spelling)
	case ir.Go:
		return in.importGo(spelling)
	}
	name := spelling
	if ext := path.Ext(name); slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts"}, ext) {
		name = strings.TrimSuffix(name, ext)
	}
	if strings.HasPrefix(name, ".") {
		if m := in.at(ir.JavaScript, path.Join(from, name)); m != nil {
			return in.load(m)
		}
		return unknown
	}
	// A path alias, such as @/lib/run or src/lib/run.
	if alias, rest, ok := strings.Cut(name, "/"); ok && (alias == "@" || alias == "~" || alias == "src" || strings.HasPrefix(alias, "#")) {
		for _, m := range in.byBase[path.Base(strings.TrimSuffix(rest, "/index"))] {
			if strings.HasSuffix(m.path, "/"+rest) || strings.HasSuffix(m.path, "/"+rest+"/index") {
				return in.load(m)
			}
		}
	}
	return in.external(strings.TrimPrefix(name, "node:"))
}

func (in *interpreter) importPython(from, spelling string) *value {
	name := strings.TrimLeft(spelling, ".")
	file := strings.ReplaceAll(name, ".", "/")
	if dots := len(spelling) - len(name); dots > 0 {
		return in.pythonModule(path.Join(from, strings.Repeat("../", dots-1), file))
	}
	var roots []string
	for dir := from; ; dir = path.Dir(dir) {
		if !in.isPackage(dir) {
			roots = append(roots, dir)
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	for _, root := range slices.Concat(roots, in.roots, []string{"src"}) {
		if m := in.at(ir.Python, path.Join(root, file)); m != nil && m != in.scope.module {
			return in.load(m)
		}
	}
	// The scan may have started inside the package, or the package may have no __init__.py.
	if _, rest, ok := strings.Cut(file, "/"); ok && in.isPackage(".") && in.at(ir.Python, rest) != nil {
		return in.load(in.at(ir.Python, rest))
	}
	library := in.external(name)
	if _, ok := in.rules().libraries[strings.Split(name, ".")[0]]; ok || len(roots) == 0 {
		return library
	}
	return join(library, in.pythonModule(path.Join(roots[0], file)))
}

// pythonModule gives a folder with no __init__.py a module that holds only its files.
func (in *interpreter) pythonModule(name string) *value {
	if m := in.at(ir.Python, name); m != nil {
		return in.load(m)
	}
	folder := in.newObject(moduleObject)
	folder.module = &module{path: moduleKey(ir.Python, name+"/__init__"), scope: &scope{}}
	return objectValue(folder)
}

// importGo does not know the module's own path, so a package may be both ours and a library.
func (in *interpreter) importGo(spelling string) *value {
	parts := strings.Split(spelling, "/")
	name := parts[len(parts)-1]
	if len(parts) > 1 && strings.TrimRight(name, "0123456789") == "v" {
		name = parts[len(parts)-2]
	}
	name, _, _ = strings.Cut(name, ".")
	library := in.external(name)
	if _, ok := in.rules().libraries[name]; ok && !strings.Contains(parts[0], ".") && len(parts) < 3 {
		return library
	}
	for i := 1; i < len(parts); i++ {
		for _, m := range in.byBase[parts[len(parts)-1]] {
			if strings.HasSuffix(m.path, "/"+path.Join(parts[i:]...)) && m != in.scope.module && m.files[0].Language == ir.Go {
				return join(in.load(m), library)
			}
		}
	}
	return library
}

// exported reads one name of a module.
func (in *interpreter) exported(m *module, name string) *value {
	if v := m.lookup(name, 0); v != nil {
		return v
	}
	if folder, ok := strings.CutSuffix(m.path, "/__init__"); ok {
		if sub := in.at("", folder+"/"+name); sub != nil {
			return in.load(sub)
		}
		return nil
	}
	if name == "default" {
		return in.moduleValue(m)
	}
	// A cycle of imports, or a re-export that we cannot read.
	if named := in.byName[name]; len(named) == 1 && named[0].owner == nil && in.file.Language == ir.JavaScript {
		return objectValue(named[0])
	}
	return nil
}

func (m *module) lookup(name string, depth int) *value {
	if v := m.scope.vars[name]; v != nil || depth > maxNesting {
		return v
	}
	for _, star := range m.stars {
		if v := star.lookup(name, depth+1); v != nil {
			return v
		}
	}
	return nil
}

func (in *interpreter) importAll(v *value) {
	if o := v.find(is(moduleObject)); o != nil && in.scope.module != nil {
		in.scope.module.stars = append(in.scope.module.stars, o.module)
	}
}
