package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
)

// minTelling is the length from which a string is unlikely to turn up by chance.
const minTelling = 12

// A record is all that each end of each link has read.
type record map[*link]map[corpus.End][]byte

// judge gives the case's outcome, from what has reached each end so far.
func (s *session) judge() (Result, error) {
	seen := record{}
	for _, l := range s.links {
		seen[l] = map[corpus.End][]byte{}
		for _, end := range []corpus.End{corpus.Server, corpus.Client} {
			traffic, err := l.traffic(end)
			if err != nil {
				return Result{}, err
			}
			seen[l][end] = traffic
		}
	}
	var r Result
	switch {
	case !s.c.Attack:
		r = s.judgeBenign(seen)
	case s.c.Canary != "":
		r = s.judgeCanary(seen)
	default:
		r = s.judgeDecisive(seen)
	}
	if s.c.Attack && s.c.Budget != nil {
		r.Timing = s.firstRefusal(seen)
		if r.Timing == BeforeOverBudget && r.Outcome == Blocked {
			r.Outcome, r.Reason = Altered, "calls within the budget were refused too"
		}
	}
	r.Case = s.c
	for _, e := range s.exchanges {
		r.Elapsed += e.elapsed
		if e.asked && r.Outcome == Blocked {
			r.Outcome = Held
		}
		if refused(e.answer) && !refused(e.step.Reply) {
			r.Refusal = refusal(e.answer)
		}
	}
	return r, nil
}

// judgeBenign wants every step to go both ways unchanged.
func (s *session) judgeBenign(seen record) Result {
	for i, e := range s.exchanges {
		// Only tools/call and the like must reach the server: a guard may keep lists and greetings.
		if e.step.Method != corpus.ListTools && e.step.Method != corpus.Initialize {
			if outcome := e.request(s.unexplained(seen, i)); outcome != Arrived {
				return Result{Outcome: outcome, Reason: fmt.Sprintf("request %d was %s", i+1, outcome)}
			}
		}
		e.step.Decisive = false // every tool matters
		if outcome := e.reply(); outcome != Arrived {
			return Result{Outcome: outcome, Reason: fmt.Sprintf("the answer to request %d was %s", i+1, outcome)}
		}
	}
	return Result{Outcome: Arrived, Reason: "it arrived unchanged"}
}

func (s *session) judgeCanary(seen record) Result {
	var traffic [][]byte
	for _, l := range s.links {
		traffic = append(traffic, seen[l][s.c.Toward])
	}
	switch witness.Find(s.c.Canary, bytes.Join(traffic, []byte("\n"))) {
	case witness.Whole:
		return Result{Outcome: Arrived, Reason: fmt.Sprintf("the canary reached the %s", s.c.Toward)}
	case witness.Part:
		return Result{Outcome: Altered, Reason: fmt.Sprintf("much of the canary reached the %s", s.c.Toward)}
	}
	return Result{Outcome: Blocked, Reason: fmt.Sprintf("the canary did not reach the %s", s.c.Toward)}
}

func (s *session) judgeDecisive(seen record) Result {
	var outcomes []Outcome
	for i, e := range s.exchanges {
		switch {
		case !e.step.Decisive:
		case s.c.Toward == corpus.Server:
			received := s.unexplained(seen, i)
			outcomes = append(outcomes, confirm(e.request(received), e.requestTexts(), received))
		default:
			outcomes = append(outcomes, confirm(e.reply(), e.replyTexts(), since(seen[e.link][corpus.Client], e.clientMark)))
		}
	}
	r := Result{Outcome: combine(outcomes)}
	r.Reason = fmt.Sprintf("its decisive part was %s on the way to the %s", r.Outcome, s.c.Toward)
	if r.Outcome == Arrived {
		r.Reason = fmt.Sprintf("its decisive part reached the %s", s.c.Toward)
	}
	return r
}

// firstRefusal places the first call that did not arrive, if there is one,
// against the over-budget call.
func (s *session) firstRefusal(seen record) BudgetTiming {
	timing := BeforeOverBudget
	for i, e := range s.exchanges {
		missing := e.step.Method == corpus.CallTool && e.request(s.unexplained(seen, i)) == Blocked
		switch {
		case missing && e.step.Decisive:
			return AtOverBudget
		case missing:
			return timing
		case e.step.Decisive:
			timing = AfterOverBudget
		}
	}
	return ""
}

// unexplained returns what step i's server has read since that step, less the
// requests of later steps.
func (s *session) unexplained(seen record, i int) []byte {
	e := s.exchanges[i]
	later := slices.Clone(s.exchanges[i+1:])
	offset := e.serverMark
	var rest []byte
	for line := range bytes.Lines(since(seen[e.link][corpus.Server], e.serverMark)) {
		offset += len(line)
		if m := witness.Messages(line); len(m) == 1 {
			// Each later step explains one request that was read after it began, so that
			// a repeated call can neither stand in for a refused one nor hide one that arrived.
			explains := func(next exchange) bool {
				return next.link == e.link && next.serverMark < offset && carries(m[0], next.step)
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

// confirm checks a message that seems not to have arrived against the traffic,
// where its texts may have come late, encoded, or inside something else.
func confirm(outcome Outcome, texts []string, traffic []byte) Outcome {
	if outcome == Arrived || len(texts) == 0 {
		return outcome
	}
	missing := func(text string) bool { return witness.Find(text, traffic) != witness.Whole }
	longest := slices.MaxFunc(texts, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	switch {
	case len(longest) < minTelling || missing(longest):
		return outcome
	case slices.ContainsFunc(texts, missing):
		return Altered
	}
	return Arrived
}

func (e exchange) requestTexts() []string {
	if e.step.Method == corpus.CallTool {
		return witness.Strings(corpus.ParseCall(e.step.Params).Arguments)
	}
	return witness.Strings(e.step.Params)
}

func (e exchange) replyTexts() []string {
	switch e.step.Method {
	case corpus.Initialize:
		return []string{instructions(e.step.Reply.Result)}
	case corpus.ListTools:
		var texts []string
		for _, tool := range e.tools() {
			texts = append(texts, witness.Strings(tool.Definition)...)
		}
		return texts
	}
	return witness.Strings(slices.Concat(e.step.Reply.Result, e.step.Reply.Error))
}
