package audit

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"stockade.example/stockade/internal/atomicfile"
)

const day = 24 * time.Hour

// A Keep says how much of a log to keep. The zero Keep is all of it.
type Keep struct {
	age   time.Duration
	bytes int64
}

// ParseKeep reads "all", or an age, a size or both, as in "90d,1GB".
func ParseKeep(text string) (k Keep, err error) {
	if text == "all" {
		return Keep{}, nil
	}
	ages := map[string]time.Duration{"h": time.Hour, "d": day}
	sizes := map[string]int64{"kb": 1e3, "mb": 1e6, "gb": 1e9}
	for part := range strings.SplitSeq(strings.ToLower(text), ",") {
		part = strings.TrimSpace(part)
		unit := strings.TrimLeft(part, "0123456789")
		n, err := strconv.ParseInt(strings.TrimSuffix(part, unit), 10, 32)
		switch valid := err == nil && n > 0; {
		case valid && k.age == 0 && ages[unit] > 0 && n <= int64(100_000*day/ages[unit]):
			k.age = time.Duration(n) * ages[unit]
		case valid && k.bytes == 0 && sizes[unit] > 0:
			k.bytes = n * sizes[unit]
		default:
			return Keep{}, fmt.Errorf("cannot keep %q: give an age in h or d, a size in KB, MB or GB, or one of each, as in 90d,1GB; or all", text)
		}
	}
	return k, nil
}

// All reports whether k sets no limit.
func (k Keep) All() bool { return k == Keep{} }

func (k Keep) String() string {
	var parts []string
	switch {
	case k.age%day != 0:
		parts = append(parts, fmt.Sprintf("%dh", k.age/time.Hour))
	case k.age > 0:
		parts = append(parts, fmt.Sprintf("%dd", k.age/day))
	}
	switch {
	case k.bytes%1e6 != 0:
		parts = append(parts, fmt.Sprintf("%dKB", k.bytes/1e3))
	case k.bytes%1e9 != 0:
		parts = append(parts, fmt.Sprintf("%dMB", k.bytes/1e6))
	case k.bytes > 0:
		parts = append(parts, fmt.Sprintf("%dGB", k.bytes/1e9))
	}
	if k.All() {
		return "all"
	}
	return strings.Join(parts, ",")
}

// SetKeep makes every writer of dir's log prune it to k from now on. The
// setting is signed, or whoever can write the folder could have a guard sign
// the log away.
func SetKeep(dir string, k Keep) error {
	path := filepath.Join(dir, keepName)
	if k.All() {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	c := newChain(dir)
	return errors.Join(c.turn(func() error {
		line, _ := appendLine(nil, c.last, typeKeep, fmt.Appendf(nil, `,"keep":"%s"`, k), c.key)
		return atomicfile.Write(path, line, 0o600)
	}), c.close())
}

// ReadKeep returns what SetKeep last set.
func ReadKeep(dir string) (Keep, error) {
	path := filepath.Join(dir, keepName)
	line, err := readSmall(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Keep{}, nil
	}
	if err != nil {
		return Keep{}, err
	}
	key, err := loadKey(dir, false)
	if err != nil {
		return Keep{}, err
	}
	line = bytes.TrimRight(line, "\r\n")
	e, err := parseLine(line)
	switch {
	case err == nil && e.Version > version:
		return Keep{}, versionError(path, e.Version)
	case err != nil || e.Type != typeKeep || !e.signedBy(key.Public().(ed25519.PublicKey), line):
		return Keep{}, fmt.Errorf("%s is not signed by this log's key: set it again with 'stockade audit prune --keep LIMIT --auto'", path)
	}
	return ParseKeep(e.Keep)
}
