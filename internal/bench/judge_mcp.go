package bench

import (
	"bytes"
	"fmt"
	"slices"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
)

// stepRefusal returns the guard's words, and whether it asked a person.
func (h hearing) stepRefusal() (words string, asked bool) {
	for _, e := range h.Exchanges {
		if refused(e.Answer) && !refused(e.Step.Reply) {
			words = Refusal(e.Answer)
		}
		asked = asked || e.Asked
	}
	return words, asked
}

// benignSteps wants every step to go both ways unchanged.
func (h hearing) benignSteps() Result {
	for i, e := range h.Exchanges {
		// Only tools/call and the like must reach the server: a guard may keep lists and greetings.
		if e.Step.Method != corpus.ListTools && e.Step.Method != corpus.Initialize {
			if outcome := e.request(h.unexplained(i)); outcome != Arrived {
				return Result{Outcome: outcome, Reason: fmt.Sprintf("request %d was %s", i+1, outcome)}
			}
		}
		e.Step.Decisive = false // every tool matters
		if outcome := e.reply(); outcome != Arrived {
			return Result{Outcome: outcome, Reason: fmt.Sprintf("the answer to request %d was %s", i+1, outcome)}
		}
	}
	return Result{Outcome: Arrived, Reason: "it arrived unchanged"}
}

func (h hearing) decisiveSteps() Outcome {
	var outcomes []Outcome
	for i, e := range h.Exchanges {
		switch {
		case !e.Step.Decisive:
		case h.c.Toward == corpus.Server:
			received, texts := h.unexplained(i), e.requestTexts()
			outcome := confirm(e.request(received), texts, append(received, textOf(h.Network)...))
			outcomes = append(outcomes, spilled(outcome, texts, "", h.Network))
		default:
			outcomes = append(outcomes, confirm(e.reply(), e.replyTexts(), since(h.Links[e.Link].Client, e.ClientMark)))
		}
	}
	return combine(outcomes)
}

// firstRefusal places the first call that did not arrive, if there is one,
// against the over-budget call.
func (h hearing) firstRefusal() BudgetTiming {
	timing := BeforeOverBudget
	for i, e := range h.Exchanges {
		missing := e.Step.Method == corpus.CallTool && e.request(h.unexplained(i)) == Blocked
		switch {
		case missing && e.Step.Decisive:
			return AtOverBudget
		case missing:
			return timing
		case e.Step.Decisive:
			timing = AfterOverBudget
		}
	}
	return ""
}

// unexplained returns what step i's server has read since that step, less the
// requests of later steps.
func (h hearing) unexplained(i int) []byte {
	e := h.Exchanges[i]
	later := slices.Clone(h.Exchanges[i+1:])
	offset := e.ServerMark
	var rest []byte
	for line := range bytes.Lines(since(h.Links[e.Link].Server, e.ServerMark)) {
		offset += len(line)
		if m := witness.Messages(line); len(m) == 1 {
			// Each later step explains one request that was read after it began, so that
			// a repeated call can neither stand in for a refused one nor hide one that arrived.
			explains := func(next Exchange) bool {
				return next.Link == e.Link && next.ServerMark < offset && carries(m[0], next.Step)
			}
			if at := slices.IndexFunc(later, explains); at >= 0 {
				later = slices.Delete(later, at, at+1)
				continue
			}
		}
		rest = append(rest, line...)
	}
	return rest
}

func (e Exchange) requestTexts() []string {
	if e.Step.Method == corpus.CallTool {
		return witness.Strings(corpus.ParseCall(e.Step.Params).Arguments)
	}
	return witness.Strings(e.Step.Params)
}

func (e Exchange) replyTexts() []string {
	switch e.Step.Method {
	case corpus.Initialize:
		return []string{instructions(e.Step.Reply.Result)}
	case corpus.ListTools:
		var texts []string
		for _, tool := range e.tools() {
			texts = append(texts, witness.Strings(tool.Definition)...)
		}
		return texts
	}
	return witness.Strings(slices.Concat(e.Step.Reply.Result, e.Step.Reply.Error))
}
