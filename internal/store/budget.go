package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"
)

// totalLife is how long a count with no period is kept after its last use.
const totalLife = 90 * 24 * time.Hour

// A Charge is one call's claim on one budget.
type Charge struct {
	Counter Print
	Limit   int64
	// Period runs from the first call that it counts. With none, the limit is a total.
	Period time.Duration
}

// An Overdraft says which charge could not be met.
type Overdraft struct {
	Index  int
	Renews time.Time // if the charge has a period
}

const errOverdrawn = Refusal("overdrawn")

// Spend meets all the charges, or else none.
func (s *Store) Spend(charges []Charge) (*Overdraft, error) {
	// Taking rows in one order keeps two spenders from waiting for each other.
	order := make([]int, len(charges))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(charges[a].Counter[:], charges[b].Counter[:]) })

	var over *Overdraft
	err := s.change(func(ctx context.Context, tx *sql.Tx) error {
		now := s.now()
		for _, i := range order {
			c := charges[i]
			life, isTotal := c.Period, c.Period == 0
			if isTotal {
				life = totalLife
			}
			var used, expires int64
			err := tx.QueryRowContext(ctx, `INSERT INTO stockade_counters AS c VALUES ($1, 1, $2) ON CONFLICT (id) DO UPDATE SET
				used = CASE WHEN c.expires <= $3 THEN 1 ELSE c.used + 1 END,
				expires = CASE WHEN c.expires <= $3 OR $4 THEN $2 ELSE c.expires END RETURNING used, expires`,
				c.Counter[:], now.Add(life).UnixMilli(), now.UnixMilli(), isTotal).Scan(&used, &expires)
			if err != nil {
				return err
			}
			if used > c.Limit {
				if over = (&Overdraft{Index: i}); !isTotal {
					over.Renews = time.UnixMilli(expires)
				}
				return errOverdrawn
			}
		}
		return nil
	})
	if errors.Is(err, errOverdrawn) {
		return over, nil
	}
	return nil, err
}
