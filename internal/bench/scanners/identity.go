package scanners

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxHashedFiles stops the hashing of a folder that is no set of rules, such as a cache.
const maxHashedFiles = 10_000

// hashTree gives a file's SHA-256, or a hash of the names and hashes of a folder's files.
func hashTree(root string) (string, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return hashFile(root)
	}
	h, files := sha256.New(), 0
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.Name() == ".git":
			return fs.SkipDir // what we cannot read, the scanner cannot either
		case files == maxHashedFiles:
			return fs.SkipAll
		case entry.Type().IsRegular():
			hash, _ := hashFile(filepath.Join(root, name))
			fmt.Fprintf(h, "%s  %s\n", hash, name)
			files++
		}
		return nil
	})
	return hex.EncodeToString(h.Sum(nil)), nil
}

func hashFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), errors.Join(err, f.Close())
}

// identity changes with anything that could change what the scanner prints.
// How its report is read is no part of it, so an adapter can be corrected without a new run.
func (s *Scanner) identity() string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		fmt.Sprintf("%q %q %q", s.argv, s.environ, s.Inputs), s.programHash, s.Version, s.report, s.config,
	}))
	return hex.EncodeToString(hash[:])
}
