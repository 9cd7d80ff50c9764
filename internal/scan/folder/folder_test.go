package folder

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"stockade.example/stockade/internal/scan/ir"
)

// tree makes a folder of files that have the given content, and of others that hold any valid code.
func tree(t *testing.T, others string, files map[string]string) string {
	t.Helper()
	all := map[string]string{}
	for name := range strings.FieldsSeq(others) {
		if all[name] = "x = 1\n"; strings.HasSuffix(name, ".go") {
			all[name] = "package p\n"
		}
	}
	maps.Copy(all, files)
	dir := t.TempDir()
	for name, text := range all {
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(text), 0o644))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect checks which files were analysed, and the start of the reason for each that is listed as skipped.
func expect(t *testing.T, p *Project, code string, skipped map[string]string) {
	t.Helper()
	var got []string
	for _, f := range p.Code {
		got = append(got, f.Path)
	}
	if want := slices.Sorted(strings.FieldsSeq(code)); !slices.Equal(got, want) {
		t.Errorf("analysed %v, want %v", got, want)
	}
	left := maps.Clone(skipped)
	for _, s := range p.Skipped() {
		if want, ok := left[s.File]; !ok || !strings.HasPrefix(s.Reason, want) {
			t.Errorf("skipped %s as %q, want %q", s.File, s.Reason, want)
		}
		delete(left, s.File)
	}
	if len(left) > 0 {
		t.Errorf("did not list %v", left)
	}
}

func TestWhatIsTheServer(t *testing.T) {
	squeezed := strings.Repeat("function a(b){return b+1};", 400)
	type texts = map[string]string
	for _, c := range []struct {
		name, code, others string
		files, skipped     texts
	}{
		{name: "dependencies", code: "a.py env/b.py fake/c.py", others: "node_modules/x/i.js .git/hooks/h.py my-env/pyvenv.cfg my-env/lib/x.py vendor/x/x.go fake/pyvenv.cfg",
			skipped: texts{"node_modules/": "dependencies", ".git/": "version", "my-env/": "a virtual", "vendor/": "vendored"}},
		{name: "tests and types", code: "contest.py latest.ts", others: "tests/a.py tests/b/c.py a.test.ts a_test.go test_a.py examples/a.js a.d.ts a.js.map",
			skipped: texts{"tests/": "tests", "a.test.ts": "tests", "a_test.go": "tests", "test_a.py": "tests", "examples/": "examples", "a.d.ts": "type", "a.js.map": "a lock file or source map"}},
		{name: "a published build", code: "dist/index.js dist/a.js bin/index.js"},
		{name: "a build beside its sources", code: "src/index.ts src/build/a.ts b/dist/index.js", others: "dist/index.js dist/chunk.js lib/index.js",
			skipped: texts{"dist/": "build output", "lib/": "build output"}},
		{name: "builds without src", code: "index.ts lib/own.js pkg/a.py", others: "dist/index.js index.js build/lib/pkg/a.py",
			skipped: texts{"dist/": "build output", "index.js": "build output", "build/": "build output"}},
		{name: "two builds", code: "dist/esm/a.js dist/b.js", others: "dist/cjs/a.js dist/b.cjs", skipped: texts{"dist/cjs/": "another build", "dist/b.cjs": "another build"}},
		{name: "imported JavaScript", code: "a.ts test/b.ts examples/c/index.js d.test.js samples/cli.js", others: "test/e.ts", skipped: texts{"test/": "tests"},
			files: texts{"a.ts": `import "./test/b.js"; require("./d.test")`, "test/b.ts": `export * from "../examples/c"`, "package.json": `{"bin": {"x": "./samples/cli.js"}}`}},
		{name: "imported Python", code: "src/p/a.py src/p/tests/__init__.py src/p/tests/b.py src/p/test_c.py examples/d.py", others: "tests/json.py", skipped: texts{"tests/": "tests"},
			files: texts{"src/p/a.py": "import json\nfrom p.tests import b\nfrom . import test_c\nimport examples.d"}},
		{name: "imported Go", code: "main.go examples/x/x.go", others: "examples/x/x_test.go", skipped: texts{"examples/": "examples"},
			files: texts{"main.go": "package main\nimport \"acme.example/s/examples/x\"\nvar _ = x.Y"}},
		{name: "minified", code: "data.js bundle.js", skipped: texts{"a.js": "minified"},
			files: texts{"a.js": squeezed, "data.js": "x = '" + strings.Repeat("QUJD", 9000) + "';", "bundle.js": squeezed + strings.Repeat("\nconst a = require('a');", 400)}},
		{name: "faults", code: "half.py bin/serve", others: "a.rs", skipped: texts{"half.py": "analysed in part: line 2", "a.rs": "code in Rust", "a.png": "not text", "b.py": "not text"},
			files: texts{"half.py": "x = 1\ndef (:\n", "a.png": "\x89PNG\x00", "b.py": "x\x00=\x001\x00", "bin/serve": "#!/usr/bin/env python3\nx = 1"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := Read(t.Context(), tree(t, c.code+" "+c.others, c.files), false)
			must(t, err)
			expect(t, p, c.code, c.skipped)
		})
	}
}

func TestAll(t *testing.T) {
	const code = "src/a.ts dist/a.js tests/a.py examples/a.go"
	p, err := Read(t.Context(), tree(t, code+" node_modules/a.js", nil), true)
	must(t, err)
	expect(t, p, code, map[string]string{"node_modules/": "dependencies"})
}

func TestEncodings(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("# é\r\nrun()\r\n")
	must(t, err)
	files := map[string]string{"wide.py": wide, "mark.py": "\ufeff#\nrun()", "latin.py": "# caf\xe9\nrun()", "mac.py": "#\rrun()\r", "zero.js": "// a zero \x00\nrun()"}
	p, err := Read(t.Context(), tree(t, "", files), false)
	must(t, err)
	expect(t, p, "wide.py mark.py latin.py mac.py zero.js", nil)
	for _, f := range p.Code {
		if !slices.ContainsFunc(slices.Collect(f.Body.All()), func(n *ir.Node) bool { return n.Op == ir.Call && n.Line == 2 }) {
			t.Errorf("%s has no call on line 2", f.Path)
		}
	}
}

func TestLimits(t *testing.T) {
	dir := tree(t, "a.py b/c.py b/d/e.py", map[string]string{"big.py": strings.Repeat("#", 101)})
	p, err := read(t.Context(), dir, false, limits{codeBytes: 100, totalBytes: 100, entries: 100, depth: 1})
	must(t, err)
	expect(t, p, "a.py b/c.py", map[string]string{"big.py": "larger than the limit", "b/d/": "deeper than the limit"})
	if p.Stopped != "" || !p.MostlyUnread() {
		t.Errorf("stopped: %q; mostly unread: %t", p.Stopped, p.MostlyUnread())
	}
	for _, l := range []limits{{codeBytes: 200, totalBytes: 10, entries: 100, depth: 9}, {codeBytes: 200, totalBytes: 200, entries: 2, depth: 9}} {
		if p, err = read(t.Context(), dir, false, l); err != nil || p.Stopped == "" || len(p.Code) != 1 {
			t.Errorf("%+v: analysed %d, stopped %q, %v", l, len(p.Code), p.Stopped, err)
		}
	}
}
