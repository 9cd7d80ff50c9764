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
	// newFacts runs before most calls, so it is parsed only once.
	newFacts *sql.Stmt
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

// Files returns all the files that make up the SQLite store at path.
func Files(path string) []string {
	return []string{path, path + "-wal", path + "-shm", path + "-key", path + "-lock"}
}

// Close ends the store's connections.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.connection.Swap(nil); c != nil {
		return errors.Join(c.newFacts.Close(), c.db.Close())
	}
	return nil
}

// rest keeps a silent server from costing every call a whole time-out.
const rest = time.Second

// do runs one operation.
func (s *Store) do(operation func(context.Context, *connection) error) error {
	if s.now().UnixMilli() < s.restUntil.Load() {
		return fmt.Errorf("%s: it did not answer a moment ago", s.engine)
	}
	ctx, cancel := s.engine.deadline()
	defer cancel()
	c, err := s.connect(ctx)
	if err == nil {
		err = operation(ctx, c)
	}
	switch {
	case err == nil, errors.As(err, new(Refusal)):
		return err
	case ctx.Err() != nil:
		s.restUntil.Store(s.now().Add(rest).UnixMilli())
		return fmt.Errorf("%s: it did not answer in time", s.engine)
	}
	return fmt.Errorf("%s: %w", s.engine, err)
}

// A Refusal is an error in what was asked, from a store that works.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func (s *Store) connect(ctx context.Context) (*connection, error) {
	if c := s.connection.Load(); c != nil {
		return c, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.connection.Load(); c != nil {
		return c, nil
	}
	db, pepper, err := s.engine.connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &connection{db: db}
	if err = migrate(ctx, db, s.engine, migrations); err == nil {
		c.key, err = loadKey(ctx, db, pepper, s.engine)
	}
	if err == nil {
		c.newFacts, err = db.PrepareContext(ctx, newFactsQuery)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.connection.Store(c)
	return c, nil
}

// change runs one transaction, which is undone if it fails.
func (s *Store) change(apply func(context.Context, *sql.Tx) error) error {
	return s.do(func(ctx context.Context, c *connection) error {
		if err := s.sweep(ctx, c.db); err != nil {
			return err
		}
		return transact(ctx, c.db, apply)
	})
}

func transact(ctx context.Context, db *sql.DB, apply func(context.Context, *sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := apply(ctx, tx); err != nil {
		_ = tx.Rollback() // the first error says more
		return err
	}
	return tx.Commit()
}

// collect reads every row of a query's result.
func collect[T any](rows *sql.Rows, err error, scan func(*sql.Rows, *T) error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // Err reports the same
	var all []T
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// changed reports whether a statement touched any row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
