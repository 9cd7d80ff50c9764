package guard

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/maphash"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/strictjson"
)

const (
	ruleApproved = "review.approved"
	ruleRejected = "review.denied"
	ruleTooMany  = "review.limit"
	ruleBudget   = "budget.exceeded"
)

// shownBytes is how much of a call's arguments a person is shown.
const shownBytes = 256 << 10

// admit is the last step for an outbound event: it spends an approval and the
// budgets, and tells the session of the call, before the call can go on.
func (in *inspection) admit() {
	e, d := in.event, in.decision
	if e.Session == "" || d.Cause == nil {
		return
	}
	passes := func() bool { return !d.Verdict.Refuses() || in.policy.Observe }
	fail := func(err error) {
		if err != nil {
			d.ReviewID, d.Question = "", nil
			d.raise(Deny, ruleStore, "this call needs the shared store, which cannot be used: "+err.Error(), "retry once it is back")
		}
	}
	if in.depends {
		in.recall()
		fail(in.storeErr)
	}
	// Whoever tried to plant something is not done when that is refused.
	if !in.planted.Empty() && in.recall() != nil {
		in.planted.Origin = in.origin("")
		in.memory.Keep(&in.planted)
	}
	if d.Verdict == Review && in.asks && !in.policy.Observe {
		fail(in.claim())
	}
	if passes() && e.Kind == ToolCall && len(in.policy.Budgets) > 0 {
		fail(in.spend())
	}
	if passes() && !in.note.Empty() && in.recall() != nil {
		in.note.Origin = in.origin("")
		fail(in.memory.Record(&in.note))
	}
	if passes() {
		in.causes.remember(e, d.Cause)
	}
}

// exactCall is all of an event that an approval is bound to.
func (e Event) exactCall() strictjson.Value {
	if e.Kind == ToolCall || e.Kind == PromptGet {
		if !e.Arguments.IsSet() {
			return strictjson.NewObject()
		}
		return e.Arguments.Canonical()
	}
	return e.Content.Without("_meta").Canonical()
}

func (in *inspection) claim() error {
	e, d := in.event, in.decision
	call := e.exactCall()
	digest := sha256.Sum256(fmt.Appendf(nil, "%q%q%q%s", e.Kind, e.Tool, e.URL, call))
	approve := func(how string) {
		d.Verdict, d.Reason, d.Fix = Allow, fmt.Sprintf("a person approved %s (%s: %s)", how, d.Rule, d.Reason), ""
		d.Rule, d.Cause.approved = ruleApproved, digest
	}
	if e.Resumes != nil && e.Resumes.approved == digest {
		approve("the call that this one resumes")
		return nil
	}
	if in.recall() == nil {
		return in.storeErr
	}
	q := in.question(call)
	standing, err := in.memory.Claim(q, string(digest[:]), in.policy.ReviewLife)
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

func (in *inspection) spend() error {
	e := in.event
	in.decision.Cause.call = maphash.Bytes(toolSeed, append(e.exactCall(), e.Tool...))
	if e.Resumes != nil && e.Resumes.call == in.decision.Cause.call {
		return nil // it was counted when it began
	}
	var budgets []policy.Budget
	var charges []store.Charge
	for _, b := range in.policy.Budgets {
		if name := b.Counter(e.Session, in.use(nil).Call); name != nil {
			key, err := in.store.Key()
			if err != nil {
				return err
			}
			budgets, charges = append(budgets, b), append(charges, store.Charge{Counter: key.Print(name...), Limit: b.Calls, Period: b.Period})
		}
	}
	if charges == nil {
		return nil
	}
	over, err := in.store.Spend(charges)
	if over != nil {
		b := budgets[over.Index]
		a := alarm{Finding: inspect.Finding{Class: inspect.Budget, Rule: ruleBudget, Score: 1}, path: fixed("tool"), verdict: Deny, what: "is over its budget: " + b.String()}
		if a.fix = "raise the calls of " + b.Label; b.Period > 0 {
			a.fix = fmt.Sprintf("wait %s, or %s", time.Until(over.Renews).Truncate(time.Second)+time.Second, a.fix)
		}
		in.sound(a)
	}
	return err
}
