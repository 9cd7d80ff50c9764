package audit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"stockade.example/stockade/internal/filelock"
)

// settle fixes the size of v's newest file at the end of a write, and calls
// during while writers are held off.
func (v *view) settle(during func()) (err error) {
	// The lock only keeps half a write from looking torn, so a copy on a file
	// system with no locks can do without.
	if v.newest != nil && filelock.Lock(v.newest, lockPatience) == nil {
		defer filelock.Unlock(v.newest) //nolint:errcheck // closing it unlocks it too
	}
	if during(); v.newest != nil {
		v.info, err = v.newest.Stat()
	}
	return err
}

var errTooLong = fmt.Errorf("it is longer than any record (%d bytes)", maxLine)

// eachLine calls visit for each finished line, with its entry or the reason
// why it has none, and returns the unfinished rest. It holds one line at a time.
func eachLine(r *io.SectionReader, visit func(line []byte, e *entry, fault error) error) (rest []byte, err error) {
	lines := bufio.NewReaderSize(r, int(min(r.Size()+1, maxLine)))
	for {
		line, err := lines.ReadSlice('\n')
		tooLong := false
		for errors.Is(err, bufio.ErrBufferFull) {
			tooLong = true
			_, err = lines.ReadSlice('\n')
		}
		switch {
		case err != nil && !errors.Is(err, io.EOF):
		case tooLong:
			err = visit(nil, nil, errTooLong)
		case errors.Is(err, io.EOF):
			return line, nil
		default:
			line = line[:len(line)-1]
			e, fault := parseLine(line)
			err = visit(line, e, fault)
		}
		if err != nil {
			return nil, err
		}
	}
}

// firstEntry returns the first sound line of f, or nil.
func firstEntry(f *os.File, size int64) (first *entry, err error) {
	// The short look spares a guard the buffer that the longest line needs.
	for _, n := range []int64{min(size, 32<<10), size} {
		_, err = eachLine(io.NewSectionReader(f, 0, n), func(_ []byte, e *entry, _ error) error {
			if first = e; e != nil {
				return io.EOF
			}
			return nil
		})
		if first != nil {
			return first, nil
		}
	}
	return nil, err
}

// lastEntry returns the last sound line of a kind in f that accept, if it is
// given, accepts, or nil. It parses no line of another kind.
func lastEntry(f *os.File, size int64, kind lineType, accept func(e *entry, line []byte) bool) (*entry, error) {
	const envelopeBytes = 200 // the type comes within these
	mark := []byte(`,"type":"` + kind + `"`)
	var rest []byte // the end of a line that starts before what was read
	for end := size; end > 0; {
		n := min(end, 64<<10)
		end -= n
		block := make([]byte, n, int(n)+len(rest))
		if _, err := f.ReadAt(block, end); err != nil {
			return nil, fmt.Errorf("read %s: %w", f.Name(), err)
		}
		for rest = append(block, rest...); len(rest) > 0; {
			i := bytes.LastIndexByte(rest, '\n')
			if i < 0 && end > 0 {
				break
			}
			line := rest[i+1:]
			rest = rest[:max(i, 0)]
			if !bytes.Contains(line[:min(len(line), envelopeBytes)], mark) {
				continue
			}
			if e, err := parseLine(line); err == nil && e.Type == kind && (accept == nil || accept(e, line)) {
				return e, nil
			}
		}
		rest = rest[:min(len(rest), maxLine)]
	}
	return nil, nil
}

func notALogError(path string) error {
	return fmt.Errorf("%s is not an audit log, or every line of it was rewritten", path)
}

func versionError(path string, found int) error {
	return fmt.Errorf("%s has records in format %d, and this stockade reads format %d: upgrade it", path, found, version)
}

// couldBeTorn reports whether a failed write could have left fragment: it is
// the start of a line, or the zeros of blocks that never reached the disk.
func couldBeTorn(fragment []byte) bool {
	n := min(len(fragment), len(lineStart))
	for i, b := range fragment[:n] {
		if b != lineStart[i] {
			return b == 0 || b == lineStart[0] // the line that finished it was torn too
		}
	}
	return true
}
