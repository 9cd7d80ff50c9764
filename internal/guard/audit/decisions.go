package audit

import (
	"cmp"
	"fmt"
	"io"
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

func (e *entry) logged() Logged { return Logged{e.Seq, e.Time, e.Record} }

// Each calls visit for every decision in the log at path and in its rotated
// files, oldest first, and counts the lines that fail their own hash. It
// checks no chain or signature.
func Each(path string, visit func(Logged)) (damaged int, err error) {
	v, err := openView(path, nil)
	if err != nil {
		return 0, err
	}
	defer v.close()
	var firstFault error
	anySound := false
	take := func(_ []byte, e *entry, fault error) error {
		switch {
		case fault != nil:
			damaged++
			firstFault = cmp.Or(firstFault, fault)
			return nil
		case e.Version > version:
			return versionError(path, e.Version)
		case e.Type == typeDecision:
			visit(e.logged())
		}
		anySound = true
		return nil
	}
	err = v.each(0, func(f *os.File, size int64) error {
		rest, err := eachLine(io.NewSectionReader(f, 0, size), take)
		if !couldBeTorn(rest) {
			return take(rest, nil, errNotALine)
		}
		return err
	})
	if err == nil && damaged > 0 && !anySound {
		err = fmt.Errorf("%w (line 1: %w)", notALogError(path), firstFault)
	}
	return damaged, err
}
