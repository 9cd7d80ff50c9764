package feed

import (
	"bytes"
	"sync"
	"time"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/store"
)

const (
	batchAge   = 250 * time.Millisecond
	batchBytes = 256 << 10
	// queueBytes bounds what waits through an outage. Past it, the oldest decisions are dropped.
	queueBytes = 4 << 20
	// closeTime is how long a guard's exit waits for its last batch.
	closeTime = time.Second
)

// A Publisher sends one guard's decisions in the background. It is safe for concurrent use.
type Publisher struct {
	store            *store.Store
	replica          Replica
	wake, stop, done chan struct{}

	mu     sync.Mutex
	queue  []audit.Logged
	bytes  int
	missed int
}

// Start begins to publish. It has a connection of its own, so that its troubles refuse no call.
func Start(s *store.Store, from Replica) *Publisher {
	p := &Publisher{store: s.Apart(), replica: from, wake: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{})}
	go p.run()
	return p
}

func size(l audit.Logged) int {
	const rest, finding = 400, 150
	return rest + len(l.Session) + len(l.Server) + len(l.Tool) + len(l.Reason) + len(l.Fix) + len(l.Arguments) + finding*len(l.Findings)
}

// Add queues a decision, and never waits for the store.
func (p *Publisher) Add(l audit.Logged) {
	l.Arguments = bytes.Clone(l.Arguments) // it may lie within a message
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue, p.bytes = append(p.queue, l), p.bytes+size(l)
	for ; p.bytes > queueBytes; p.missed++ {
		p.pop()
	}
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

func (p *Publisher) pop() audit.Logged {
	l := p.queue[0]
	p.queue[0], p.queue, p.bytes = audit.Logged{}, p.queue[1:], p.bytes-size(l)
	return l
}

func (p *Publisher) take() Batch {
	p.mu.Lock()
	defer p.mu.Unlock()
	batch := Batch{Replica: p.replica, Missed: p.missed}
	for full := p.bytes - batchBytes; len(p.queue) > 0 && p.bytes > full; {
		batch.Decisions = append(batch.Decisions, p.pop())
	}
	p.missed = 0
	return batch
}

func (p *Publisher) run() {
	defer close(p.done)
	defer p.store.Close() //nolint:errcheck // every change is committed
	var unsent []byte
	for stopping, failed := false, false; !stopping; {
		if !failed {
			select {
			case <-p.wake:
			case <-p.stop:
			}
		}
		select {
		case <-time.After(batchAge):
		case <-p.stop:
			stopping = true
		}
		failed = p.flush(&unsent) != nil
	}
}

// flush empties the queue. A batch that fails stays in unsent: the store takes the same bytes only once.
func (p *Publisher) flush(unsent *[]byte) error {
	key, err := p.store.Key()
	if err != nil {
		return err
	}
	for more := true; more; *unsent = nil {
		if *unsent == nil {
			batch := p.take()
			if len(batch.Decisions)+batch.Missed == 0 {
				break
			}
			p.mu.Lock()
			more = len(p.queue) > 0 // what comes while this one is sent can wait for company
			p.mu.Unlock()
			data, err := session.Seal(key, sealUse, batch)
			if err != nil {
				p.mu.Lock()
				p.missed += batch.Missed + len(batch.Decisions)
				p.mu.Unlock()
				return err
			}
			*unsent = data
		}
		if err := p.store.Publish(*unsent); err != nil {
			return err
		}
	}
	return nil
}

// Close sends what is queued, if the store takes it promptly.
func (p *Publisher) Close() {
	close(p.stop)
	select {
	case <-p.done:
	case <-time.After(closeTime):
	}
}
