package feed

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// While the store is down, Add keeps the newest. Once it is back, they come in order with a count of the rest.
func TestAnOutageLosesOnlyWhatIsCounted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	must(t, os.Mkdir(path, 0o700))
	s := store.File(path)
	defer s.Close() //nolint:errcheck // a temporary store
	from := Replica{"east", "0123456789abcdef"}
	p := Start(s, from)
	defer p.Close()
	const total = 600
	arguments := []byte(`{"\ud800":1,"\ud801":"` + strings.Repeat("a", 16<<10) + "\xff\"}") // which strict JSON would refuse
	for id := range uint64(total) {
		p.Add(audit.Logged{ID: id, Record: audit.Record{Arguments: arguments}})
	}
	time.Sleep(2 * batchAge) // for an attempt to fail
	must(t, os.Remove(path))
	must(t, s.Publish([]byte{2, 0}))

	r, next, kept := Reader{Store: s}, uint64(0), 0
	for giveUp := time.Now().Add(time.Minute); next < total && time.Now().Before(giveUp); time.Sleep(10 * time.Millisecond) {
		must(t, r.Read(func(b Batch) {
			next += uint64(b.Missed)
			for _, d := range b.Decisions {
				if d.ID != next || b.Replica != from {
					t.Fatalf("got %d from %s, want %d", d.ID, b.Replica, next)
				}
				next, kept = next+1, kept+len(d.Arguments)
			}
		}))
	}
	if next != total || kept > queueBytes || kept < queueBytes/2 || r.Unreadable != 1 {
		t.Errorf("%d of %d accounted for, %d bytes kept, %d unreadable", next, total, kept, r.Unreadable)
	}
}

func BenchmarkAdd(b *testing.B) {
	p := &Publisher{}
	l := audit.Logged{Record: audit.Record{Tool: "read_file", Verdict: "allow", Arguments: []byte(`{"path":"src/main.go"}`)}}
	for b.Loop() {
		p.Add(l)
	}
}
