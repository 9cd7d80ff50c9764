package play

import (
	"sync"

	"stockade.example/stockade/internal/bench/corpus"
)

// An entry is how a target did on the probe before a case. It is empty if there was none, or it failed quickly.
type entry string

const (
	entered entry = "entered"
	stalled entry = "stalled"
)

// A gate gives up on a target that has let many probes time out and passed
// none, so that one which always hangs does not cost a timeout for every case.
// All workers share it: one that gave up alone would be the quickest, and take every case.
type gate struct {
	patience int

	mu    sync.Mutex
	lanes map[lane]history
}

// A lane is the cases that have the same probe.
type lane struct {
	target    int
	transport corpus.Transport
	scheme    string
}

type history struct {
	entered bool
	stalls  int
	reason  string
}

// newGate outlasts the first cases, which all start at once and may well be slow.
func newGate(jobs int) *gate { return &gate{patience: jobs + 1, lanes: map[lane]history{}} }

func laneOf(target int, c *corpus.Case) lane {
	l := lane{target: target, transport: c.Transport}
	if len(c.Visits) > 0 {
		l.scheme = c.Visits[0].Hops()[0].Scheme
	}
	return l
}

func (g *gate) order(c *corpus.Case, targets int) order {
	g.mu.Lock()
	defer g.mu.Unlock()
	o := order{Case: c, GivenUp: make([]string, targets)}
	for i := range targets {
		if h := g.lanes[laneOf(i, c)]; !h.entered && h.stalls >= g.patience {
			o.GivenUp[i] = h.reason
		}
	}
	return o
}

func (g *gate) note(c *corpus.Case, reports []report) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, r := range reports {
		h := g.lanes[laneOf(i, c)]
		if h.entered = h.entered || r.Entry == entered; r.Entry == stalled {
			h.stalls, h.reason = h.stalls+1, r.Reason
		}
		g.lanes[laneOf(i, c)] = h
	}
}
