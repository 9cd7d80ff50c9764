package audit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// A batch is signed and synced once it is this old or this large.
const (
	batchAge  = time.Second
	batchSize = 1000
)

// signerPatience is how long work in the background waits for its turn to sign.
const signerPatience = batchAge / 10

// A Log appends to the audit log, which other processes may share. Its methods
// are safe for concurrent use.
type Log struct {
	// Written, if it is set before the first Append, is told of each record. It must not block.
	Written func(Logged)
	// Warn, if it is set before the first Append, is told why rotating or pruning fails.
	Warn func(error)

	dir      string
	syncFile func(*os.File) error
	wake     chan struct{} // a batch has begun
	full     chan struct{} // a batch has reached batchSize
	stop     chan struct{}
	flusher  sync.WaitGroup

	// Only tidy uses these.
	patrolled time.Time
	warned    string

	mu         sync.Mutex
	chain      *chain
	pending    int   // our records that the head does not cover yet
	checkpoint link  // the last one that we wrote
	failure    error // of the last flush
	closed     bool
}

// Open opens the log in dir, creating the folder, the log and its key on first
// use. It reads only the end of the log.
func Open(dir string) (*Log, error) {
	return open(dir, (*os.File).Sync)
}

func open(dir string, syncFile func(*os.File) error) (*Log, error) {
	l := &Log{
		dir:      dir,
		syncFile: syncFile,
		wake:     make(chan struct{}, 1),
		full:     make(chan struct{}, 1),
		stop:     make(chan struct{}),
		chain:    newChain(dir),
	}
	if err := l.chain.turn(func() error { return nil }); err != nil {
		return nil, fmt.Errorf("cannot open the audit log: %w", errors.Join(err, l.chain.close()))
	}
	l.flusher.Go(l.flushBatches)
	return l, nil
}

// Append writes r before it returns, so r outlives a crash of this process.
// Signing and syncing follow in the background, and while they fail, so does
// Append. After an error the caller must refuse the call, and may try again.
func (l *Log) Append(r Record) error {
	_, err := l.Add(r)
	return err
}

// Add is Append, and also returns the record's ID.
func (l *Log) Add(r Record) (id uint64, err error) {
	if err := l.append(r, &id); err != nil {
		return 0, fmt.Errorf("cannot write the audit log: %w", err)
	}
	return id, nil
}

func (l *Log) append(r Record, id *uint64) error {
	members, err := r.members()
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return os.ErrClosed
	}
	if l.failure != nil {
		return l.failure
	}
	if err := l.chain.turn(func() error { return l.chain.add(typeDecision, members, nil) }); err != nil {
		return err
	}
	*id = l.chain.last.Seq
	if l.Written != nil {
		l.Written(Logged{ID: l.chain.last.Seq, Time: time.Now().UTC(), Record: r})
	}
	l.pending++
	l.schedule()
	return nil
}

// Close signs and syncs what is pending. Closing again does nothing.
func (l *Log) Close() error {
	l.mu.Lock()
	closed := l.closed
	l.closed = true
	l.mu.Unlock()
	if closed {
		return nil
	}
	close(l.stop)
	l.flusher.Wait()
	wrote := l.pending > 0
	err := l.flush(lockPatience)
	if err == nil && wrote {
		l.tidy()
	}
	if err := errors.Join(err, l.chain.close()); err != nil {
		return fmt.Errorf("cannot close the audit log: %w", err)
	}
	return nil
}

// schedule tells the flusher what is pending. The caller holds l.mu.
func (l *Log) schedule() {
	if l.pending > 0 {
		notify(l.wake)
	}
	if l.pending >= batchSize && l.failure == nil {
		notify(l.full)
	}
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (l *Log) flushBatches() {
	for {
		select {
		case <-l.wake:
		case <-l.stop:
			return
		}
		select {
		case <-l.full:
		case <-time.After(batchAge):
		case <-l.stop:
			return
		}
		err := l.flush(signerPatience)
		flushed := err == nil
		if errors.Is(err, errSignerBusy) || errors.Is(err, os.ErrClosed) {
			err = nil // the batch is still pending, and the next flush takes it
		}
		l.mu.Lock()
		l.failure = err
		select {
		case <-l.full: // about the batch that was just flushed
		default:
		}
		l.schedule()
		l.mu.Unlock()
		if flushed {
			l.tidy()
		}
	}
}

// flush signs and syncs what is pending.
func (l *Log) flush(patience time.Duration) error {
	l.mu.Lock()
	batch, file := l.pending, l.chain.file
	l.mu.Unlock()
	if batch == 0 {
		return nil
	}

	release, err := lockSigner(l.dir, patience)
	if errors.Is(err, errSignerBusy) && file != nil {
		return cmp.Or(l.syncFile(file), err)
	}
	if err != nil {
		return err
	}
	defer release()
	return l.commit(l.addCheckpoint)
}

// commit has write add a checkpoint, syncs the log and moves the head, in that
// order, so that after a power cut the head is never ahead of the log. It waits
// for the disk without holding the log's lock. The caller holds the signer's.
func (l *Log) commit(write func() error) error {
	l.mu.Lock()
	err := l.chain.turn(write)
	batch, file := l.pending, l.chain.file
	checkpoint, key := l.checkpoint, l.chain.key
	l.mu.Unlock()
	if err != nil {
		return err
	}
	if err := l.syncFile(file); err != nil {
		return err
	}
	if err := writeHead(l.dir, checkpoint, key); err != nil {
		return err
	}
	l.mu.Lock()
	l.pending -= batch
	l.mu.Unlock()
	return nil
}

// addCheckpoint is called during a turn, with l.mu held.
func (l *Log) addCheckpoint() error {
	if l.checkpoint == l.chain.last {
		return nil // nothing was written since
	}
	head, err := headIfValid(l.dir, l.chain.key)
	if err != nil {
		return err
	}
	found, err := json.Marshal(head)
	if err != nil {
		return err
	}
	if err := l.chain.add(typeCheckpoint, append([]byte(`,"head":`), found...), l.chain.key); err != nil {
		return err
	}
	l.checkpoint = l.chain.last
	return nil
}
