package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"
)

// A Question is a request that waits for a person.
type Question struct {
	ID, Shown      string
	Asked, Expires time.Time
}

// Questions returns the requests that wait, oldest first.
func (s *Store) Questions() ([]Question, error) { return s.questions(`shown`, ``) }

// QuestionHeads is Questions without what is shown, which can be long.
func (s *Store) QuestionHeads() ([]Question, error) { return s.questions(`''`, ``) }

// Question returns one request, and reports false if it does not wait.
func (s *Store) Question(id string) (Question, bool, error) {
	found, err := s.questions(`shown`, `AND id = $2`, asText(id))
	if len(found) == 0 {
		return Question{}, false, err
	}
	return found[0], true, err
}

func (s *Store) questions(shown, and string, args ...any) (questions []Question, err error) {
	err = s.do(func(ctx context.Context, c *connection) error {
		rows, err := c.db.QueryContext(ctx, `SELECT id, `+shown+`, asked, expires FROM stockade_approvals
			WHERE state = 'pending' AND expires > $1 `+and+` ORDER BY asked, id`, append([]any{s.now().UnixMilli()}, args...)...)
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
	id = asText(id)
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

// asText keeps a mistyped id from being an error to PostgreSQL, which takes only UTF-8 with no NUL.
func asText(id string) string { return strings.ToValidUTF8(strings.ReplaceAll(id, "\x00", "?"), "?") }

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
		_, err := tx.ExecContext(ctx, `DELETE FROM stockade_approvals WHERE id = $1 AND state <> 'denied'`, asText(id))
		return err
	})
}
