package folder

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

// Why a file is set aside.
const (
	tests        = "tests"
	examples     = "examples"
	vendored     = "vendored dependencies"
	declarations = "type declarations"
	generated    = "a lock file or source map"
	built        = "build output of sources that were analysed"
	twin         = "another build of a file that was analysed"
)

// notOwn says why a folder holds nothing that the project's authors wrote, or returns "".
func notOwn(dir string) string {
	switch filepath.Base(dir) {
	case "node_modules", "bower_components", "site-packages", "__pypackages__", ".yarn", ".pnpm-store", ".tox", ".nox":
		return "dependencies"
	case ".git", ".hg", ".svn":
		return "version control"
	case "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache":
		return "a cache"
	}
	// An environment has any name. Its marker alone is not enough, or one empty file would hide a folder.
	has := func(name string) bool { _, err := os.Lstat(filepath.Join(dir, name)); return err == nil }
	if (has("pyvenv.cfg") || has("conda-meta")) && (has("lib") || has("Lib")) && !has("__init__.py") {
		return "a virtual environment"
	}
	return ""
}

// setAside marks the files that are not the server, or are a second copy of it.
func setAside(files []*file) {
	for _, f := range files {
		f.aside = byName(f.path)
	}
	setAsideBuilds(files)
}

func byName(name string) finding.Skip {
	dir := ""
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		dir += part + "/"
		switch strings.ToLower(part) {
		case "test", "tests", "__tests__", "__mocks__", "__fixtures__", "testdata", "e2e":
			return finding.Skip{File: dir, Reason: tests}
		case "example", "examples", "samples":
			return finding.Skip{File: dir, Reason: examples}
		case "vendor", "_vendor", "third_party":
			return finding.Skip{File: dir, Reason: vendored}
		}
	}
	base := path.Base(name)
	for _, kind := range []struct{ reason, globs string }{
		{tests, "test_*.py *_test.py conftest.py *_test.go *.test.*[jt]s *.spec.*[jt]s *.test.[jt]sx *.spec.[jt]sx"},
		{declarations, "*.d.ts *.d.[cm]ts *.pyi"},
		{generated, "*.map *.lock package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum *.tsbuildinfo"},
	} {
		for glob := range strings.FieldsSeq(kind.globs) {
			if ok, _ := path.Match(glob, base); ok {
				return finding.Skip{File: name, Reason: kind.reason}
			}
		}
	}
	return finding.Skip{}
}

// foreignLanguage names the language of code that we cannot parse, or returns "".
func foreignLanguage(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".rs":
		return "Rust"
	case ".java":
		return "Java"
	case ".kt", ".kts":
		return "Kotlin"
	case ".scala":
		return "Scala"
	case ".clj":
		return "Clojure"
	case ".cs":
		return "C#"
	case ".rb":
		return "Ruby"
	case ".php":
		return "PHP"
	case ".swift":
		return "Swift"
	case ".c", ".h", ".cc", ".cpp", ".hpp":
		return "C or C++"
	case ".dart":
		return "Dart"
	case ".ex", ".exs":
		return "Elixir"
	case ".lua":
		return "Lua"
	case ".pl", ".pm":
		return "Perl"
	case ".zig":
		return "Zig"
	case ".sh", ".bash", ".zsh", ".ps1", ".bat", ".cmd":
		return "a shell's language"
	case ".exe", ".dll", ".so", ".dylib", ".node", ".wasm", ".jar", ".pyc", ".pyd":
		return "compiled form"
	}
	return ""
}

// scriptExtension returns the extension that a file with none would have, going by its #! line.
func scriptExtension(text []byte) string {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	if !bytes.HasPrefix(first, []byte("#!")) {
		return ""
	}
	for word := range strings.FieldsSeq(string(first)) {
		switch strings.TrimRight(path.Base(word), "0123456789.") {
		case "python", "uv":
			return ".py"
		case "node":
			return ".js"
		case "tsx", "ts-node", "deno", "bun":
			return ".ts"
		}
	}
	return ""
}

// minified reports whether nearly all of a file is long lines that are dense with statements.
// A readable bundle may hold some such lines, and a line of data is long but not dense.
func minified(language ir.Language, text []byte) bool {
	const longLine, bytesPerStatement = 2000, 200
	if language != ir.JavaScript {
		return false
	}
	dense := 0
	for line := range bytes.Lines(text) {
		if len(line) > longLine && (bytes.Count(line, []byte(";"))+bytes.Count(line, []byte("){")))*bytesPerStatement > len(line) {
			dense += len(line)
		}
	}
	return dense > len(text)*4/5
}
