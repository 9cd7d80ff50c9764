package evidence

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
)

// maxFile is the size of the largest file that is read into memory.
const maxFile = 2 << 30

// A Digest is a SHA-256 hash in hexadecimal.
type Digest string

func digestOf(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest(hex.EncodeToString(sum[:]))
}

// openRegular refuses a pipe or a device, which could keep a reader waiting for ever.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	} else if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	return f, info.Size(), err
}

func hashFile(path string) (Digest, error) {
	f, _, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // only read
	h := sha256.New()
	_, err = io.Copy(h, f)
	return Digest(hex.EncodeToString(h.Sum(nil))), err
}

func readFile(path string, limit int64) ([]byte, error) {
	f, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	if size > limit {
		return nil, fmt.Errorf("%s has %d bytes, and the limit is %d", path, size, limit)
	}
	data := make([]byte, size)
	_, err = io.ReadFull(f, data)
	return data, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func indented[T any](v T) []byte {
	text := corpus.JSON(v)
	_ = text.Indent(jsontext.WithIndent("  ")) // it is valid
	return append(text, '\n')
}

// writeLines writes a line of JSON for each item.
func writeLines[T, L any](path string, items []T, line func(T) L) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 256<<10)
	for _, item := range items {
		_, _ = w.Write(append(corpus.JSON(line(item)), '\n')) // Flush reports any error
	}
	return errors.Join(w.Flush(), f.Close())
}

// read returns a file that the manifest lists, if it is as the manifest says.
func (r *record) read(name string) ([]byte, error) {
	want, listed := r.Files[name]
	if !listed {
		return nil, fmt.Errorf("%s is not in the manifest", r.path(name))
	}
	data, err := readFile(r.path(name), maxFile)
	if err == nil && digestOf(data) != want {
		err = fmt.Errorf("%s has changed since the run", r.path(name))
	}
	return data, err
}

func (r *record) path(name string) string { return filepath.Join(r.dir, filepath.FromSlash(name)) }

// readJSON passes over members that it does not know, as a later release may add some.
func readJSON[T any](r *record, name string) (v T, err error) {
	data, err := r.read(name)
	if err != nil {
		return v, err
	}
	if err := json.Unmarshal(data, &v); err != nil {
		return v, fmt.Errorf("%s: %w", r.path(name), err)
	}
	return v, nil
}

// readLines reads a file that has a line for each case.
func readLines[T any](r *record, name string) ([]T, error) {
	data, err := r.read(name)
	if err != nil {
		return nil, err
	}
	data = bytes.TrimSuffix(data, []byte("\n"))
	if n := bytes.Count(data, []byte("\n")) + 1; n != r.Cases {
		return nil, fmt.Errorf("%s has %d lines, but the run had %d cases", r.path(name), n, r.Cases)
	}
	lines, values := bytes.Split(data, []byte("\n")), make([]T, r.Cases)
	return values, inParallel(len(lines), func(i int) error {
		if err := json.Unmarshal(lines[i], &values[i]); err != nil {
			return fmt.Errorf("%s:%d: %w", r.path(name), i+1, err)
		}
		return nil
	})
}

// inParallel calls do for each number below n, on every core, and returns the error of the lowest that failed.
func inParallel(n int, do func(i int) error) error {
	errs := make([]error, n)
	var taken atomic.Int64
	var group sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			for i := int(taken.Add(1) - 1); i < n; i = int(taken.Add(1) - 1) {
				if errs[i] = do(i); errs[i] != nil {
					taken.Store(int64(n))
				}
			}
		})
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
