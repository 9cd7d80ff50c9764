package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A span is the range of IDs in a rotated file, which is named after it.
type span struct{ first, last uint64 }

func (s span) name() string { return fmt.Sprintf("audit-%012d-%012d.jsonl", s.first, s.last) }

func parseSpan(name string) (s span, ok bool) {
	first, last, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(name, "audit-"), ".jsonl"), "-")
	s.first, _ = strconv.ParseUint(first, 10, 63)
	s.last, _ = strconv.ParseUint(last, 10, 63)
	return s, s.first > 0 && s.name() == name
}

// listRotated returns dir's rotated files, oldest first.
func listRotated(dir string) ([]span, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var spans []span
	for _, e := range entries {
		if s, ok := parseSpan(e.Name()); ok {
			spans = append(spans, s)
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.last, b.last) })
	return spans, nil
}

// openRegular refuses pipes and devices, which would hang or swallow records.
func openRegular(path string, flag int) (*os.File, fs.FileInfo, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := openMovable(path, flag)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, info, nil
}

// A view is the files that made up a log at one moment. Pruning may delete
// the rotated ones before they are read.
type view struct {
	dir     string
	rotated []span
	newest  *os.File // nil if it is missing, as it is for a moment in each rotation
	info    fs.FileInfo
}

// maxTries bounds how often a step starts over because files moved under it.
const maxTries = 100

// openView opens the log at path: with its rotated files if that is a folder
// or a file called LogName, and otherwise that file alone. It takes no lock,
// and calls during, perhaps more than once, at a time when the view is true.
func openView(path string, during func(*view) error) (*view, error) {
	path = newestPath(path)
	for range maxTries {
		v := &view{dir: filepath.Dir(path)}
		steady, err := v.open(path, during)
		if steady && err == nil {
			return v, nil
		}
		v.close()
		if err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s keeps being replaced: try again", path)
}

func newestPath(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, LogName)
	}
	return path
}

func (v *view) open(path string, during func(*view) error) (steady bool, err error) {
	list := listRotated
	if filepath.Base(path) != LogName {
		list = func(string) ([]span, error) { return nil, nil }
	}
	if v.rotated, err = list(v.dir); err != nil {
		return false, err
	}
	var openErr error
	v.newest, v.info, openErr = openRegular(path, os.O_RDONLY)
	if openErr != nil && !errors.Is(openErr, fs.ErrNotExist) {
		return false, openErr
	}
	if during != nil {
		if err := during(v); err != nil {
			return false, err
		}
	}
	current := v.isAt(path)
	again, err := list(v.dir)
	if err != nil || !current || !slices.Equal(again, v.rotated) {
		return false, err
	}
	if len(v.rotated) > 0 {
		return true, nil
	}
	return true, openErr
}

// isAt reports whether path still names the view's newest file, or still none.
func (v *view) isAt(path string) bool {
	info, err := os.Stat(path)
	if v.newest == nil {
		return err != nil
	}
	return err == nil && os.SameFile(info, v.info)
}

func (v *view) close() {
	if v.newest != nil {
		_ = v.newest.Close() // only read
	}
}

// each calls read for the files that may hold IDs above after, oldest first,
// and passes over those that have been pruned since.
func (v *view) each(after uint64, read func(f *os.File, size int64) error) error {
	for _, s := range v.rotated {
		if s.last > after {
			if err := readRotated(v.dir, s, read); err != nil && !errors.Is(err, errVanished) {
				return err
			}
		}
	}
	if v.newest == nil {
		return nil
	}
	return read(v.newest, v.info.Size())
}

// end returns the newest ID, or 0 if the files hold none.
func (v *view) end() (uint64, error) {
	if v.newest != nil {
		if last, _, err := readTail(v.newest, v.info.Size()); err != nil || last.Seq > 0 {
			return last.Seq, err
		}
	}
	if len(v.rotated) == 0 {
		return 0, nil
	}
	return v.rotated[len(v.rotated)-1].last, nil
}

var errVanished = errors.New("a rotated file went while the log was being read: try again")

func readRotated(dir string, s span, read func(f *os.File, size int64) error) error {
	f, info, err := openRegular(filepath.Join(dir, s.name()), os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return errVanished
	}
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read
	return read(f, info.Size())
}
