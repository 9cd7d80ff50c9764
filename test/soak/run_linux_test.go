package soak

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"stockade.example/stockade/internal/testkit"
)

// A run keeps every lane busy until it is stopped.
type run struct {
	*site
	lanes         []*lane
	killUpstreams func()
	// stop returns once the traffic has ended. The checks come after it.
	stop func()
	// spell is odd while all is up, and grows at each change.
	spell atomic.Int64
	// usage has a sample for each second, of each lasting guard.
	usage map[string][]usage
	// slowest is the longest that any recovery took.
	slowest time.Duration
}

func (s *site) run(pause time.Duration) *run {
	r := &run{site: s, usage: map[string][]usage{}}
	r.lanes, r.killUpstreams = s.lanes()
	ctx, cancel := context.WithCancel(context.Background())
	var busy sync.WaitGroup
	every := func(d time.Duration, do func()) {
		busy.Go(func() {
			for tick := time.Tick(d); ctx.Err() == nil; {
				do()
				select {
				case <-tick:
				case <-ctx.Done():
				}
			}
		})
	}
	for _, l := range r.lanes {
		every(pause, func() {
			spell := r.spell.Load()
			l.play(func() bool { return spell%2 == 1 && r.spell.Load() == spell })
		})
	}
	every(time.Second, func() {
		for name, p := range s.lasting {
			if u, err := usageOf(p.Pid); err == nil { // checkGuards reports one that has ended
				r.usage[name] = append(r.usage[name], u)
			}
		}
	})
	r.stop = func() { cancel(); busy.Wait() }
	s.t.Cleanup(r.stop)
	return r
}

// A sign says whether a lane has shown something between two tallies.
type sign func(l *lane, then, now tally) bool

func working(_ *lane, then, now tally) bool {
	return !slices.ContainsFunc([]kind{benign, secretOut, secretIn}, func(k kind) bool { return now.right[k] == then.right[k] })
}
func cutOff(l *lane, then, now tally) bool    { return l.spared || now.failed > then.failed }
func storeless(_ *lane, then, now tally) bool { return now.noStore > then.noStore }

// goingOn sees a message of every kind out, whatever becomes of it.
func goingOn(_ *lane, then, now tally) bool { return now.sent > then.sent+len(turns) }

// await does something, and returns once every lane has shown a sign since.
func (r *run) await(limit time.Duration, what string, shown sign, do func()) error {
	var then []tally
	for _, l := range r.lanes {
		then = append(then, l.count())
	}
	do()
	end := time.Now().Add(limit)
	for i, l := range r.lanes {
		for !shown(l, then[i], l.count()) {
			if time.Now().After(end) {
				l.mu.Lock()
				defer l.mu.Unlock()
				return fmt.Errorf("%s: never %s; its last fault: %s", l.name, what, l.last)
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
	return nil
}

func nothing() {}

// settle waits for every kind of message to go right on every lane. From then on, all of them must.
func (r *run) settle() {
	start := time.Now()
	must(r.t, r.await(patience, "recovered", working, nothing))
	r.slowest = max(r.slowest, time.Since(start))
	r.spell.Add(1)
}

// round kills the upstreams, then the store, and then both. Each outage lasts for down at least, and is followed by calm.
func (r *run) round(store *testkit.PostgresServer, down, calm time.Duration) {
	for _, kill := range []struct{ upstreams, store bool }{{true, false}, {false, true}, {true, true}} {
		r.spell.Add(1)
		if kill.upstreams {
			must(r.t, r.await(patience, "missed its upstream", cutOff, r.killUpstreams))
		}
		if kill.store {
			must(r.t, r.await(patience, "missed the store", storeless, store.Crash))
		}
		must(r.t, r.await(patience, "went on in an outage", goingOn, func() { time.Sleep(down) }))
		if kill.upstreams {
			r.web.start()
		}
		store.Start(r.t)
		r.settle()
		must(r.t, r.await(patience, "kept working", working, func() { time.Sleep(calm) }))
	}
}
