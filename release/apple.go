package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// appleImport is how Go's sources name a function, and the library of macOS that has it.
var appleImport = regexp.MustCompile(`(?m)^//go:cgo_import_dynamic \S+ (\S+) "(/System/Library/Frameworks/[^"]+|/usr/lib/libresolv[^"]+)"`)

// writeAppleStubs describes to the linker the libraries that Go uses for certificates and
// name lookup. Zig knows only libSystem, and Apple's SDK may be used only on a Mac.
// The real libraries are loaded when the program starts.
func writeAppleStubs(root, dir string) error {
	goroot, err := goTool(root, nil, "env", "GOROOT")
	if err != nil {
		return err
	}
	symbols := map[string][]string{}
	for _, pattern := range []string{"crypto/x509/internal/macos/*.go", "internal/syscall/unix/*_darwin.go"} {
		sources, _ := filepath.Glob(filepath.Join(goroot, "src", pattern)) // what is missing fails the link, by name
		for _, source := range sources {
			text, err := os.ReadFile(source)
			if err != nil {
				return err
			}
			for _, m := range appleImport.FindAllStringSubmatch(string(text), -1) {
				symbols[m[2]] = append(symbols[m[2]], "_"+m[1])
			}
		}
	}
	for library, names := range symbols {
		name, _, _ := strings.Cut(path.Base(library), ".")
		file := filepath.Join(dir, name+".tbd")
		if strings.Contains(library, ".framework/") {
			file = filepath.Join(dir, name+".framework", name+".tbd")
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, fmt.Appendf(nil, appleStub, library, strings.Join(names, ", ")), 0o644); err != nil {
			return err
		}
	}
	return nil
}

const appleStub = `--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '%s'
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ %s ]
...
`
