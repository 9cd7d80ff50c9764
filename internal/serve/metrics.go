package serve

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A refusal is the listener's own reason to turn a caller away.
type refusal int

const (
	refusedToken refusal = iota
	refusedOrigin
	refusedLimit
	refusedDraining
)

var refusalNames = [...]string{"token", "origin", "limit", "draining"}

// The upper bounds of the histogram of decision times, in seconds.
var bounds = [...]float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .1, .25, 1, 5}

type outcome struct{ kind, verdict string }

// Metrics counts what a listener and its guard do. The zero value is ready, and safe for concurrent use.
type Metrics struct {
	open             atomic.Int64
	refused          [len(refusalNames)]atomic.Uint64
	reloads, misread atomic.Uint64

	mu        sync.Mutex
	decisions map[outcome]uint64
	buckets   [len(bounds) + 1]uint64
	deciding  time.Duration
}

// Decided counts a decision. Its kind and verdict are the guard's own words, never a caller's.
func (m *Metrics) Decided(kind, verdict string, took time.Duration) {
	bucket, _ := slices.BinarySearch(bounds[:], took.Seconds())
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.decisions == nil {
		m.decisions = map[outcome]uint64{}
	}
	m.decisions[outcome{kind, verdict}]++
	m.buckets[bucket]++
	m.deciding += took
}

// Reloaded counts an attempt to reload the policy.
func (m *Metrics) Reloaded(err error) {
	if err != nil {
		m.misread.Add(1)
	} else {
		m.reloads.Add(1)
	}
}

// write gives Prometheus's text format.
func (m *Metrics) write(w io.Writer) {
	m.mu.Lock()
	decisions, buckets, deciding := maps.Clone(m.decisions), m.buckets, m.deciding
	m.mu.Unlock()
	var name string
	family := func(n, kind, help string) {
		name = n
		fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	}

	family("stockade_decisions_total", "counter", "Decisions, by kind of event and verdict.")
	for _, o := range slices.SortedFunc(maps.Keys(decisions), func(a, b outcome) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.verdict, b.verdict))
	}) {
		fmt.Fprintf(w, "%s{kind=%q,verdict=%q} %d\n", name, o.kind, o.verdict, decisions[o])
	}

	family("stockade_decision_seconds", "histogram", "Time to make and record a decision.")
	var count uint64
	for i, bound := range bounds {
		count += buckets[i]
		fmt.Fprintf(w, "%s_bucket{le=\"%g\"} %d\n", name, bound, count)
	}
	count += buckets[len(bounds)]
	fmt.Fprintf(w, "%s_bucket{le=\"+Inf\"} %d\n%[1]s_sum %[3]g\n%[1]s_count %[2]d\n", name, count, deciding.Seconds())

	family("stockade_open_connections", "gauge", "Client connections that are open, tunnels included.")
	fmt.Fprintf(w, "%s %d\n", name, m.open.Load())

	family("stockade_turned_away_total", "counter", "Callers that the listener refused before any decision.")
	for i, reason := range refusalNames {
		fmt.Fprintf(w, "%s{reason=%q} %d\n", name, reason, m.refused[i].Load())
	}

	family("stockade_policy_reloads_total", "counter", "Attempts to reload the policy.")
	fmt.Fprintf(w, "%s{result=\"ok\"} %d\n%[1]s{result=\"failed\"} %[3]d\n", name, m.reloads.Load(), m.misread.Load())

	family("go_goroutines", "gauge", "Number of goroutines that currently exist.")
	fmt.Fprintf(w, "%s %d\n", name, runtime.NumGoroutine())
}
