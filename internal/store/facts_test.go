package store

import (
	"fmt"
	"reflect"
	"testing"
	"time"
)

// A reader asks only for what follows its last entry, so one that appeared out of order would be missed for good.
func TestAReaderMissesNothingAmongWriters(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		const writers, each = 6, 20
		seen := make([][]Entry, writers)
		catchUp := func(i int, s *Store) error {
			var last int64
			if n := len(seen[i]); n > 0 {
				last = seen[i][n-1].Seq
			}
			fresh, err := s.Entries(named("s"), last)
			seen[i] = append(seen[i], fresh...)
			return err
		}
		s.race(writers, func(i int, s *Store) (err error) {
			for n := 0; n < each && err == nil; n++ {
				if err = s.Append(named("s"), []byte{byte(i), byte(n)}); err == nil {
					err = catchUp(i, s)
				}
			}
			return err
		})
		all, err := s.Entries(named("s"), 0)
		must(t, err)
		equal(t, "entries", len(all), writers*each)
		var next [writers]byte
		for _, e := range all {
			equal(t, "a writer's next entry", e.Data[1], next[e.Data[0]])
			next[e.Data[0]]++
		}
		for i := range seen {
			must(t, catchUp(i, s.Store))
			equal(t, fmt.Sprint("reader ", i, " saw them all"), reflect.DeepEqual(seen[i], all), true)
		}
		equal(t, "another session", journal(t, s.Store, "other"), "")
	})
}

func TestASessionLastsFromItsLastRenewal(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		must(t, s.Append(named("idle"), []byte("old")))
		must(t, s.Append(named("busy"), []byte("kept")))
		before, err := s.Entries(named("idle"), 0)
		must(t, err)
		s.wait(SessionLife - time.Minute)
		must(t, s.Append(named("busy"), nil))
		equal(t, "before its end", journal(t, s.Store, "idle"), "old")

		s.wait(time.Minute) // too soon for another sweep
		equal(t, "at its end", journal(t, s.Store, "idle"), "")
		equal(t, "renewed", journal(t, s.Store, "busy"), "kept")
		must(t, s.Append(named("idle"), []byte("new")))
		equal(t, "come back", journal(t, s.Store, "idle"), "new")

		s.wait(SessionLife)
		must(t, s.Append(named("idle"), []byte("newer")))
		after, err := s.Entries(named("idle"), before[0].Seq+1)
		must(t, err)
		equal(t, "entries with higher numbers, after a sweep", len(after), 1)
	})
}

func TestSweepingLeavesOnlyPins(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		must(t, s.Append(named("s"), []byte("x")))
		s.spend(Charge{named("total"), 5, 0}, Charge{named("hourly"), 5, time.Hour})
		must(t, s.Answer(s.claim(request("a", "tool"), Pending).ID, Approved, time.Hour))
		s.swap(Pin{Server: "files", Item: "read"})

		for _, step := range []struct {
			after time.Duration
			want  string
		}{
			{0, "facts 1, sessions 1, counters 2, grants 1, approvals 1, pins 1"},
			{sweepEvery, "facts 1, sessions 1, counters 1, grants 0, approvals 1, pins 1"},
			{keptExpired, "facts 1, sessions 1, counters 1, grants 0, approvals 0, pins 1"},
			{SessionLife, "facts 0, sessions 0, counters 1, grants 0, approvals 0, pins 1"},
			{totalLife, "facts 0, sessions 0, counters 0, grants 0, approvals 0, pins 1"},
		} {
			s.wait(step.after)
			must(t, s.Withdraw("none")) // any change sweeps
			got := fmt.Sprintf("facts %d, sessions %d, counters %d, grants %d, approvals %d, pins %d",
				s.rows("facts"), s.rows("sessions"), s.rows("counters"), s.rows("grants"), s.rows("approvals"), s.rows("pins"))
			equal(t, "after another "+step.after.String(), got, step.want)
		}
	})
}
