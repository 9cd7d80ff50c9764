package checks

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// A dependency is a package that a manifest asks for.
type dependency struct {
	registry, name, spec string
	at                   place
}

var (
	requirement = pattern(`^([A-Za-z0-9][\w.-]*)(?:\[[^\]]*\])?\s*\(?\s*((?:[<>=~!]=?=?|@)[^;#)]*)?`)
	quotedItem  = pattern(`["']([^"'\n]+)["']`)
	poetryEntry = pattern(`^([\w.-]+)\s*=\s*(?:\{.*version\s*=\s*)?"([\^~=<>]*\s*\d[^"]*)"`)
	goRequire   = pattern(`^(?:require\s+)?(\S+\.\S+)\s+v(\S+)\s*$`)
)

func (p *project) dependencies() (deps []dependency) {
	for _, file := range p.paths {
		base := path.Base(file)
		if base == "package.json" {
			deps = append(deps, p.npmDependencies(file)...)
			continue
		}
		listed := strings.HasPrefix(base, "requirements") && path.Ext(base) == ".txt"
		if !listed && !is(base, "pyproject.toml", "setup.py", "go.mod", "METADATA", "PKG-INFO") {
			continue
		}
		inList, table := false, ""
		for i, line := range strings.Split(string(p.Texts[file]), "\n") {
			line = strings.TrimSpace(line)
			at := place{file: file, line: i + 1}
			add := func(m []string) {
				if m != nil {
					deps = append(deps, dependency{"pypi", strings.ReplaceAll(strings.ToLower(m[1]), "_", "-"), strings.TrimSpace(m[2]), at})
				}
			}
			switch rest, required := strings.CutPrefix(line, "Requires-Dist: "); {
			case base == "go.mod":
				if m := goRequire().FindStringSubmatch(line); m != nil {
					deps = append(deps, dependency{"go", m[1], m[2], at})
				}
			case listed, required:
				add(requirement().FindStringSubmatch(rest))
			case inList, strings.HasPrefix(line, "dependencies") || strings.HasPrefix(line, "install_requires"):
				for _, item := range quotedItem().FindAllStringSubmatch(line, -1) {
					add(requirement().FindStringSubmatch(item[1]))
				}
				bare := quotedItem().ReplaceAllString(line, "")
				inList = (inList || has(bare, "[")) && !has(bare, "]")
			case strings.HasPrefix(line, "["):
				table = line
			case table == "[tool.poetry.dependencies]":
				add(poetryEntry().FindStringSubmatch(line))
			case table == "[project]" && strings.HasPrefix(line, "name"):
				if m := quotedItem().FindStringSubmatch(line); m != nil {
					p.checkPackageName("package name", m[1], at)
				}
			}
		}
	}
	return deps
}

func (p *project) npmDependencies(file string) (deps []dependency) {
	var manifest struct {
		Name         string
		Dependencies map[string]string
	}
	// A member of the wrong type leaves the others readable.
	_ = json.Unmarshal(p.Texts[file], &manifest)
	p.checkPackageName("package name", manifest.Name, p.placeOfText(file, `"name"`))
	for i, name := range slices.Sorted(maps.Keys(manifest.Dependencies)) {
		at := place{file: file, line: 1}
		if i < 500 { // each is a search of the file
			at = p.placeOfText(file, `"`+name+`":`)
		}
		deps = append(deps, dependency{"npm", name, manifest.Dependencies[name], at})
	}
	return deps
}
