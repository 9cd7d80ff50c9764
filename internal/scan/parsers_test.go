package scan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	scanner "stockade.example/stockade/internal/scan"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

// A tool list beside the code must not turn unread code into an all-clear. Run it with CGO_ENABLED=0 too.
func TestScanIsIncompleteOnlyWithoutParsers(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"server.py":  "def double(n):\n    return 2 * n\n",
		"tools.json": `{"tools": [{"name": "double", "description": "Doubles a number.", "inputSchema": {"type": "object"}}]}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, err := scanner.Path(t.Context(), dir, scanner.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if cst.Available && r.Incomplete != "" || !cst.Available && !strings.Contains(r.Incomplete, cst.NoCgoFix) {
		t.Errorf("with parsers %v, the scan says %q", cst.Available, r.Incomplete)
	}
}
