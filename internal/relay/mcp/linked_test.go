package mcp_test

import (
	"bytes"
	"os"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// Most of an idle guard's memory is the binary itself. Code that calls methods
// by name, as Go's templates do, makes the linker keep them all: 4 MB more.
func TestTheLinkerDropsUnusedMethods(t *testing.T) {
	binary, err := os.ReadFile(testkit.Binary(t))
	if err != nil {
		t.Fatal(err)
	}
	links := func(method string) bool { return bytes.Contains(binary, []byte("cobra.(*Command)."+method)) }
	if !links("ExecuteC") || links("SetUsageTemplate") {
		t.Error("an unused method is linked; find the first <ReflectMethod> in: go build -ldflags=-dumpdep ./cmd/stockade")
	}
}
