package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Rotate closes the file that dir's log is being written to and returns its
// new path, or "" if it was empty. Writers may be running.
func Rotate(dir string) (path string, err error) {
	if !wasLogged(dir) {
		return "", &fs.PathError{Op: "open", Path: filepath.Join(dir, LogName), Err: fs.ErrNotExist}
	}
	l, err := Open(dir)
	if err != nil {
		return "", err
	}
	path, err = l.rotate(lockPatience, 1, time.Time{})
	return path, errors.Join(err, l.Close())
}

// rotate ends the newest file with a checkpoint and renames it, if it has
// reached size or was begun before the given time. The rename is the one step
// that matters: whoever writes next makes the new file, so a crash at any
// point leaves a whole chain.
func (l *Log) rotate(patience time.Duration, size int64, begunBefore time.Time) (path string, err error) {
	release, err := lockSigner(l.dir, patience)
	if err != nil {
		return "", err
	}
	defer release()

	c := l.chain
	l.mu.Lock()
	err = c.turn(func() error {
		first, err := firstEntry(c.file, c.size)
		if err != nil || first == nil || c.size < size && !first.Time.Before(begunBefore) {
			return err
		}
		if err := l.addCheckpoint(); err != nil {
			return err
		}
		// No later flush syncs this file, and the head must not get ahead of it.
		if err := l.syncFile(c.file); err != nil {
			return err
		}
		path, err = c.rename(span{first.Seq, c.last.Seq})
		return err
	})
	checkpoint, key := l.checkpoint, c.key
	if path != "" && err == nil {
		err = c.turn(func() error { return nil })
	}
	l.mu.Unlock()
	if path == "" || err != nil {
		return path, err
	}
	return path, writeHead(l.dir, checkpoint, key)
}

// rename is called during a turn.
func (c *chain) rename(s span) (string, error) {
	path := filepath.Join(c.dir, s.name())
	if _, err := os.Lstat(path); err == nil {
		return "", fmt.Errorf("%s is already there: 'stockade audit verify' says what is wrong", path)
	}
	if err := os.Rename(c.path, path); err != nil {
		return "", err
	}
	return path, nil
}

// rotatedEnd returns the last line of dir's newest rotated file, which the next file follows.
func rotatedEnd(dir string) (last link, err error) {
	spans, err := listRotated(dir)
	if len(spans) == 0 {
		return link{}, err
	}
	err = readRotated(dir, spans[len(spans)-1], func(f *os.File, size int64) (err error) {
		last, _, err = readTail(f, size)
		return err
	})
	return last, err
}
