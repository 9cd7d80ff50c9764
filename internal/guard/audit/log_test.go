package audit

import (
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"stockade.example/stockade/internal/filelock"
)

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestConcurrentAppends(t *testing.T) {
	f := folder(t.TempDir())
	logs := []*Log{f.open(t), f.open(t)}
	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			for i := range 300 {
				if err := logs[w%2].Append(record(i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	check(t, errors.Join(logs[0].Close(), logs[1].Close()))
	f.wantIntact(t, 2400, 0)
	wantError(t, logs[0].Append(record(0)), "closed")
}

func TestBatchesAreSignedByAgeAndSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := folder(t.TempDir())
		l := f.open(t)
		check(t, l.Append(record(0)))
		pass(batchAge / 2)
		f.wantIntact(t, 1, 1)
		pass(batchAge)
		f.wantIntact(t, 1, 0)

		pass(time.Hour)
		if n := len(f.lines(t)); n != 2 {
			t.Fatalf("an idle log grew to %d lines", n)
		}
		for i := range batchSize {
			check(t, l.Append(record(i)))
		}
		pass(0)
		f.wantIntact(t, 1+batchSize, 0)
	})
}

func TestFailedSyncRefusesUntilItHeals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := folder(t.TempDir())
		var healed atomic.Bool
		l, err := open(string(f), func(*os.File) error {
			if healed.Load() {
				return nil
			}
			return errors.New("input/output error")
		})
		check(t, err)
		check(t, l.Append(record(0)))
		pass(10 * batchAge)
		wantError(t, l.Append(record(1)), "input/output error")
		healed.Store(true)
		pass(batchAge)
		check(t, l.Append(record(2)))
		check(t, l.Close())
		f.wantIntact(t, 2, 0)
		if n := len(f.lines(t)); n != 4 {
			t.Fatalf("retries grew the log to %d lines", n)
		}
	})
}

func TestSuspendedPeerDoesNotHangUs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := folder(t.TempDir())
		l := f.open(t)
		hold := func(name string) *os.File {
			file, err := os.Open(f.path(name))
			check(t, err)
			check(t, filelock.Lock(file, 0))
			return file
		}

		writer := hold(LogName)
		wantError(t, l.Append(record(0)), "suspended")
		check(t, writer.Close())

		signer := hold(keyName)
		check(t, l.Append(record(1)))
		pass(3 * batchAge)
		check(t, l.Append(record(2)))
		f.wantIntact(t, 2, 2)
		check(t, signer.Close())
		pass(2 * batchAge)
		f.wantIntact(t, 2, 0)
	})
}

func TestLargeRecords(t *testing.T) {
	f := folder(t.TempDir())
	l := f.open(t)
	wantError(t, l.Append(Record{Reason: strings.Repeat("x", maxRecord)}), "limit")
	check(t, l.Append(Record{Reason: strings.Repeat("x", maxRecord-100)}))
	f.session(t, 1) // must find the start of that line
	check(t, l.Close())
	f.wantIntact(t, 2, 0)
}

func TestLostKeyIsNotReplaced(t *testing.T) {
	f := folder(t.TempDir())
	f.session(t, 1)
	check(t, os.Remove(f.path(keyName)))
	_, err := Open(string(f))
	wantError(t, err, "restore the key")
	f.wantIntact(t, 1, 0)
}

// BenchmarkAppend sets Append beside the one write that it cannot avoid.
func BenchmarkAppend(b *testing.B) {
	r := record(1)
	for name, writers := range map[string]int{"one writer": 1, "two in turn": 2} {
		b.Run(name, func(b *testing.B) {
			f := folder(b.TempDir())
			logs := []*Log{f.open(b), f.open(b)}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				check(b, logs[i%writers].Append(r))
			}
		})
	}
	b.Run("pruning to 64MB", func(b *testing.B) {
		f := folder(b.TempDir())
		check(b, SetKeep(string(f), keep(b, "64MB")))
		l := f.open(b)
		for b.Loop() {
			check(b, l.Append(r))
		}
	})
	b.Run("bare write", func(b *testing.B) {
		f := folder(b.TempDir())
		f.session(b, 1)
		line := f.lines(b)[0]
		file, err := os.OpenFile(f.path(LogName), os.O_WRONLY|os.O_APPEND, 0)
		check(b, err)
		for b.Loop() {
			_, err := file.Write(line)
			check(b, err)
		}
		check(b, file.Close())
	})
}

func BenchmarkOpen(b *testing.B) {
	for name, records := range map[string]int{"1 record": 1, "100000 records": 100_000} {
		b.Run(name, func(b *testing.B) {
			f := folder(b.TempDir())
			f.session(b, records)
			for b.Loop() {
				f.session(b, 0)
			}
		})
	}
}

func BenchmarkVerify(b *testing.B) {
	const records = 100_000
	f := folder(b.TempDir())
	f.session(b, records)
	for b.Loop() {
		f.wantIntact(b, records, 0)
	}
	b.ReportMetric(float64(b.N)*records/b.Elapsed().Seconds(), "records/s")
}
