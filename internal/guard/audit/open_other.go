//go:build !windows

package audit

import "os"

// openMovable opens a file so that others can still rename and delete it.
func openMovable(path string, flag int) (*os.File, error) { return os.OpenFile(path, flag, 0o600) }
