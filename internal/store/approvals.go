package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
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
		standing = Standing{}
		// A session's claims take turns, so that each counts those before it.
		if _, err := renew(ctx, tx, r.Session, s.now()); err != nil {
			return err
		}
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
		if granted, err := allGranted(ctx, tx, r.Scopes, now); err != nil {
			return err
		} else if granted {
			return passGranted(ctx, tx, r, &standing)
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

// passGranted leaves nobody to be asked about a call that a grant covers. A denial of that very call still stands.
func passGranted(ctx context.Context, tx *sql.Tx, r Request, standing *Standing) error {
	*standing = Standing{State: Granted}
	err := tx.QueryRowContext(ctx, `SELECT id, state FROM stockade_approvals WHERE call = $1 AND state = 'denied'`, r.Call[:]).Scan(&standing.ID, &standing.State)
	if errors.Is(err, sql.ErrNoRows) {
		_, err = tx.ExecContext(ctx, `DELETE FROM stockade_approvals WHERE call = $1 AND state = 'pending'`, r.Call[:])
	}
	return err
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
