package audit

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
)

// tail returns the IDs that a Tail gives, and what it says is lost.
func (f folder) tail(t *testing.T, from Start) (ids []uint64, lost []string) {
	t.Helper()
	check(t, Tail{
		From:  from,
		Visit: func(d Logged, _ []byte) error { ids = append(ids, d.ID); return nil },
		Lost:  func(why string) { lost = append(lost, why) },
	}.Run(t.Context(), string(f)))
	return ids, lost
}

func TestFollow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := folder(filepath.Join(t.TempDir(), "audit"))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ids, done := make(chan uint64, 100), make(chan error, 1)
		go func() { done <- Follow(ctx, f.path(LogName), Last(1), func(d Logged) { ids <- d.ID }) }()
		want := func(want ...uint64) {
			t.Helper()
			pass(5 * pollInterval / 2)
			var got []uint64
			for len(ids) > 0 {
				got = append(got, <-ids)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("got IDs %v, want %v", got, want)
			}
		}
		want()
		f.session(t, 2)
		want(1, 2)
		f.write(t, LogName, f.read(t, LogName), []byte(`{"v":1,"se`))
		want()
		f.session(t, 1)
		want(5)
		check(t, os.RemoveAll(string(f)))
		f.session(t, 7)
		want(1, 2, 3, 4, 5, 6, 7)
		cancel()
		check(t, <-done)
	})
}

func TestTailStarts(t *testing.T) {
	f := folder(t.TempDir())
	for range 3 {
		f.session(t, 150)
	}
	var all []uint64
	_, err := Each(f.path(LogName), func(d Logged) { all = append(all, d.ID) })
	if err != nil || len(all) != 450 {
		t.Fatalf("got %d decisions and %v", len(all), err)
	}
	for _, n := range []int{0, 1, 149, 150, 151, 300, 449} {
		want := all[len(all)-n:]
		for _, from := range []Start{Last(n), After(all[len(all)-n-1])} {
			if got, lost := f.tail(t, from); !slices.Equal(got, want) || lost != nil {
				t.Errorf("from %+v: got %d decisions, want %d; lost: %v", from, len(got), n, lost)
			}
		}
	}
	if got, _ := f.tail(t, Last(1000)); !slices.Equal(got, all) {
		t.Errorf("got %d decisions, want all", len(got))
	}
	wantError(t, Tail{From: After(1000)}.Run(t.Context(), string(f)), "ends at ID")
}

func TestTailTellsAPruneFromALoss(t *testing.T) {
	wantLost := func(got []string, want ...string) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	f := rotated(t, 4)
	var lost []string
	check(t, Tail{
		Visit: func(d Logged, _ []byte) error {
			if d.ID == 1 { // a slow reader is overtaken
				return f.plan(t, 2).Prune()
			}
			return nil
		},
		Lost: func(why string) { lost = append(lost, why) },
	}.Run(t.Context(), string(f)))
	wantLost(lost, "IDs 6 to 10 were pruned before they were read")

	_, lost = f.tail(t, Start{})
	wantLost(lost)
	check(t, os.Remove(f.path(f.names(t)[0])))
	_, lost = f.tail(t, Start{})
	wantLost(lost, "IDs 11 to 15 are missing or damaged")
}
