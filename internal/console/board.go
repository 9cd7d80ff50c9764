package console

import (
	"maps"
	"slices"
	"sync"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/pin"
)

const (
	maxDecisions     = 5000
	maxDecisionBytes = 16 << 20
	// maxListed bounds the approvals, and the changes, that the page is told of by id.
	maxListed = 50
	perReply  = 500
)

// A board holds all that the page shows. It is safe for concurrent use.
type board struct {
	mu      sync.Mutex
	version uint64
	moved   chan struct{} // closed at the next change

	decisions []*decision
	bytes     int
	heard     uint64
	flows     flows
	approvals queue
	changes   queue
	pins      map[string]pin.Key // by the id of a listed change
	troubles  map[source]text
}

// A queue is what waits for a person.
type queue struct {
	IDs   []string `json:"ids"`
	Total int      `json:"total"`
}

// with returns the queue of ids. One that is listed stays so, since the page takes its absence for an answer.
func (q queue) with(ids []string) queue {
	listed := slices.DeleteFunc(slices.Clone(q.IDs), func(id string) bool { return !slices.Contains(ids, id) })
	for _, id := range ids {
		if len(listed) < maxListed && !slices.Contains(listed, id) {
			listed = append(listed, id)
		}
	}
	return queue{listed, len(ids)}
}

func (q queue) equal(other queue) bool {
	return q.Total == other.Total && slices.Equal(q.IDs, other.IDs)
}

func newBoard() *board {
	return &board{version: 1, moved: make(chan struct{}), flows: flows{}, troubles: map[source]text{}}
}

// edit tells the pages if apply reports a change.
func (b *board) edit(apply func() bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if apply() {
		b.version++
		close(b.moved)
		b.moved = make(chan struct{})
	}
}

func (b *board) differsFrom(version uint64) <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if version == b.version {
		return b.moved
	}
	already := make(chan struct{})
	close(already)
	return already
}

func (b *board) add(replica string, l audit.Logged) {
	d := viewDecision(replica, l)
	b.edit(func() bool {
		b.heard++
		d.N = b.heard
		b.decisions, b.bytes = append(b.decisions, d), b.bytes+d.size()
		for len(b.decisions) > maxDecisions || b.bytes > maxDecisionBytes {
			b.bytes -= b.decisions[0].size()
			b.decisions[0], b.decisions = nil, b.decisions[1:]
		}
		b.flows.add(d, l.Record)
		return true
	})
}

func (b *board) setApprovals(ids []string) {
	b.edit(func() bool {
		was := b.approvals
		b.approvals = was.with(ids)
		return !was.equal(b.approvals)
	})
}

func (b *board) setChanges(ids []string, pins map[string]pin.Key) {
	b.edit(func() bool {
		was := b.changes
		b.changes, b.pins = was.with(ids), pins
		return !was.equal(b.changes)
	})
}

func (b *board) changed(id string) (pin.Key, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	key, known := b.pins[id]
	return key, known
}

// report says what is wrong with a source, or with nil that nothing is.
func (b *board) report(from source, err error) {
	b.edit(func() bool {
		was := b.troubles[from]
		if delete(b.troubles, from); err != nil {
			b.troubles[from] = clip(err.Error(), reasonBytes)
		}
		return was != b.troubles[from]
	})
}

type news struct {
	// Version is 0 if there are more decisions to fetch.
	Version uint64 `json:"version"`
	// Oldest is the N of the first decision that is kept. The page forgets those before it.
	Oldest    uint64          `json:"oldest"`
	Decisions []*decision     `json:"decisions"`
	Approvals queue           `json:"approvals"`
	Changes   queue           `json:"changes"`
	Troubles  map[source]text `json:"troubles"`
}

func (b *board) news(after uint64) news {
	b.mu.Lock()
	defer b.mu.Unlock()
	forgotten := b.heard - uint64(len(b.decisions))
	fresh := b.decisions[min(max(after, forgotten), b.heard)-forgotten:]
	n := news{Version: b.version, Oldest: forgotten + 1, Approvals: b.approvals, Changes: b.changes, Troubles: maps.Clone(b.troubles)}
	if len(fresh) > perReply {
		fresh, n.Version = fresh[:perReply], 0
	}
	n.Decisions = slices.Clone(fresh)
	return n
}

func (b *board) sessions() []sessionFlows {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.flows.list()
}
