package store

import (
	"context"
	"database/sql"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

func TestReplicasMustShareTheirSecret(t *testing.T) {
	url := testkit.PostgresURL(t)
	first, err := open(t, url, "first-secret").Key()
	must(t, err)
	for _, secret := range []string{"second-secret", ""} {
		_, err := open(t, url, secret).Key()
		fails(t, err, "another STOCKADE_STORE_KEY")
	}
	again, err := open(t, url, "first-secret").Key()
	must(t, err)
	equal(t, "the key", again, first)
	other, err := open(t, testkit.PostgresURL(t), "first-secret").Key()
	must(t, err)
	equal(t, "another store has the same key", other == first, false)
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{
		"", "sqlite:", "store.db", "mysql://u:hunter2@localhost/db", "host=localhost password=hunter2", "postgres:x password=hunter2",
		"postgres://u:hunter2@localhost:port/db", "postgres://u:hunter2%zz@localhost/db", "postgres://u:hunter2@localhost/db?sslmode=maybe",
		// Unescaped, these would turn part of the password into a host or a database, which errors name.
		"postgres://u:12/hunter2@localhost/db", "postgres://u:12?hunter2@localhost/db", "postgres://u:12#hunter2@localhost/db", "postgres://u:a@hunter2@localhost/db",
	} {
		_, err := Open(url, "")
		if fails(t, err, "postgres://USER"); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", url, err)
		}
	}
	for _, url := range []string{"POSTGRESQL://u:a%40b%2F@localhost/db", "postgres://localhost", "postgres:///db?host=/run/postgresql"} {
		open(t, url, "")
	}
}

func TestOutages(t *testing.T) {
	server := testkit.Postgres(t)
	s := newSite(t, server.URL)
	discreet := func(err error, saying string) {
		t.Helper()
		if fails(t, err, "the store at", saying); err != nil && strings.Contains(err.Error(), testkit.PostgresPassword) {
			t.Errorf("the password shows: %v", err)
		}
	}
	_, err := open(t, strings.Replace(server.URL, "@", "x@", 1), "").Key()
	discreet(err, "password authentication failed")
	discreet(err, "password and database in the store's URL")
	_, err = open(t, strings.Replace(server.URL, "/postgres?", "/absent?", 1), "").Key()
	discreet(err, `"absent" does not exist`)

	must(t, s.Append(named("s"), []byte("before")))
	server.Stop()
	discreet(s.Append(named("s"), []byte("during")), "check that PostgreSQL is running")
	_, err = s.Key()
	must(t, err)
	late := s.another()
	_, err = late.Key()
	discreet(err, "failed to connect")
	server.Start(t)
	must(t, s.Append(named("s"), []byte("after")))
	equal(t, "the journal", journal(t, late, "s"), "before after")

	// The driver tests only connections that have been idle for a second.
	for name, use := range map[string]func(){
		"read":   func() { equal(t, "the journal", journal(t, s.Store, "s"), "before after") },
		"change": func() { equal(t, "left", s.left(Charge{named("c"), 2, 0}), 2) },
	} {
		t.Log("with a pool full of cut connections:", name)
		s.fillPool()
		s.fillPool() // it tests each at its first reuse, too
		must(t, late.do(func(ctx context.Context, c *connection) error {
			_, err := c.db.ExecContext(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = user AND datname = 'postgres' AND pid <> pg_backend_pid()`)
			return err
		}))
		time.Sleep(50 * time.Millisecond)
		use()
	}
}

func (s *site) fillPool() {
	var arrived, done sync.WaitGroup
	arrived.Add(postgresConnections)
	for range postgresConnections {
		arrive := sync.OnceFunc(arrived.Done)
		done.Go(func() {
			defer arrive()
			if err := s.change(func(context.Context, *sql.Tx) error { arrive(); arrived.Wait(); return nil }); err != nil {
				s.t.Error(err)
			}
		})
	}
	done.Wait()
}

func TestAStricterDefaultIsolationRefusesNothing(t *testing.T) {
	s := newSite(t, testkit.PostgresURL(t)+"&default_transaction_isolation=serializable")
	s.race(6, func(_ int, s *Store) (err error) {
		for n := 0; n < 10 && err == nil; n++ {
			err = s.Append(named("s"), []byte("x"))
		}
		return err
	})
	equal(t, "entries", s.rows("facts"), 60)
}

// impatient is an engine that gives up soon.
type impatient struct{ engine }

func (impatient) deadline() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), 50*time.Millisecond)
}

func TestASilentServerIsNotWaitedForByEveryCall(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close() //nolint:errcheck // never accepted
	s := newSite(t, "postgres://u@"+silent.Addr().String()+"/db")
	s.engine = impatient{s.engine}
	fails(t, s.Append(named("s"), nil), "did not answer in time")
	fails(t, s.Append(named("s"), nil), "did not answer a moment ago")
	s.wait(rest)
	fails(t, s.Append(named("s"), nil), "did not answer in time")
}
