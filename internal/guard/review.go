package guard

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/strictjson"
)

// RuleApproved is the rule of a call that a person let through.
const RuleApproved = "review.approved"

const (
	ruleRejected = "review.denied"
	ruleTooMany  = "review.limit"
)

// shownBytes is how much of a call's arguments a person is shown.
const shownBytes = 256 << 10

// Asks reports whether the guard ever files a request for approval.
func (g *Guard) Asks() bool { return g.asks && !g.Policy().Observe }

// Waiting returns the ids of the requests that can still be answered. It spends and records nothing.
func (g *Guard) Waiting() (reviewIDs []string, err error) {
	questions, err := g.store.QuestionHeads()
	for _, q := range questions {
		reviewIDs = append(reviewIDs, q.ID)
	}
	return reviewIDs, err
}

// exactCall is all of an event that an approval is bound to.
func (e Event) exactCall() strictjson.Value {
	if e.Kind == ToolCall || e.Kind == PromptGet {
		if !e.Arguments.IsSet() {
			return strictjson.NewObject()
		}
		return e.Arguments.Canonical()
	}
	call := e.Content.Without("_meta")
	if e.Kind == ResourceRead {
		call = call.Without("requestState").Without(answersMember)
	}
	return call.Canonical()
}

// answersMember holds what a call replies to the questions with which its server paused it.
const answersMember = "inputResponses"

// answersNeedReview reports whether those replies are, or may be, among the reasons for review.
func (in *inspection) answersNeedReview() bool {
	d := in.decision
	return in.event.Kind != ClientMessage && in.event.Content.Get(answersMember) != nil &&
		(len(d.Findings) == maxFindings || slices.ContainsFunc(d.Findings, func(f Finding) bool {
			// Private content in a key, or split among values, is put down to the whole call.
			unplaced := f.Rule == ruleFlowPrivate && f.Path == in.wholeCall()
			return (unplaced || strings.HasPrefix(f.Path, answersMember)) && d.needsReviewFor(f.Rule)
		}))
}

// covers reports whether a person approved this very call, for all of these reasons.
func (c *Cause) covers(digest [sha256.Size]byte, grounds []session.Ground) bool {
	return c != nil && c.approved == digest && !slices.ContainsFunc(grounds, func(g session.Ground) bool {
		return !slices.ContainsFunc(c.approvedFor, func(seen session.Ground) bool { return seen.Rule == g.Rule })
	})
}

func (in *inspection) claim() error {
	e, d := in.event, in.decision
	call := e.exactCall()
	digestOf := func(v strictjson.Value) [sha256.Size]byte {
		return sha256.Sum256(fmt.Appendf(nil, "%q%q%q%s", e.Kind, e.Tool, e.URL, v))
	}
	digest := digestOf(call)
	bound := digest
	approve := func(how string) {
		d.Verdict, d.Reason, d.Fix = Allow, fmt.Sprintf("a person approved %s (%s: %s)", how, d.Rule, d.Reason), ""
		d.Rule, d.Cause.approved, d.Cause.approvedFor = RuleApproved, digest, d.grounds
	}
	if in.answersNeedReview() {
		call = strictjson.NewObject(strictjson.Member{Name: "arguments", Value: call},
			strictjson.Member{Name: answersMember, Value: e.Content.Get(answersMember).Canonical()})
		bound = digestOf(call)
	} else if e.Resumes.covers(digest, d.grounds) {
		approve("the call that this one resumes")
		return nil
	}
	if in.recall() == nil {
		return in.storeErr
	}
	q := in.question(call)
	standing, err := in.memory.Claim(q, string(bound[:]), in.policy.ReviewLife)
	switch {
	case errors.As(err, new(store.Refusal)):
		d.raise(Deny, ruleTooMany, err.Error(), "ask the user to answer some of them")
	case err != nil:
		return err
	case standing.State == store.Approved:
		approve("request " + standing.ID)
	case standing.State == store.Granted:
		approve("this tool for the session")
	case standing.State == store.Denied:
		d.raise(Deny, ruleRejected, "a person denied this call, as request "+standing.ID, "")
	default:
		q.ID = standing.ID
		d.ReviewID, d.Question = q.ID, &q
		switch standing.Lapsed {
		case store.Pending:
			d.Reason += "; an earlier request for it expired with no answer"
		case store.Approved:
			d.Reason += "; an earlier approval of it expired unused"
		}
	}
	return nil
}

func (in *inspection) question(call strictjson.Value) session.Question {
	e, d := in.event, in.decision
	q := session.Question{Session: e.Session, Server: e.Server, Tool: in.scrub(cmp.Or(e.Tool, string(e.Kind))), Abridged: len(call) > shownBytes}
	for _, g := range d.grounds {
		q.Grounds = append(q.Grounds, session.Ground{Rule: g.Rule, Reason: in.scrub(g.Reason)})
	}
	q.Rule, q.Reason = q.Grounds[0].Rule, q.Grounds[0].Reason
	a := abridger{budget: 2 * shownBytes, longest: shownBytes, clean: func(text string) string { return in.scrubTo(text, shownBytes) }}
	if d.secrets == splitSecrets {
		a.clean, q.Abridged = func(string) string { return "[redacted]" }, true
	}
	q.Arguments = jsontext.Value(a.value(call))
	q.Abridged = q.Abridged || a.budget <= 0
	return q
}
