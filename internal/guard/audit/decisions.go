package audit

import (
	"os"
	"time"
)

// A Logged is a Record as the log holds it.
type Logged struct {
	// ID is the line's number in the chain.
	ID   uint64    `json:"seq"`
	Time time.Time `json:"time"`
	Record
}

// Each calls visit for every decision in the log at path, oldest first, and
// counts the lines that fail their own hash. It checks no chain or signature.
func Each(path string, visit func(Logged)) (damaged int, err error) {
	f, _, err := openRegular(path, os.O_RDONLY)
	if err != nil {
		return 0, err
	}
	defer f.Close() //nolint:errcheck // only read
	lines, err := snapshot(f, func() {})
	if err != nil {
		return 0, err
	}
	sound, newer := 0, 0
	_, err = eachLine(lines, func(_ []byte, e *entry, fault error) {
		if fault != nil {
			damaged++
			return
		}
		sound++
		if e.Version > version {
			newer = e.Version
		} else if e.Type == typeDecision {
			visit(Logged{e.Seq, e.Time, e.Record})
		}
	})
	switch {
	case err != nil:
		return damaged, err
	case newer != 0:
		return damaged, versionError(path, newer)
	case sound == 0 && damaged > 0:
		return damaged, notALogError(path)
	}
	return damaged, nil
}
