package audit

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"stockade.example/stockade/internal/filelock"
)

// lockPatience is how long to wait for another process to finish its turn.
const lockPatience = 5 * time.Second

// A chain is one process's handle on the end of the shared log. It is not
// safe for concurrent use.
type chain struct {
	dir, path string
	file      *os.File
	identity  fs.FileInfo
	key       ed25519.PrivateKey
	last      link  // the newest line that this process knows of
	size      int64 // of the file when last was its end, or -1
	buf       []byte
}

// turn locks the log, catches up with other writers and calls do.
func (c *chain) turn(do func() error) error {
	size, err := c.lock()
	if err != nil {
		return err
	}
	if size != c.size {
		err = c.catchUp(size)
	}
	if err == nil {
		err = do()
	}
	return errors.Join(err, filelock.Unlock(c.file))
}

// lock locks the file that is at c.path now, reopening it if ours was rotated,
// deleted or replaced, and returns its size.
func (c *chain) lock() (int64, error) {
	for range maxTries {
		fresh := c.file == nil
		if fresh {
			if err := c.open(); err != nil {
				return 0, err
			}
		}
		size, current, err := c.lockIfCurrent()
		if current && fresh {
			err = c.loadSigned(size)
		}
		if current && err == nil {
			return size, nil
		}
		if err = errors.Join(err, c.close()); err != nil {
			return 0, err
		}
	}
	return 0, fmt.Errorf("%s keeps being replaced", c.path)
}

func (c *chain) lockIfCurrent() (size int64, current bool, err error) {
	if err := filelock.Lock(c.file, lockPatience); err != nil {
		return 0, false, err
	}
	info, err := os.Stat(c.path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, false, nil
	}
	if err != nil {
		return 0, false, err
	}
	return info.Size(), os.SameFile(info, c.identity), nil
}

func (c *chain) open() error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	f, info, err := openRegular(c.path, os.O_RDWR|os.O_APPEND|os.O_CREATE)
	c.file, c.identity, c.size = f, info, -1
	return err
}

func (c *chain) close() error {
	f := c.file
	if f == nil {
		return nil
	}
	c.file = nil
	return f.Close()
}

// loadSigned reads the key and head that go with a newly opened log.
func (c *chain) loadSigned(size int64) error {
	key, err := loadKey(c.dir, size == 0)
	if err != nil {
		return err
	}
	if !key.Equal(c.key) {
		c.key, c.last = key, link{} // a new folder has a new chain
	}
	head, err := headIfValid(c.dir, key)
	if head != nil {
		c.advance(*head)
	}
	return err
}

// advance never goes back. If lines have vanished, the chain goes on from
// where it was, so the gap stays for Verify to find.
func (c *chain) advance(to link) {
	if to.Seq > c.last.Seq {
		c.last = to
	}
}

// catchUp finds the end of a log that someone else wrote to, and finishes the
// last line if it is torn.
func (c *chain) catchUp(size int64) error {
	last, fragment, err := readTail(c.file, size)
	if err == nil && last.Seq == 0 {
		last, err = rotatedEnd(c.dir)
	}
	if err != nil {
		return err
	}
	c.advance(last)
	c.size = size
	if len(fragment) == 0 {
		return nil
	}
	line, next := appendLine(fragment, c.last, typeTorn, nil, nil)
	return c.write(line[len(fragment):], next)
}

// readTail returns the last sound line near the end of f, if there is one, and
// whatever follows the last newline.
func readTail(f *os.File, size int64) (last link, fragment []byte, err error) {
	for window := int64(2048); ; window *= 8 {
		tail := make([]byte, min(window, size))
		if _, err := f.ReadAt(tail, size-int64(len(tail))); err != nil {
			return link{}, nil, fmt.Errorf("read the end of %s: %w", f.Name(), err)
		}
		end := bytes.LastIndexByte(tail, '\n')
		fragment = tail[end+1:]
		for end >= 0 {
			start := bytes.LastIndexByte(tail[:end], '\n')
			if last, ok := parseLink(tail[start+1 : end]); ok {
				return last, fragment, nil
			}
			end = start
		}
		if window >= min(size, 2*maxLine) {
			return link{}, fragment, nil
		}
	}
}

// add writes the next line. It is called during a turn.
func (c *chain) add(kind lineType, members []byte, key ed25519.PrivateKey) error {
	var next link
	c.buf, next = appendLine(c.buf[:0], c.last, kind, members, key)
	return c.write(c.buf, next)
}

func (c *chain) write(line []byte, next link) error {
	if _, err := c.file.Write(line); err != nil {
		c.size = -1 // the next turn finds whatever part was written
		return err
	}
	c.size += int64(len(line))
	c.last = next
	return nil
}

func newChain(dir string) *chain {
	return &chain{dir: dir, path: filepath.Join(dir, LogName)}
}
