//go:build unix

package folder

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestLinksAndPipes(t *testing.T) {
	outside, dir := tree(t, "private.py", nil), tree(t, "z.py sub/data.txt tests/hidden.py", nil)
	for name, target := range map[string]string{
		"loop.py": "loop.py", "sub/up": "..", "dangling.py": "gone", "out.py": filepath.Join(outside, "private.py"), "away": outside,
		"again.py": "z.py", "disguised.py": "sub/data.txt", "shown.py": "tests/hidden.py", "piped.py": "pipe.py",
	} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe.py"), 0o600))
	// The folder that the user names may itself be a link.
	named := filepath.Join(t.TempDir(), "named")
	must(t, os.Symlink(dir, named))
	p, err := Read(t.Context(), named, false)
	must(t, err)
	expect(t, p, "z.py disguised.py shown.py", map[string]string{
		"loop.py": "a link that is broken or loops", "dangling.py": "a link that is broken", "sub/up": "a link to a folder",
		"out.py": "a link out", "away": "a link out", "again.py": "a link to a file that was read",
		"pipe.py": "a pipe", "piped.py": "a pipe", "tests/": "tests",
	})
}
