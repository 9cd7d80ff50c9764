package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// migrations[n] takes the schema from version n to n+1. A released one never
// changes. Times are Unix milliseconds.
var migrations = [][]string{{
	`CREATE TABLE stockade_keys (name TEXT PRIMARY KEY, value BYTEA NOT NULL)`,
	`CREATE TABLE stockade_sessions (id BYTEA PRIMARY KEY, last_seq BIGINT NOT NULL, expires BIGINT NOT NULL)`,
	`CREATE TABLE stockade_facts (session BYTEA NOT NULL, seq BIGINT NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (session, seq))`,
	`CREATE TABLE stockade_counters (id BYTEA PRIMARY KEY, used BIGINT NOT NULL, expires BIGINT NOT NULL)`,
	`CREATE TABLE stockade_pins (server TEXT NOT NULL, item TEXT NOT NULL, revision BIGINT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (server, item))`,
	`CREATE TABLE stockade_approvals (id TEXT PRIMARY KEY, call BYTEA NOT NULL UNIQUE, session BYTEA NOT NULL, scopes BYTEA NOT NULL,
		state TEXT NOT NULL, shown TEXT NOT NULL, asked BIGINT NOT NULL, expires BIGINT NOT NULL)`,
	`CREATE INDEX stockade_approvals_session ON stockade_approvals (session, expires)`,
	`CREATE TABLE stockade_grants (scope BYTEA PRIMARY KEY, expires BIGINT NOT NULL)`,
}, {
	`CREATE TABLE stockade_feed (written BIGINT PRIMARY KEY)`,
	`INSERT INTO stockade_feed VALUES (0)`,
	`CREATE TABLE stockade_batches (ends BIGINT PRIMARY KEY, digest BYTEA NOT NULL UNIQUE, data BYTEA NOT NULL, expires BIGINT NOT NULL)`,
}}

const versionQuery = `SELECT COALESCE(MAX(version), 0) FROM stockade_schema`

func migrate(ctx context.Context, db *sql.DB, e engine, steps [][]string) error {
	var version int
	// Most starts find nothing to do, and need take no lock. Any error comes again below.
	if db.QueryRowContext(ctx, versionQuery).Scan(&version) == nil && version == len(steps) {
		return nil
	}
	return transact(ctx, db, func(ctx context.Context, tx *sql.Tx) error {
		err := execute(ctx, tx, e.lockSchema(), `CREATE TABLE IF NOT EXISTS stockade_schema (version INTEGER PRIMARY KEY)`)
		if err == nil {
			err = tx.QueryRowContext(ctx, versionQuery).Scan(&version)
		}
		if err == nil && version > len(steps) {
			err = fmt.Errorf("its schema has version %d, and this Stockade knows only %d; upgrade Stockade", version, len(steps))
		}
		for ; err == nil && version < len(steps); version++ {
			if err = execute(ctx, tx, steps[version]...); err == nil {
				_, err = tx.ExecContext(ctx, `INSERT INTO stockade_schema VALUES ($1)`, version+1)
			}
		}
		return err
	})
}

func execute(ctx context.Context, tx *sql.Tx, statements ...string) error {
	for _, statement := range statements {
		if statement == "" {
			continue
		}
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

const (
	sweepEvery = time.Hour
	// keptExpired is how long an expired approval can still be reported as such.
	keptExpired = 24 * time.Hour
)

// sweep deletes what has expired, now and then. Readers check times themselves.
func (s *Store) sweep(ctx context.Context, db *sql.DB) error {
	now, last := s.now().UnixMilli(), s.swept.Load()
	if now-last < sweepEvery.Milliseconds() || !s.swept.CompareAndSwap(last, now) {
		return nil
	}
	// Each stands alone, so that two sweepers hold no locks against each other for long.
	for _, step := range []struct {
		statement string
		before    int64
	}{
		{`DELETE FROM stockade_facts WHERE session IN (SELECT id FROM stockade_sessions WHERE expires <= $1)`, now},
		{`DELETE FROM stockade_sessions WHERE expires <= $1`, now},
		{`DELETE FROM stockade_counters WHERE expires <= $1`, now},
		{`DELETE FROM stockade_grants WHERE expires <= $1`, now},
		{`DELETE FROM stockade_batches WHERE expires <= $1`, now},
		{`DELETE FROM stockade_approvals WHERE expires <= $1`, now - keptExpired.Milliseconds()},
	} {
		if _, err := db.ExecContext(ctx, step.statement, step.before); err != nil {
			return err
		}
	}
	return nil
}
