// Package interop drives real MCP clients and servers through the guard:
//
//	client ─ tap ─ stockade mcp ─ tap ─ server
//
// The taps record both directions, and every test ends by comparing the two
// records byte for byte. The tests of the Go SDK need only Go. For the
// TypeScript and Python clients and the npm servers, run install.sh once.
package interop

import (
	"fmt"
	"os"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// TestMain lets the test binary also be the tap and the Go SDK's server.
func TestMain(m *testing.M) {
	var err error
	switch args := os.Args[1:]; {
	case len(args) > 2 && args[0] == "tap":
		err = runTap(args[1], args[2:])
	case len(args) == 1 && args[0] == "serve":
		err = runGoServer()
	default:
		testkit.Main(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, os.Args[1]+":", err)
		os.Exit(1)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
