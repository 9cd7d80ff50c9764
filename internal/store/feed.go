package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"time"
)

// The feed carries batches of decisions from replicas to a console. It keeps the newest, within both bounds.
const (
	FeedBytes = 16 << 20
	FeedLife  = 24 * time.Hour
)

// Publish adds a batch to the feed, unless it is there already. So a failed attempt can be made again.
func (s *Store) Publish(batch []byte) error {
	digest := sha256.Sum256(batch)
	return s.change(func(ctx context.Context, tx *sql.Tx) error {
		// A batch is numbered by the byte at which it ends. The one row stays locked, so batches appear in that order.
		var ends int64
		err := tx.QueryRowContext(ctx, `UPDATE stockade_feed SET written = written + $1 RETURNING written`, len(batch)).Scan(&ends)
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO stockade_batches VALUES ($1, $2, $3, $4) ON CONFLICT (digest) DO NOTHING`,
				ends, digest[:], batch, s.now().Add(FeedLife).UnixMilli())
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM stockade_batches WHERE ends <= $1`, ends-FeedBytes)
		}
		return err
	})
}

// Published returns, in order, the batches after a given one: about a mebibyte of them at most.
func (s *Store) Published(after int64) (batches []Entry, err error) {
	err = s.do(func(ctx context.Context, c *connection) error {
		rows, err := c.db.QueryContext(ctx, `SELECT ends, data FROM stockade_batches WHERE ends > $1 AND expires > $2
			AND ends <= (SELECT MIN(ends) + 1048576 FROM stockade_batches WHERE ends > $1 AND expires > $2) ORDER BY ends`, after, s.now().UnixMilli())
		batches, err = collect(rows, err, func(r *sql.Rows, e *Entry) error { return r.Scan(&e.Seq, &e.Data) })
		return err
	})
	return batches, err
}
