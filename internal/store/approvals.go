package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// MaxWaiting bounds the open questions of one session, so that an agent cannot bury a person in them.
const MaxWaiting = 100

// A Request asks a person to approve one exact call.
type Request struct {
	Call, Session Print
	// Scopes are what a wider approval would grant. A call needs none if all of its scopes are granted.
	Scopes []Print
	// Shown is what the person sees: valid UTF-8, with no secret.
	Shown string
	Life  time.Duration
}

// State is where a request stands.
type State string

// The states.
const (
	Pending  State = "pending"
	Approved State = "approved"
	Denied   State = "denied"
	Granted  State = "granted" // covered by an earlier, wider approval
)

// A Standing is the answer to a Request.
type Standing struct {
	ID    string
	State State
	// Lapsed is the state in which an earlier request for the same call expired, if one did.
	Lapsed State
}

// Claim spends the call's approval if it has one. Otherwise it files the request, unless that has been done.
func (s *Store) Claim(r Request) (standing Standing, err error) {
	err = s.change(func(ctx context.Context, tx *sql.Tx) error {
		now := s.now().UnixMilli()
		// Of any number of claimants, one deletes the row.
		var state State
		var expires int64
		err := tx.QueryRowContext(ctx, `DELETE FROM stockade_approvals WHERE call = $1 AND (state = 'approved' OR expires <= $2)
			RETURNING id, state, expires`, r.Call[:], now).Scan(&standing.ID, &state, &expires)
		switch {
		case err == nil && expires > now:
			standing.State = Approved
			return nil
		case err != nil && !errors.Is(err, sql.ErrNoRows):
			return err
		}
		standing.Lapsed = state
		if granted, err := allGranted(ctx, tx, r.Scopes, now); err != nil || granted {
			standing = Standing{State: Granted}
			return err
		}
		return file(ctx, tx, r, now, &standing)
	})
	return standing, err
}

func allGranted(ctx context.Context, tx *sql.Tx, scopes []Print, now int64) (bool, error) {
	for _, scope := range scopes {
		var n int
		err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM stockade_grants WHERE scope = $1 AND expires > $2`, scope[:], now).Scan(&n)
		if err != nil || n == 0 {
			return false, err
		}
	}
	return len(scopes) > 0, nil
}

func file(ctx context.Context, tx *sql.Tx, r Request, now int64, standing *Standing) error {
	scopes := []byte{}
	for _, scope := range r.Scopes {
		scopes = append(scopes, scope[:]...)
	}
	id := strings.ToLower(rand.Text()[:8])
	// An approval that came since the deletion above is left for the retry to spend.
	err := tx.QueryRowContext(ctx, `INSERT INTO stockade_approvals AS a VALUES ($1, $2, $3, $4, 'pending', $5, $6, $7)
		ON CONFLICT (call) DO UPDATE SET asked = a.asked RETURNING id, CASE state WHEN 'denied' THEN state ELSE 'pending' END`,
		id, r.Call[:], r.Session[:], scopes, r.Shown, now, now+r.Life.Milliseconds()).Scan(&standing.ID, &standing.State)
	if err != nil || standing.ID != id {
		return err
	}
	var waiting int
	err = tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM stockade_approvals WHERE session = $1 AND expires > $2 AND state = 'pending'`,
		r.Session[:], now).Scan(&waiting)
	if err == nil && waiting > MaxWaiting {
		return Refusal(fmt.Sprintf("%d calls of this session already wait for a person", MaxWaiting))
	}
	return err
}

// A Question is a request that waits for a person.
type Question struct {
	ID, Shown      string
	Asked, Expires time.Time
}

// Questions returns the requests that wait, oldest first.
func (s *Store) Questions() (questions []Question, err error) {
	err = s.do(func(ctx context.Context, c *connection) error {
		rows, err := c.db.QueryContext(ctx, `SELECT id, shown, asked, expires FROM stockade_approvals
			WHERE state = 'pending' AND expires > $1 ORDER BY asked, id`, s.now().UnixMilli())
		questions, err = collect(rows, err, func(r *sql.Rows, q *Question) error {
			var asked, expires int64
			err := r.Scan(&q.ID, &q.Shown, &asked, &expires)
			q.Asked, q.Expires = time.UnixMilli(asked), time.UnixMilli(expires)
			return err
		})
		return err
	})
	return questions, err
}

// Answer approves or denies a request that waits. The answer lasts as long as
// the request was to. A grant above 0 also opens the request's scopes for that long.
func (s *Store) Answer(id string, answer State, grant time.Duration) error {
	return s.change(func(ctx context.Context, tx *sql.Tx) error {
		now := s.now().UnixMilli()
		var scopes []byte
		// What was shown is no longer needed.
		err := tx.QueryRowContext(ctx, `UPDATE stockade_approvals SET state = $1, shown = '', expires = $2 + expires - asked
			WHERE id = $3 AND state = 'pending' AND expires > $2 RETURNING scopes`, answer, now, id).Scan(&scopes)
		if errors.Is(err, sql.ErrNoRows) {
			return unanswerable(ctx, tx, id)
		}
		for scope := range slices.Chunk(scopes, len(Print{})) {
			if err == nil && answer == Approved && grant > 0 {
				_, err = tx.ExecContext(ctx, `INSERT INTO stockade_grants VALUES ($1, $2) ON CONFLICT (scope) DO UPDATE SET expires = $2`,
					scope, now+grant.Milliseconds())
			}
		}
		return err
	})
}

func unanswerable(ctx context.Context, tx *sql.Tx, id string) error {
	var state State
	switch err := tx.QueryRowContext(ctx, `SELECT state FROM stockade_approvals WHERE id = $1`, id).Scan(&state); {
	case errors.Is(err, sql.ErrNoRows):
		return Refusal("no call waits under that id; it may have been used or cancelled")
	case err != nil:
		return err
	case state == Pending:
		return Refusal("the request has expired; the agent can make the call again")
	}
	return Refusal("the request was already " + state)
}

// Withdraw drops a request whose call was cancelled, with any approval that it has not spent.
func (s *Store) Withdraw(id string) error {
	return s.change(func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM stockade_approvals WHERE id = $1 AND state <> 'denied'`, id)
		return err
	})
}
