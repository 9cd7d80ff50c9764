package guard

import (
	"fmt"
	"hash/maphash"
	"time"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/store"
)

const ruleBudget = "budget.exceeded"

// admit is the last step for an outbound event: it spends an approval and the
// budgets, and tells the session of the call, before the call can go on.
func (in *inspection) admit() {
	e, d := in.event, in.decision
	if e.Session == "" || d.Cause == nil {
		return
	}
	defer in.hideFollowed()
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
	if d.Verdict == Review && in.Asks() {
		fail(in.claim())
	}
	if passes() && (e.Kind == ToolCall || e.Kind == HTTPRequest && e.Trail == nil) && len(in.policy.Budgets) > 0 {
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

func (in *inspection) spend() error {
	e := in.event
	in.decision.Cause.call = maphash.Bytes(toolSeed, append(e.exactCall(), e.Tool...))
	if e.Resumes != nil && e.Resumes.call == in.decision.Cause.call {
		return nil // it was counted when it began
	}
	var budgets []policy.Budget
	var charges []store.Charge
	for _, b := range in.policy.Budgets {
		if name := b.Counter(e.Session, in.use(nil)); name != nil && b.CountsRequests() == (e.Kind == HTTPRequest) {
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
