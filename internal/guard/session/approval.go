package session

import (
	"encoding/base64"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/store"
)

// GrantLife is the longest that an approval of a whole tool lasts.
const GrantLife = 12 * time.Hour

// A Question is a call that waits for a person. Its text comes from the agent, and holds no known secret.
type Question struct {
	ID      string `json:"id"`
	Session string `json:"session"`
	Server  string `json:"server"`
	Tool    string `json:"tool"`
	// Rule and Reason are those of the first of Grounds.
	Rule      string         `json:"rule"`
	Reason    string         `json:"reason"`
	Grounds   []Ground       `json:"grounds"`
	Arguments jsontext.Value `json:"arguments"`
	// Abridged means that the arguments were too long to keep whole.
	Abridged bool      `json:"abridged"`
	Asked    time.Time `json:"asked"`
	Expires  time.Time `json:"expires"`
}

// A Ground is one reason why a call needs review.
type Ground struct {
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
}

const questionSeal = "question"

// Claim spends the approval of a call, or else files the question. Call is all
// that the approval is bound to, beside the session, the tool and the rules.
func (s *Session) Claim(q Question, call string, life time.Duration) (store.Standing, error) {
	r := store.Request{Session: s.ID, Life: life}
	bound := []string{"call", q.Server, q.Tool, call}
	for _, g := range q.Grounds {
		bound, r.Scopes = append(bound, g.Rule), append(r.Scopes, s.Print("grant", q.Server, q.Tool, g.Rule))
	}
	// The arguments may hold private content, which the person must see and the database need not.
	shown, err := Seal(s.key, questionSeal, q)
	if err != nil {
		return store.Standing{}, err
	}
	r.Call, r.Shown = s.Print(bound...), base64.StdEncoding.EncodeToString(shown)
	return s.store.Claim(r)
}

// Questions returns the calls that wait, oldest first.
func Questions(s *store.Store) ([]Question, error) {
	key, err := s.Key()
	if err != nil {
		return nil, err
	}
	stored, err := s.Questions()
	questions := []Question{}
	for _, one := range stored {
		if q, ok := openQuestion(key, one); ok {
			questions = append(questions, q)
		}
	}
	return questions, err
}

// FindQuestion returns one call, and reports false if it does not wait.
func FindQuestion(s *store.Store, id string) (Question, bool, error) {
	key, err := s.Key()
	if err != nil {
		return Question{}, false, err
	}
	stored, waits, err := s.Question(id)
	if !waits {
		return Question{}, false, err
	}
	q, ok := openQuestion(key, stored)
	return q, ok, nil
}

// openQuestion fails for one that was sealed under a key since lost. It belongs to no session that can come back.
func openQuestion(key store.Key, stored store.Question) (Question, bool) {
	data, _ := base64.StdEncoding.DecodeString(stored.Shown)
	q, err := Unseal[Question](key, questionSeal, data)
	q.ID, q.Asked, q.Expires = stored.ID, stored.Asked.UTC(), stored.Expires.UTC()
	return q, err == nil
}

// An Answer is what a person says to a Question.
type Answer int

// The answers.
const (
	Deny Answer = iota
	ApproveOnce
	ApproveTool // for the session, where it needs review for the same reasons
	Withdraw    // the call was cancelled
)

// Give records an answer. A store.Refusal says why the question can no longer take one.
func (a Answer) Give(s *store.Store, id string) error {
	switch a {
	case ApproveOnce:
		return s.Answer(id, store.Approved, 0)
	case ApproveTool:
		return s.Answer(id, store.Approved, GrantLife)
	case Withdraw:
		return s.Withdraw(id)
	}
	return s.Answer(id, store.Denied, 0)
}
