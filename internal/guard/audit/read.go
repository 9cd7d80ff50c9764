package audit

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"stockade.example/stockade/internal/filelock"
)

// snapshot returns the lines that the log f holds now, whatever writers add
// later. It calls during while they are held off.
func snapshot(f *os.File, during func()) (*io.SectionReader, error) {
	// The lock only keeps half a write from looking torn, so a copy on a file
	// system with no locks can do without.
	if filelock.Lock(f, lockPatience) == nil {
		defer filelock.Unlock(f) //nolint:errcheck // closing f unlocks it too
	}
	during()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(f, 0, info.Size()), nil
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
