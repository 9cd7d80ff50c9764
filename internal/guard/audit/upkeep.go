package audit

import (
	"errors"
	"fmt"
	"os"
	"time"
)

const (
	// rotateSize is the size from which a file is rotated, unless a Keep needs smaller ones.
	rotateSize = 16e6
	// patrolEvery is how often a busy writer looks for what has grown too old.
	patrolEvery = time.Minute
	// pruneAtOnce bounds what a guard verifies and prunes in one go, since signing waits meanwhile.
	pruneAtOnce = 4 * rotateSize
)

// tidy rotates and prunes as needed. It follows a flush, so a record pays
// nothing for it. A failure loses nothing, and so refuses no call.
func (l *Log) tidy() {
	err := l.upkeep()
	// Another process is at the same work, or a later flush gets to it.
	if err == nil || errors.Is(err, errSignerBusy) || errors.Is(err, errVanished) || errors.Is(err, os.ErrClosed) {
		return
	}
	if l.Warn != nil && err.Error() != l.warned {
		l.warned = err.Error()
		l.Warn(fmt.Errorf("the audit log is not being rotated or pruned: %w", err))
	}
}

func (l *Log) upkeep() error {
	keep, keepErr := ReadKeep(l.dir)
	size, begunBefore := int64(rotateSize), time.Time{}
	// Files go whole, so each holds only a part of what is kept.
	if keep.bytes > 0 {
		size = min(size, keep.bytes/4)
	}
	patrol := !keep.All() && time.Since(l.patrolled) >= patrolEvery
	if patrol && keep.age > 0 {
		begunBefore = time.Now().Add(-min(keep.age, day))
	}
	l.mu.Lock()
	full := l.chain.size >= size
	l.mu.Unlock()
	if !full && !patrol {
		return keepErr
	}
	if _, err := l.rotate(signerPatience, size, begunBefore); err != nil || keep.All() {
		return errors.Join(keepErr, err)
	}
	l.patrolled = time.Now()
	p, err := planPrune(l.dir, keep, pruneAtOnce)
	switch {
	case err != nil || len(p.Files) == 0:
		return err
	case p.Damaged:
		l.patrolled = l.patrolled.Add(time.Hour) // finding that out is costly
		return errors.New("its oldest files do not verify, and only a person may prune those: see 'stockade audit verify'")
	}
	return l.prune(signerPatience, p)
}
