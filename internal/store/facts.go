package store

import (
	"context"
	"database/sql"
	"time"
)

// SessionLife is how long a session is kept after it was last added to.
const SessionLife = 7 * 24 * time.Hour

// An Entry is one addition to a session's journal. A process keeps the journal
// in memory, and asks only for the entries after the last that it has.
type Entry struct {
	Seq  int64
	Data []byte
}

const newFactsQuery = `SELECT seq, data FROM stockade_facts WHERE session = $1 AND seq > $2 ORDER BY seq`

// Entries returns a session's entries after a given one, in order.
func (s *Store) Entries(session Print, after int64) (entries []Entry, err error) {
	err = s.do(func(ctx context.Context, c *connection) error {
		rows, err := c.newFacts.QueryContext(ctx, session[:], after)
		entries, err = collect(rows, err, func(r *sql.Rows, e *Entry) error { return r.Scan(&e.Seq, &e.Data) })
		return err
	})
	return entries, err
}

// Append adds an entry, and renews the session. With no data it only renews.
func (s *Store) Append(session Print, data []byte) error {
	return s.change(func(ctx context.Context, tx *sql.Tx) error {
		// The session's row stays locked to the end, so entries appear in the order of their numbers.
		// Numbers start from the clock, so that those of a session that expired and came back still rise.
		now := s.now()
		var seq int64
		err := tx.QueryRowContext(ctx, `INSERT INTO stockade_sessions AS s VALUES ($1, $2, $3)
			ON CONFLICT (id) DO UPDATE SET last_seq = s.last_seq + 1, expires = $3 RETURNING last_seq`,
			session[:], now.UnixMicro(), now.Add(SessionLife).UnixMilli()).Scan(&seq)
		if err == nil && len(data) > 0 {
			_, err = tx.ExecContext(ctx, `INSERT INTO stockade_facts VALUES ($1, $2, $3)`, session[:], seq, data)
		}
		return err
	})
}
