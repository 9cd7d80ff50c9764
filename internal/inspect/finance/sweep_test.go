package finance

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"
)

// TestSweep looks for private data in the folders that STOCKADE_SWEEP lists.
func TestSweep(t *testing.T) {
	if os.Getenv("STOCKADE_SWEEP") == "" {
		t.Skip("set STOCKADE_SWEEP to a list of folders of ordinary files")
	}
	files, flagged := 0, 0
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil || !utf8.Valid(text) {
			return err
		}
		files++
		for _, m := range Scan(text, nil) {
			if m.Kind == Private {
				flagged++
				t.Logf("%s: %s after %q", path, m.Rule, text[max(0, m.Start-reach):m.Start+4])
				break
			}
		}
		return nil
	}
	for _, root := range filepath.SplitList(os.Getenv("STOCKADE_SWEEP")) {
		if err := filepath.WalkDir(root, visit); err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("%d of %d text files flagged", flagged, files)
	if flagged*1000 > files {
		t.Error("that is more than one in a thousand")
	}
}
