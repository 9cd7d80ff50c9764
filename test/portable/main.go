// Portable checks that all the code, tests too, would compile without cgo for
// other systems. It checks types from source, which takes a tenth of the time of a build.
//
//	go run ./test/portable darwin/arm64 windows/amd64
package main

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	for _, target := range os.Args[1:] {
		system, processor, _ := strings.Cut(target, "/")
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.LoadAllSyntax, Tests: true,
			Env: append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0", "GOFLAGS="),
		}, "./...")
		if err != nil {
			fmt.Fprintln(os.Stderr, "portable:", err)
			os.Exit(2)
		}
		if len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
			fmt.Fprintln(os.Stderr, "portable: the code does not build for", target)
			os.Exit(1)
		}
	}
}
