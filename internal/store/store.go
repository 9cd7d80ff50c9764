// Package store keeps what all Stockade processes share: the memory of
// sessions, budgets, pins and approvals. It speaks one dialect of SQL to SQLite
// and to PostgreSQL, and makes each change in one statement or transaction.
//
// It holds no secret. Callers give it keyed fingerprints, tool definitions and
// redacted arguments.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// FileName is the name of the default store, in the state folder.
const FileName = "store.db"

// An engine is what differs between databases.
type engine interface {
	// connect returns the database, and whatever part of the key is kept outside it.
	connect(ctx context.Context) (db *sql.DB, pepper []byte, err error)
	// deadline bounds one operation.
	deadline() (context.Context, context.CancelFunc)
	// lockSchema is the statement that makes other migrations wait, if a transaction alone does not.
	lockSchema() string
	// wasCut reports whether an error means only that one connection had ended.
	wasCut(error) bool
	// explain adds to an error what a person can do about it.
	explain(error) error
	fmt.Stringer
}

// A Store is safe for concurrent use. It connects when it is first needed, and
// again after any failure, so an outage costs only the calls made during it.
type Store struct {
	engine engine
	now    func() time.Time

	mu         sync.Mutex // held while connecting
	connection atomic.Pointer[connection]
	// restUntil is when to try again after a time-out, in Unix milliseconds.
	restUntil atomic.Int64
	swept     atomic.Int64
}

type connection struct {
	db  *sql.DB
	key Key
}

// Open names a store: a postgres:// URL, or sqlite:PATH. Secret, if given, is
// mixed into the key of a PostgreSQL store. Open checks the URL and connects to nothing.
func Open(url, secret string) (*Store, error) {
	scheme, rest, _ := strings.Cut(url, ":")
	switch strings.ToLower(scheme) {
	case "postgres", "postgresql":
		e, err := newPostgres(strings.ToLower(scheme)+":"+rest, secret)
		if err != nil {
			return nil, err
		}
		return &Store{engine: e, now: time.Now}, nil
	case "sqlite":
		if rest = strings.TrimPrefix(rest, "//"); rest != "" {
			path, err := filepath.Abs(rest)
			return File(path), err
		}
	}
	// The URL may hold a password, so it is not quoted.
	return nil, errors.New("a store is named as postgres://USER@HOST/DATABASE or sqlite:PATH")
}

// File returns the SQLite store at an absolute path, which is created when first needed.
func File(path string) *Store { return &Store{engine: sqlite{path}, now: time.Now} }

// Memory returns a store that writes nothing to disk, and ends with the process.
func Memory() *Store { return &Store{engine: sqlite{}, now: time.Now} }

// Path returns the file of a SQLite store, or "".
func (s *Store) Path() string {
	e, _ := s.engine.(sqlite)
	return e.path
}

// SpansMachines reports whether guards on other machines may be using the store.
func (s *Store) SpansMachines() bool {
	_, is := s.engine.(postgres)
	return is
}

// Apart returns the same store on connections of its own, whose delays and time-outs cost s nothing.
func (s *Store) Apart() *Store { return &Store{engine: s.engine, now: s.now} }

// Files returns all the files that make up the SQLite store at path.
func Files(path string) []string {
	return []string{path, path + "-wal", path + "-shm", path + "-key", path + "-lock"}
}

// Close ends the store's connections.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.connection.Swap(nil); c != nil {
		return c.db.Close()
	}
	return nil
}
