package audit

import (
	"os"
	"path/filepath"
)

// openMovable opens a file so that others can still rename and delete it.
// That takes FILE_SHARE_DELETE, which a Root asks for and os.OpenFile does not.
func openMovable(path string, flag int) (*os.File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a Root follows no link that leaves it
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	return root.OpenFile(filepath.Base(path), flag, 0o600)
}
