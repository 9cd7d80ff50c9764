package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// pollInterval is how often a follower looks at the size of an idle log.
const pollInterval = 100 * time.Millisecond

// A Start says where to begin reading. The zero Start is the oldest decision kept.
type Start struct {
	after  uint64
	last   int
	recent bool
}

// After starts with the first decision whose ID is above id.
func After(id uint64) Start { return Start{after: id} }

// Last starts with the newest n decisions.
func Last(n int) Start { return Start{last: max(n, 0), recent: true} }

// Follow calls visit for each decision in the log at path, in order, from
// where from says and then as they are written, until ctx ends; it then
// returns nil. It waits for a log that does not exist yet, takes no lock, and
// passes over damaged lines. If the log is replaced by a new one, IDs start again.
func Follow(ctx context.Context, path string, from Start, visit func(Logged)) error {
	return Tail{From: from, Follow: true, Visit: func(d Logged, _ []byte) error {
		visit(d)
		return nil
	}}.Run(ctx, path)
}

// A Tail reads decisions in order, each once, across rotations.
type Tail struct {
	From Start
	// Follow waits for more, until the context ends.
	Follow bool
	// Visit gets each decision and its line, which is valid until it returns.
	Visit func(d Logged, line []byte) error
	// Lost, if set, is told why decisions that were asked for cannot be given.
	Lost func(why string)
}

// Run reads the log at path. It takes no lock, so Visit may be as slow as it likes.
func (t Tail) Run(ctx context.Context, path string) error {
	if t.Lost == nil {
		t.Lost = func(string) {}
	}
	r := &tailer{Tail: t, path: path, after: t.From.after}
	for {
		v, err := openView(path, nil)
		switch {
		case err == nil:
			err = r.readView(ctx, v)
			v.close()
		case errors.Is(err, fs.ErrNotExist) && t.Follow:
			r.From.recent = false // whatever comes is new
			err = pause(ctx)
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // being told to stop is no failure
		}
		if err != nil || !t.Follow {
			return err
		}
	}
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-time.After(pollInterval):
	}
	return ctx.Err()
}

type tailer struct {
	Tail
	path      string
	after     uint64 // the newest ID dealt with
	begun     bool
	publicKey []byte // tells one log from the next
	offset    int64  // of the first unread line in the file being read
}

// readView reads v, and follows its newest file until that is moved.
func (r *tailer) readView(ctx context.Context, v *view) error {
	path := newestPath(r.path)
	if err := r.place(v); err != nil {
		return err
	}
	read := func(f *os.File, size int64) error {
		rest, err := eachLine(io.NewSectionReader(f, r.offset, size-r.offset), func(line []byte, e *entry, fault error) error {
			if fault != nil || e.Seq <= r.after {
				return ctx.Err()
			}
			return errors.Join(r.visit(v, line, e), ctx.Err())
		})
		r.offset = size - int64(len(rest))
		return err
	}
	err := v.each(r.after, func(f *os.File, size int64) (err error) {
		if r.offset, err = seek(f, size, r.after); err != nil {
			return err
		}
		return read(f, size)
	})
	for current := true; err == nil && r.Follow && current; {
		err = pause(ctx)
		// Asked before the size is, so that a rotated file is read to its end.
		if current = v.isAt(path); err != nil || v.newest == nil {
			continue
		}
		was := v.info.Size()
		if v.info, err = v.newest.Stat(); err != nil || v.info.Size() < was {
			break
		}
		if v.info.Size() > was {
			err = read(v.newest, v.info.Size())
		}
	}
	return err
}

// place decides where in v to go on.
func (r *tailer) place(v *view) error {
	end, err := v.end()
	if err != nil {
		return err
	}
	key, _ := readSmall(filepath.Join(v.dir, publicKeyName)) // a copy may have none
	switch {
	case !r.begun && r.From.recent:
		r.after, err = beforeLast(v, end, r.From.last)
	case !r.begun && r.after > end:
		err = fmt.Errorf("the log ends at ID %d, before %d: if it was replaced or cut, start again from its beginning", end, r.after)
	case len(key) > 0 && len(r.publicKey) > 0 && !bytes.Equal(key, r.publicKey):
		r.Lost("the log was replaced by a new one, whose IDs start again")
		r.after = 0
	case r.after > end:
		r.Lost(fmt.Sprintf("the log was cut or replaced, so IDs above %d may come again", end))
		r.after = end
	}
	r.begun, r.publicKey = true, key
	return err
}

func (r *tailer) visit(v *view, line []byte, e *entry) error {
	if e.Version > version {
		return versionError(v.dir, e.Version)
	}
	if e.Seq > r.after+1 {
		r.explainGap(e.Seq - 1)
	}
	r.after = e.Seq
	if e.Type != typeDecision {
		return nil
	}
	return r.Visit(e.logged(), line)
}

// explainGap tells of the IDs up to through, unless only checkpoints were pruned.
func (r *tailer) explainGap(through uint64) {
	var p Pruning // with no statement, they are missing
	// A prune that overtook us signed its statement after our view was taken.
	_, _ = retryIfPruned(func() (*view, error) {
		v, err := openView(r.path, nil)
		if err == nil {
			defer v.close()
			p, err = v.lastPruning(nil)
		}
		return nil, err
	})
	if r.after == 0 { // only what is kept was asked for
		r.after = p.Through
	}
	switch {
	case r.after >= through:
	case p.Through < through || p.Damaged:
		r.Lost(fmt.Sprintf("IDs %d to %d are missing or damaged", r.after+1, through))
	case p.Newest > r.after:
		r.Lost(fmt.Sprintf("IDs %d to %d were pruned before they were read", r.after+1, through))
	}
}

// seek returns the start of a line shortly before the first ID above after.
func seek(f *os.File, size int64, after uint64) (offset int64, err error) {
	for low, high := int64(0), size; after > 0 && high-low > 16<<10; {
		middle := (low + high) / 2
		last, fragment, err := readTail(f, middle)
		if err != nil {
			return 0, err
		}
		if last.Seq > after {
			high = middle
		} else if low = middle; last.Seq > 0 {
			offset = middle - int64(len(fragment))
		}
	}
	return offset, nil
}

// beforeLast returns the ID after which the n decisions up to end come.
func beforeLast(v *view, end uint64, n int) (uint64, error) {
	if n == 0 {
		return end, nil
	}
	// Not every line is a decision, so it may take a longer look back.
	for back := 2 * uint64(n); ; back *= 4 {
		after := end - min(back, end)
		var ids []uint64
		err := v.each(after, func(f *os.File, size int64) error {
			offset, err := seek(f, size, after)
			if err != nil {
				return err
			}
			_, err = eachLine(io.NewSectionReader(f, offset, size-offset), func(_ []byte, e *entry, fault error) error {
				if fault == nil && e.Type == typeDecision && e.Seq > after {
					ids = append(ids, e.Seq)
				}
				return nil
			})
			return err
		})
		if len(ids) >= n {
			return ids[len(ids)-n] - 1, err
		}
		if err != nil || after == 0 {
			return 0, err
		}
	}
}
