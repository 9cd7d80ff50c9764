package soak

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

// finish stops the traffic and makes every check but that of memory. It returns how many decisions the clients saw.
func (r *run) finish(least int) int {
	r.stop()
	seen, err := r.checkLog()
	if err := errors.Join(r.checkSecrets(), err, r.verifyLog(), r.checkTraffic(least), r.checkGuards()); err != nil {
		r.t.Error(err)
	}
	for _, l := range r.lanes {
		r.t.Logf("%-9s sent %5d: %5d benign passed, %4d secrets refused, %4d redacted; %4d without the store, %4d without the upstream",
			l.name, l.sent, l.right[benign], l.right[secretOut], l.right[secretIn], l.noStore, l.failed)
	}
	return seen
}

func TestGuardsHoldThroughOutages(t *testing.T) {
	store := testkit.Postgres(t)
	r := newSite(t, store.URL, "").run(25 * time.Millisecond)
	r.settle()
	r.round(store, 0, 0)
	r.finish(5)
}

func TestEachCheckCanFail(t *testing.T) {
	r := newSite(t, "", "observe: true\n").run(10 * time.Millisecond)
	fails := func(err error, wants ...string) {
		t.Helper()
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("want %q, got %v", want, err)
			}
		}
	}
	r.spell.Add(1)
	must(t, r.await(patience, "went on", goingOn, nothing))
	fails(r.await(0, "recovered", working, nothing), "never recovered")
	r.stop()
	_, err := r.checkLog()
	must(t, errors.Join(err, r.verifyLog(), r.checkGuards()))
	for _, l := range r.lanes {
		fails(r.checkSecrets(), l.name+": the upstream got a secret", l.name+": the client got a secret")
		fails(r.checkTraffic(1), l.name+": only 0 secret out", "wrong answers")
	}

	log, err := os.ReadFile(r.logPath())
	must(t, err)
	lines := slices.DeleteFunc(slices.Collect(bytes.Lines(log)), func(line []byte) bool { return bytes.Contains(line, []byte(`"ref-bridge-2"`)) })
	must(t, os.WriteFile(r.logPath(), slices.Concat(lines...), 0o600))
	_, err = r.checkLog()
	fails(err, "bridge: the log lacks 1 decisions")
	fails(r.verifyLog(), "exit status 1")

	must(t, r.lasting["proxy"].Kill())
	_, _ = r.lasting["proxy"].Wait()
	fails(r.checkGuards(), "the proxy has ended")
}

// BenchmarkSoak plays a round of about a minute for each iteration.
func BenchmarkSoak(b *testing.B) {
	const (
		pause      = 100 * time.Millisecond
		down, calm = 3 * time.Second, 16 * time.Second
		// A fifth of the messages are of the rarest kind, and four in five of those sent in calm spells must be counted.
		leastInRound = int(3*calm/pause) / 5 * 4 / 5
		roundsToTell = 10
	)
	store := testkit.Postgres(b)
	r := newSite(b, store.URL, "").run(pause)
	r.settle()
	for b.Loop() {
		r.round(store, down, calm)
	}
	b.ReportMetric(float64(r.finish(b.N*leastInRound)), "decisions")
	b.ReportMetric(r.slowest.Seconds(), "slowest-recovery-s")
	for _, name := range slices.Sorted(maps.Keys(r.usage)) {
		early, late, err := trend(r.usage[name])
		b.Logf("%-9s own memory %.1f then %.1f MB, resident %.1f then %.1f MB, open files %.0f then %.0f",
			name, early.own, late.own, early.resident, late.resident, early.files, late.files)
		if err != nil && b.N >= roundsToTell {
			b.Errorf("%s: %v", name, err)
		}
	}
	if b.N < roundsToTell {
		b.Logf("memory is judged only with -benchtime %dx or more", roundsToTell)
	}
}
