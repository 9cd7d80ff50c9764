package store

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"
)

// upgrade migrates as a later Stockade would, which has these steps too.
func upgrade(s *Store, later ...[]string) error {
	ctx := context.Background()
	db, _, err := s.engine.connect(ctx)
	if err != nil {
		return err
	}
	defer db.Close() //nolint:errcheck // every change is committed
	return migrate(ctx, db, s.engine, slices.Concat(migrations, later))
}

var addNotes = []string{`CREATE TABLE stockade_notes (note TEXT)`, `INSERT INTO stockade_notes SELECT data FROM stockade_pins`}

func TestALaterStepRunsOnceAndKeepsTheData(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.swap(Pin{"files", "read", 0, "kept"})
		s.race(4, func(_ int, s *Store) error { return upgrade(s, addNotes) })
		equal(t, "notes", s.rows("notes"), 1)
		equal(t, "versions", s.rows("schema"), len(migrations)+1)
		equal(t, "the pin", s.pin("files", "read").Data, "kept")

		_, err := s.another().Key()
		fails(t, err, "the store", "this Stockade knows only", "upgrade Stockade")
	})
}

func TestAFailingStepChangesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.swap(Pin{"files", "read", 0, "kept"})
		fails(t, upgrade(s.Store, addNotes, []string{`DELETE FROM stockade_pins`, `DROP TABLE absent`}), "absent")
		equal(t, "versions", s.rows("schema"), len(migrations))
		equal(t, "the pin", s.pin("files", "read").Data, "kept")
		must(t, upgrade(s.Store, addNotes)) // its table was not left behind
	})
}

func TestFirstStartsAtOnceAgreeOnTheKey(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		keys := make([]Key, 16)
		s.race(len(keys), func(i int, s *Store) (err error) {
			keys[i], err = s.Key()
			return err
		})
		equal(t, "keys", len(slices.Compact(keys)), 1)
		equal(t, "versions", s.rows("schema"), len(migrations))
	})
}

// The dump is never made again: it stands for the stores that users already have.
func TestAVersion1StoreOpensWhole(t *testing.T) {
	dump, err := os.ReadFile("testdata/version1.sql")
	must(t, err)
	s := newSite(t, "sqlite:"+t.TempDir()+"/store.db")
	must(t, os.WriteFile(s.Path()+"-key", []byte("fixture\n"), 0o600))
	db, _, err := s.engine.connect(t.Context())
	must(t, err)
	_, err = db.Exec(string(dump))
	must(t, err)
	must(t, db.Close())

	key, err := s.Key()
	must(t, err)
	entries, err := s.Entries(key.Print("session"), 0)
	must(t, err)
	if len(entries) != 2 || string(entries[0].Data) != "one" || string(entries[1].Data) != "two" {
		t.Errorf("the journal: %v", entries)
	}
	equal(t, "the pin", s.pin("files", "read"), Pin{"files", "read", 2, "second"})
	equal(t, "left of the total", s.left(Charge{named("total"), 5, 0}), 3)
	equal(t, "left of the hour", s.left(Charge{named("hourly"), 5, time.Hour}), 4)
	equal(t, "the question", s.waiting()[0].Shown, "shown pending")
	s.claim(request("approved", "tool"), Approved)
	s.claim(request("denied"), Denied)
	s.claim(request("other", "tool"), Granted)
}
