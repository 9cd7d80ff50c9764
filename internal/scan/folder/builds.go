package folder

import (
	"path"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

// setAsideBuilds marks what a compiler made of sources that are here too. A
// published package often has no sources, and then its build is the server.
func setAsideBuilds(files []*file) {
	type tree struct {
		dir      string
		language ir.Language
	}
	wanted, sources := map[string]bool{}, map[tree]bool{}
	for _, f := range files {
		if f.language != "" && f.aside.Reason == "" {
			wanted[f.path] = true
			for dir := path.Dir(f.path); dir != "."; dir = path.Dir(dir) {
				sources[tree{dir, f.language}] = true
			}
		}
	}
	exists := func(stem string, extensions ...string) bool {
		for _, extension := range extensions {
			if wanted[stem+extension] {
				return true
			}
		}
		return false
	}
	typed := func(stem string) bool { return exists(stem, ".ts", ".tsx", ".mts", ".cts") }

	for _, f := range files {
		if !wanted[f.path] || f.language == ir.Go {
			continue
		}
		extension := path.Ext(f.path)
		stem := strings.TrimSuffix(f.path, extension)
		compiled := extension == ".js" || extension == ".mjs" || extension == ".cjs"
		parts := strings.Split(stem, "/")
		for i, part := range parts[:len(parts)-1] {
			parent, rest := path.Join(parts[:i]...), path.Join(parts[i+1:]...)
			output := part == "dist" || part == "build"
			switch dir := path.Join(parent, part) + "/"; {
			case f.aside.Reason != "":
			case output && sources[tree{path.Join(parent, "src"), f.language}],
				output && extension == ".py" && exists(path.Join(parent, strings.TrimPrefix(rest, "lib/")), ".py"),
				(output || part == "lib" || part == "out") && compiled && (typed(path.Join(parent, rest)) || typed(path.Join(parent, "src", rest))):
				f.aside = finding.Skip{File: dir, Reason: built}
			case (part == "cjs" || part == "commonjs") && exists(path.Join(parent, "esm", rest), ".js", ".mjs"):
				f.aside = finding.Skip{File: dir, Reason: twin}
			}
		}
		switch {
		case f.aside.Reason != "":
		case compiled && typed(stem):
			f.aside = finding.Skip{File: f.path, Reason: built}
		case extension == ".cjs" && exists(stem, ".js", ".mjs"):
			f.aside = finding.Skip{File: f.path, Reason: twin}
		}
	}
}
