package store

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"testing"
)

func TestAReaderOfTheFeedMissesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		const writers, each = 4, 10
		var finished atomic.Int32
		var read []Entry
		s.race(writers+1, func(i int, s *Store) (err error) {
			if i < writers {
				defer finished.Add(1)
				for n := 0; n < 2*each && err == nil; n++ {
					err = s.Publish(fmt.Append(nil, i, n/2)) // each twice, as after an unconfirmed commit
				}
				return err
			}
			for last, done := int64(0), false; !done && err == nil; {
				done = finished.Load() == writers
				var batches []Entry
				batches, err = s.Published(last)
				if read = append(read, batches...); len(read) > 0 {
					last = read[len(read)-1].Seq
				}
			}
			return err
		})
		equal(t, "batches", len(read), writers*each)

		s.wait(FeedLife)
		batches, err := s.Published(0)
		must(t, err)
		equal(t, "batches after a day", len(batches), 0)
		must(t, s.Publish([]byte("new")))
		equal(t, "rows after a sweep", s.rows("batches"), 1)
	})
}

func TestTheFeedKeepsTheNewest(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		for n := range byte(6) {
			must(t, s.Publish(bytes.Repeat([]byte{n}, FeedBytes/4)))
		}
		equal(t, "rows", s.rows("batches"), 4)
		batches, err := s.Published(0)
		must(t, err)
		equal(t, "batches in one read", len(batches), 1)
		equal(t, "the oldest", batches[0].Data[0], 2)
	})
}
