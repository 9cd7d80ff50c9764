package store

import (
	"strings"
	"testing"
)

func (s *site) swap(p Pin) bool {
	s.t.Helper()
	swapped, err := s.SwapPin(p)
	must(s.t, err)
	return swapped
}

func (s *site) pin(server, item string) Pin {
	s.t.Helper()
	p, err := s.Pin(server, item)
	must(s.t, err)
	return p
}

func TestAPinChangesOnlyFromWhatWasRead(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		const server, item = "o'files; --", "read $1 ☃"
		equal(t, "before any", s.pin(server, item), Pin{server, item, 0, ""})
		equal(t, "first", s.swap(Pin{server, item, 0, "one"}), true)
		equal(t, "first again", s.swap(Pin{server, item, 0, "lost"}), false)
		equal(t, "second", s.swap(Pin{server, item, 1, "two"}), true)
		equal(t, "second again", s.swap(Pin{server, item, 1, "lost"}), false)
		equal(t, "stored", s.pin(server, item), Pin{server, item, 2, "two"})

		s.swap(Pin{"mail", item, 0, "kept"})
		n, err := s.CountPins(server)
		must(t, err)
		equal(t, "the server's pins", n, 1)
		for _, want := range []bool{true, false} {
			forgot, err := s.ForgetPins(server)
			must(t, err)
			equal(t, "forgot", forgot, want)
		}
		equal(t, "read before it was forgotten", s.swap(Pin{server, item, 2, "lost"}), false)
		all, err := s.Pins()
		must(t, err)
		if len(all) != 1 || all[0] != (Pin{"mail", item, 1, "kept"}) {
			t.Errorf("left: %v", all)
		}
	})
}

func TestRacingSwapsLoseNoChange(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		const writers, each = 6, 5
		s.race(writers, func(_ int, s *Store) error {
			for done := 0; done < each; {
				p, err := s.Pin("files", "read")
				if err != nil {
					return err
				}
				p.Data += "x"
				if swapped, err := s.SwapPin(p); err != nil {
					return err
				} else if swapped {
					done++
				}
			}
			return nil
		})
		equal(t, "the pin", s.pin("files", "read"), Pin{"files", "read", writers * each, strings.Repeat("x", writers*each)})
	})
}
