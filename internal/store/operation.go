package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// rest keeps a silent server from costing every call a whole time-out.
const rest = time.Second

// errUnsure marks a change that may have been made, and so must not be tried again.
var errUnsure = errors.New("a change was not confirmed")

// do runs one operation, perhaps more than once.
func (s *Store) do(operation func(context.Context, *connection) error) error {
	if s.now().UnixMilli() < s.restUntil.Load() {
		return fmt.Errorf("%s: it did not answer a moment ago", s.engine)
	}
	ctx, cancel := s.engine.deadline()
	defer cancel()
	c, err := s.connect(ctx)
	if err == nil {
		err = operation(ctx, c)
		// A restart cuts every pooled connection, and each shows it only when it is used.
		for n := 0; n < postgresConnections && s.engine.wasCut(err) && !errors.Is(err, errUnsure) && ctx.Err() == nil; n++ {
			err = operation(ctx, c)
		}
	}
	switch {
	case err == nil, errors.As(err, new(Refusal)):
		return err
	case ctx.Err() != nil:
		s.restUntil.Store(s.now().Add(rest).UnixMilli())
		return fmt.Errorf("%s: it did not answer in time", s.engine)
	}
	return fmt.Errorf("%s: %w", s.engine, s.engine.explain(err))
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
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("%w: %w", errUnsure, err)
	}
	return nil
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
