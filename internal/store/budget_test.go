package store

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

func (s *site) spend(charges ...Charge) *Overdraft {
	s.t.Helper()
	over, err := s.Spend(charges)
	must(s.t, err)
	return over
}

// left spends what is left of a budget, and returns how much that was.
func (s *site) left(c Charge) (n int64) {
	s.t.Helper()
	for n <= c.Limit && s.spend(c) == nil {
		n++
	}
	return n
}

func TestChargesAreMetAllOrNone(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		// Each name takes a turn as the small one, since rows are taken in the order of their names.
		for _, names := range [][2]string{{"a", "b"}, {"b", "a"}} {
			large, small := Charge{named(names[0]), 5, time.Minute}, Charge{named(names[1]), 1, time.Minute}
			equal(t, "the first call", s.spend(large, small), nil)
			for range 3 {
				if over := s.spend(large, small); over == nil || over.Index != 1 {
					t.Errorf("got the overdraft %+v, want the second charge", over)
				}
			}
			equal(t, "left of the large budget", s.left(large), 4)
			s.wait(time.Minute)
		}
	})
}

func TestAPeriodRunsFromItsFirstCall(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		c := Charge{named("c"), 3, time.Minute}
		s.spend(c)
		s.wait(time.Minute - time.Millisecond)
		equal(t, "left within the period", s.left(c), 2)
		equal(t, "renews", s.spend(c).Renews.UTC(), epoch.Add(time.Minute))
		s.wait(time.Millisecond)
		equal(t, "left in the next", s.left(c), 3)
	})
}

func TestATotalDoesNotRenew(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		c := Charge{named("c"), 3, 0}
		for range 3 {
			equal(t, "within the total", s.spend(c), nil)
			s.wait(totalLife - time.Hour)
		}
		if over := s.spend(c); over == nil || !over.Renews.IsZero() {
			t.Errorf("got the overdraft %+v, want one that never renews", over)
		}
		c.Limit++
		equal(t, "left once the limit is raised", s.left(c), 1)
	})
}

func TestRacingSpendersGetExactlyTheLimit(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		small, large := Charge{named("a"), 50, 0}, Charge{named("b"), 60, time.Hour}
		var passed atomic.Int64
		s.race(8, func(_ int, s *Store) error {
			for charges, n := []Charge{small, large}, 0; n < 10; n++ {
				slices.Reverse(charges) // which would deadlock if rows were taken as listed
				over, err := s.Spend(charges)
				if err != nil {
					return err
				}
				if over == nil {
					passed.Add(1)
				}
			}
			return nil
		})
		equal(t, "passed", passed.Load(), 50)
		equal(t, "left of the large budget", s.left(large), 10)
	})
}
