package store

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// A site is one database, and the clock of all who use it.
type site struct {
	*Store
	t      *testing.T
	url    string
	passed atomic.Int64
}

var epoch = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

func newSite(t *testing.T, url string) *site {
	s := &site{t: t, url: url}
	s.Store = s.another()
	return s
}

// onBoth runs a test against each kind of database.
func onBoth(t *testing.T, test func(*testing.T, *site)) {
	testkit.EachStore(t, func(t *testing.T, url string) { test(t, newSite(t, url)) })
}

// another opens the database as a second process would.
func (s *site) another() *Store {
	other := open(s.t, s.url, "")
	other.now = func() time.Time { return epoch.Add(time.Duration(s.passed.Load())) }
	return other
}

func (s *site) wait(d time.Duration) { s.passed.Add(int64(d)) }

// race runs n users at once, each with connections of its own.
func (s *site) race(n int, use func(i int, s *Store) error) {
	var all sync.WaitGroup
	for i := range n {
		other := s.another()
		all.Go(func() {
			if err := use(i, other); err != nil {
				s.t.Error(err)
			}
		})
	}
	all.Wait()
}

func (s *site) rows(table string) (n int) {
	s.t.Helper()
	must(s.t, s.do(func(ctx context.Context, c *connection) error {
		return c.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM stockade_`+table).Scan(&n)
	}))
	return n
}

func open(t *testing.T, url, secret string) *Store {
	t.Helper()
	s, err := Open(url, secret)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func named(name string) Print { return Key{}.Print(name) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func fails(t *testing.T, err error, saying ...string) {
	t.Helper()
	for _, want := range saying {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

// journal returns a session's entries, with spaces between them.
func journal(t *testing.T, s *Store, session string) string {
	t.Helper()
	entries, err := s.Entries(named(session), 0)
	must(t, err)
	var texts []string
	for _, e := range entries {
		texts = append(texts, string(e.Data))
	}
	return strings.Join(texts, " ")
}
