//go:build !unix

package clients

import "io/fs"

// isOurs is always true where a new file takes its permissions from its folder.
func isOurs(fs.FileInfo) bool { return true }
