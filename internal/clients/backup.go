package clients

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/clientconfig"
	"stockade.example/stockade/internal/home"
)

const (
	backupVersion = 1
	noteName      = "backup.json"
	copyName      = "original"
)

// Backups is the folder that holds a folder for each wrapped file, with a note and a copy of the file without the guard.
type Backups string

// A note says where a copy came from.
type note struct {
	Version int `json:"version"`
	Location
}

// OwnBackups returns the backups in the state folder. It creates nothing.
func OwnBackups() (Backups, error) {
	state, err := home.Dir()
	return Backups(under(state, home.Backups)), err
}

func (b Backups) stateFolder() string { return filepath.Dir(string(b)) }

func (b Backups) folder(f *File) string {
	sum := sha256.Sum256([]byte(f.target))
	return filepath.Join(string(b), fmt.Sprintf("%x", sum[:8]))
}

// readNote takes a damaged note for a lost one, which costs little: unwrapping needs no backup.
func readNote(folder string) (n note) {
	data, _, _ := read(filepath.Join(folder, noteName))
	if json.Unmarshal(data, &n) != nil {
		return note{}
	}
	return n
}

func (b Backups) locations() (all []Location) {
	for _, folder := range subfolders(string(b), "") {
		if n := readNote(folder); n.Version == backupVersion && filepath.IsAbs(n.Path) {
			all = append(all, n.Location)
		}
	}
	return all
}

// unwrap returns f without the guard.
func (b Backups) unwrap(f *File) (*clientconfig.Document, error) {
	if n := readNote(b.folder(f)); n.Version > backupVersion {
		return nil, fmt.Errorf("its backup is of version %d, and this release reads version %d; upgrade Stockade", n.Version, backupVersion)
	}
	backup, _ := f.parse(filepath.Join(b.folder(f), copyName)) // it may be lost
	return f.Before.Unwrap(backup)
}

// save keeps the copy private, since configs hold secrets.
func (b Backups) save(f *File) error {
	original, err := b.unwrap(f)
	if err != nil {
		return err
	}
	text, err := json.Marshal(note{backupVersion, f.Location})
	if err != nil {
		return err
	}
	folder := b.folder(f)
	if err = os.MkdirAll(folder, 0o700); err == nil {
		err = errors.Join(
			atomicfile.Write(filepath.Join(folder, copyName), original.Bytes(), 0o600),
			atomicfile.Write(filepath.Join(folder, noteName), append(text, '\n'), 0o600))
	}
	if err != nil {
		return fmt.Errorf("no backup could be kept (%w); set %s to a folder that you can write in", err, home.Variable)
	}
	return nil
}

// Prune removes the backups of those files that have no wrapped server left. The backup of a file
// that is missing, unreadable or emptied of servers stays, since it may be the only good copy.
func (b Backups) Prune(files []*File) (err error) {
	for _, f := range files {
		if f.Err == nil && len(f.After.Servers) > 0 && len(wrappers(f.After)) == 0 && readNote(b.folder(f)).Version == backupVersion {
			err = errors.Join(err, os.RemoveAll(b.folder(f)))
		}
	}
	_ = os.Remove(string(b)) // only if it is empty
	return err
}
