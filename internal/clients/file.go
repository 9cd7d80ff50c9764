package clients

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/clientconfig"
)

// maxBytes is generous because Claude Code keeps history beside its servers.
const maxBytes = 256 << 20

// A File is one client's config file.
type File struct {
	Location
	// Before is the file as it was read, and After as it is planned, with the same servers in the same order.
	Before, After *clientconfig.Document
	// Err says why the file is left untouched. The documents are then of no use.
	Err error

	target string // the path, with its links followed
}

// Find reads the clients' files that exist: the user's, the current folder's, and those of other folders that have a backup.
func Find(backups Backups) (files []*File) {
	seen := map[string]bool{}
	for _, l := range append(thisMachine().locations(), backups.locations()...) {
		f := &File{Location: l}
		if f.target, f.Err = filepath.EvalSymlinks(l.Path); isMissing(f.Err) || seen[f.target] {
			continue
		}
		if f.Err == nil {
			seen[f.target] = true
			f.Before, f.Err = f.parse(f.target)
		}
		f.After = f.Before
		files = append(files, f)
	}
	return files
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (f *File) parse(path string) (*clientconfig.Document, error) {
	data, _, err := read(path)
	if err != nil {
		return nil, err
	}
	if filepath.Ext(f.Path) == ".toml" {
		return clientconfig.Parse(data, clientconfig.TOML)
	}
	return clientconfig.Parse(data, clientconfig.JSON)
}

func read(path string) ([]byte, fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is not an ordinary file")
	case info.Size() > maxBytes:
		return nil, nil, fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}
	data, err := os.ReadFile(path)
	return data, info, err
}

// Changes reports whether the plan is to write the file.
func (f *File) Changes() bool { return f.Err == nil && f.After != f.Before }

// verify returns the file's mode, unless it is no longer what was read.
func (f *File) verify() (fs.FileMode, error) {
	data, info, err := read(f.Path)
	if err != nil {
		return 0, err
	}
	if target, _ := filepath.EvalSymlinks(f.Path); target != f.target || !bytes.Equal(data, f.Before.Bytes()) {
		return 0, errors.New("it has changed since the preview; close its client, and run the command again")
	}
	if !isOurs(info) {
		return 0, errors.New("it belongs to another user, who would lose it; run the command as that user")
	}
	return info.Mode().Perm(), nil
}

func (f *File) write() error {
	mode, err := f.verify()
	if err != nil {
		return err
	}
	return atomicfile.Write(f.target, f.After.Bytes(), mode)
}
