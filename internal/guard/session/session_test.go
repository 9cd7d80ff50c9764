package session

import (
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stockade.example/stockade/internal/inspect/fingerprint"
	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// process opens a store's sessions, as one process does.
func process(t *testing.T, url string) *Sessions {
	t.Helper()
	s, err := store.Open(url, "")
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return New(s)
}

func synced(t *testing.T, all *Sessions, name string) *Session {
	t.Helper()
	s, err := all.Open(name)
	must(t, err)
	must(t, s.Sync())
	return s
}

func marking(kind Kind, subjects ...string) *Note {
	n := &Note{Origin: Origin{Server: "files", Tool: "read"}}
	n.Mark(kind, subjects...)
	return n
}

const codename = "heron-4471-quartz-meadow"

func learning(s *Session, text string) *Note {
	n := marking(SawPrivate)
	n.Private = fingerprint.NewLearner(s.Hasher)
	n.Private.Content([]byte(text))
	return n
}

func leaks(s *Session, text string) []Leak {
	work := unwrap.NewAllowance(len(text))
	return s.Trace([]byte(text), &work, new(Trace))
}

func journalLength(t *testing.T, s *Session) int {
	t.Helper()
	entries, err := s.store.Entries(s.ID, 0)
	must(t, err)
	return len(entries)
}

func TestProcessesShareASessionAndNoOther(t *testing.T) {
	testkit.EachStore(t, func(t *testing.T, url string) {
		reader, sender := synced(t, process(t, url), "s"), process(t, url)
		for range 3 {
			must(t, reader.Record(learning(reader, codename)))
		}
		if n := journalLength(t, reader); n != 1 {
			t.Errorf("one lesson made %d entries", n)
		}
		if found := leaks(synced(t, sender, "s"), "it is "+codename); len(found) != 1 || found[0].Origin.Name() != "files/read" {
			t.Errorf("the other process found %v", found)
		}
		if other := synced(t, sender, "other"); other.Follows() || other.Marked(SawPrivate) != nil {
			t.Error("another session learned it")
		}
	})
}

func TestWhatIsKeptInAnOutageIsStoredAfterIt(t *testing.T) {
	server := testkit.Postgres(t)
	s, quiet := synced(t, process(t, server.URL), "s"), synced(t, process(t, server.URL), "quiet")
	must(t, s.Record(marking(Downloaded, "/tmp/a")))
	server.Stop()
	if s.Record(marking(Planted, "/tmp/refused")) == nil || s.Sync() == nil {
		t.Fatal("the outage went unnoticed")
	}
	for range 3 {
		quiet.Keep(learning(quiet, codename))
	}
	if len(leaks(quiet, codename)) != 1 {
		t.Error("what was kept does not count at once")
	}
	var cleared Note
	cleared.Unmark(Downloaded, "/tmp/a")
	s.Keep(&cleared)

	server.Start(t)
	must(t, s.Record(marking(Downloaded, "/tmp/a")))
	other := process(t, server.URL)
	for _, s := range []*Session{s, synced(t, other, "s")} {
		if s.Marked(Downloaded, "/tmp/a") == nil || s.Marked(Planted, "/tmp/refused") != nil {
			t.Error("the journal is not what happened, in order")
		}
	}
	// Nothing more is asked of the quiet session.
	for deadline := time.Now().Add(time.Minute); len(leaks(synced(t, other, "quiet"), codename)) == 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the backlog was never stored")
		}
	}
	if n := journalLength(t, quiet); n != 1 {
		t.Errorf("one lesson made %d entries", n)
	}
}

func TestMarksStopAtTheirCap(t *testing.T) {
	subjects := make([]string, MaxMarks+1)
	for i := range subjects {
		subjects[i] = fmt.Sprint("host", i)
	}
	for kind, matters := range map[Kind]bool{Suspect: true, Reached: false} {
		s := synced(t, New(store.Memory()), "s")
		must(t, s.Record(marking(kind, subjects...)))
		for i := range 10 {
			must(t, s.Record(marking(kind, fmt.Sprint("more", i))))
		}
		if n := journalLength(t, s); n != 1 || s.written[kind] != MaxMarks {
			t.Errorf("kind %d: %d entries and %d marks", kind, n, s.written[kind])
		}
		if overflowed := s.Marked(Overflowed) != nil; overflowed != matters || s.Marked(kind, subjects[0]) == nil {
			t.Errorf("kind %d: overflowed is %t, or an early mark is gone", kind, overflowed)
		}
	}
}

func TestFollowedValuesStopAtTheirCap(t *testing.T) {
	url := "sqlite:" + filepath.Join(t.TempDir(), "store.db")
	s, random := synced(t, process(t, url), "s"), rand.New(rand.NewPCG(1, 2))
	learn := func(values int) {
		n := &Note{Private: fingerprint.NewLearner(s.Hasher)}
		for range values {
			n.Private.Secret(fmt.Appendf(nil, "7%07x", random.Uint32()))
		}
		must(t, s.Record(n))
	}
	must(t, s.Record(learning(s, codename)))
	learn(fingerprint.MaxValues / 2)
	if s.Marked(Overflowed) != nil {
		t.Fatal("it overflowed when half full")
	}
	learn(fingerprint.MaxValues/2 + 100)
	full := journalLength(t, s)
	for range 10 {
		learn(5)
	}
	if n := journalLength(t, s); n != full {
		t.Errorf("the journal grew from %d entries to %d", full, n)
	}
	if other := synced(t, process(t, url), "s"); other.Marked(Overflowed) == nil || len(leaks(other, codename)) == 0 {
		t.Error("another process does not know of the overflow, or of the first value")
	}
}

// alter changes a SQLite store behind Stockade's back.
func alter(t *testing.T, all *Sessions, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", all.store.Path())
	must(t, err)
	_, err = db.Exec(statement)
	must(t, errors.Join(err, db.Close()))
}

func TestAProcessThatOutlivesItsSessionTeachesItAgain(t *testing.T) {
	url := "sqlite:" + filepath.Join(t.TempDir(), "store.db")
	idle := process(t, url)
	now := time.Now()
	idle.now = func() time.Time { return now }
	must(t, synced(t, idle, "s").Record(marking(ReadCredentials)))

	now = now.Add(store.SessionLife)
	alter(t, idle, `UPDATE stockade_sessions SET expires = 0`)
	must(t, synced(t, idle, "s").Record(marking(ReadCredentials)))
	if synced(t, process(t, url), "s").Marked(ReadCredentials) == nil {
		t.Error("a new process does not know of the second read")
	}
}

func TestAnEntryThatCannotBeReadIsAnError(t *testing.T) {
	for data, want := range map[string]string{`x'01ffff'`: "damaged", `x''`: "damaged", `x'02ffff'`: "upgrade Stockade"} {
		url := "sqlite:" + filepath.Join(t.TempDir(), "store.db")
		first := process(t, url)
		must(t, synced(t, first, "s").Record(marking(SawPrivate)))
		alter(t, first, `UPDATE stockade_facts SET data = `+data)
		s, err := process(t, url).Open("s")
		must(t, err)
		if err := s.Sync(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}

// The dump is never made again: a change to the seal or to fingerprints must still read it.
func TestAVersion1SessionIsStillFollowed(t *testing.T) {
	dump, err := os.ReadFile("testdata/version1.sql")
	must(t, err)
	all := process(t, "sqlite:"+filepath.Join(t.TempDir(), "store.db"))
	must(t, os.WriteFile(all.store.Path()+"-key", []byte("fixture\n"), 0o600))
	alter(t, all, string(dump))
	s := synced(t, all, "s")
	if len(leaks(s, codename)) != 1 || s.Marked(SawPrivate) == nil || s.Marked(Planted, "/tmp/a") == nil || s.Marked(Downloaded, "/tmp/a") != nil {
		t.Error("the session is not as it was stored")
	}
	if len(leaks(s, "The board agreed on Tuesday to buy the smaller of our two rivals.")) != 1 {
		t.Error("a passage is not as it was stored")
	}
}

func TestSeveralNotesAreOneWriteAndKeepTheirOrigins(t *testing.T) {
	url := "sqlite:" + filepath.Join(t.TempDir(), "store.db")
	s, notes := synced(t, process(t, url), "s"), []Note{*marking(Listed, "a"), *marking(Listed, "a", "b")}
	notes[1].Origin.Tool = "second"
	for range 2 {
		must(t, s.RecordMarks(notes))
	}
	other := synced(t, process(t, url), "s")
	if a, b := other.Marked(Listed, "a"), other.Marked(Listed, "b"); journalLength(t, s) != 1 || a.Tool != "read" || b.Tool != "second" {
		t.Errorf("%d entries, from %v and %v", journalLength(t, s), a, b)
	}
}
