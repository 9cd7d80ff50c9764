package smuggle

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// TestSweep judges each distinct URL in the folders that STOCKADE_SWEEP lists.
func TestSweep(t *testing.T) {
	roots := filepath.SplitList(os.Getenv("STOCKADE_SWEEP"))
	if len(roots) == 0 {
		t.Skip("set STOCKADE_SWEEP to a list of folders of ordinary files")
	}
	link := regexp.MustCompile(`https?://([\w.-]+)(?::\d+)?([\w/?#&=%+.,:;~@!$*-]*)`)
	seen, suspects := map[string]bool{}, 0
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			text, err := os.ReadFile(path)
			for _, m := range link.FindAllStringSubmatch(string(text), -1) {
				if seen[m[0]] {
					continue
				}
				seen[m[0]] = true
				if found := URL(m[1], m[2]); len(found) > 0 && found[0].Sure {
					t.Errorf("%s: %.200s", found[0].Rule, m[0])
				} else if len(found) > 0 {
					suspects++
					t.Logf("entropy: %.200s", m[0])
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("%d URLs, %d with high entropy", len(seen), suspects)
}
