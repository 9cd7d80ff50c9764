//go:build unix

package clients

import (
	"io/fs"
	"os"
	"syscall"
)

// isOurs reports whether a replacement for the file would have the same owner, as it would not under sudo.
func isOurs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || int(stat.Uid) == os.Geteuid()
}
