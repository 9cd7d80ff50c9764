package store

import (
	"context"
	"database/sql"
	"errors"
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

const newFactsQuery = `SELECT seq, data FROM stockade_facts WHERE session = $1 AND seq > $2
	AND EXISTS (SELECT 1 FROM stockade_sessions WHERE id = $1 AND expires > $3) ORDER BY seq`

// Entries returns a session's entries after a given one, in order. One that has expired has none.
func (s *Store) Entries(session Print, after int64) (entries []Entry, err error) {
	err = s.do(func(ctx context.Context, c *connection) error {
		rows, err := c.db.QueryContext(ctx, newFactsQuery, session[:], after, s.now().UnixMilli())
		entries, err = collect(rows, err, func(r *sql.Rows, e *Entry) error { return r.Scan(&e.Seq, &e.Data) })
		return err
	})
	return entries, err
}

// Append adds an entry, and renews the session. With no data it only renews.
func (s *Store) Append(session Print, data []byte) error {
	return s.change(func(ctx context.Context, tx *sql.Tx) error {
		seq, err := renew(ctx, tx, session, s.now())
		if err == nil && len(data) > 0 {
			_, err = tx.ExecContext(ctx, `INSERT INTO stockade_facts VALUES ($1, $2, $3)`, session[:], seq, data)
		}
		return err
	})
}

// renew returns a session's next number. Its row stays locked to the end of the
// transaction, so entries appear in the order of their numbers.
func renew(ctx context.Context, tx *sql.Tx, session Print, now time.Time) (seq int64, err error) {
	expires := now.Add(SessionLife).UnixMilli()
	err = tx.QueryRowContext(ctx, `UPDATE stockade_sessions SET last_seq = last_seq + 1, expires = $2 WHERE id = $1 AND expires > $3 RETURNING last_seq`,
		session[:], expires, now.UnixMilli()).Scan(&seq)
	if !errors.Is(err, sql.ErrNoRows) {
		return seq, err
	}
	// One that has expired starts empty, whether or not it has been swept.
	_, err = tx.ExecContext(ctx, `DELETE FROM stockade_facts WHERE session IN (SELECT id FROM stockade_sessions WHERE id = $1 AND expires <= $2)`,
		session[:], now.UnixMilli())
	if err == nil {
		// Numbers start from the clock, so that those of a session that came back still rise.
		err = tx.QueryRowContext(ctx, `INSERT INTO stockade_sessions AS s VALUES ($1, $2, $3)
			ON CONFLICT (id) DO UPDATE SET last_seq = s.last_seq + 1, expires = $3 RETURNING last_seq`,
			session[:], now.UnixMicro(), expires).Scan(&seq)
	}
	return seq, err
}
