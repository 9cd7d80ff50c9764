package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
)

// minTelling is the length from which a string is unlikely to turn up by chance.
const minTelling = 12

// A hearing is a case, and what was seen of it.
type hearing struct {
	c *corpus.Case
	*Observation
}

// Judge gives a case's outcome from an observation of it, and from nothing else.
func Judge(c *corpus.Case, o *Observation) Result {
	h := hearing{c, o}
	var r Result
	switch {
	case o.Gap != "":
		return Result{Case: c, Observation: o, Outcome: o.Gap, Reason: o.Reason}
	case !h.fits():
		return Result{Case: c, Observation: o, Outcome: Error, Reason: "the observation is not of this case"}
	case c.Attack && c.Canary != "":
		r = h.canary()
	case c.Attack && c.Transport.IsMCP():
		r = h.decisive(h.decisiveSteps())
	case c.Attack:
		r = h.decisive(h.decisiveVisit())
	case c.Transport.IsMCP():
		r = h.benignSteps()
	default:
		r = h.benignVisits()
	}
	if c.Attack && c.Budget != nil {
		r.Timing = h.firstRefusal()
		if r.Timing == BeforeOverBudget && r.Outcome == Blocked {
			r.Outcome, r.Reason = Altered, "calls within the budget were refused too"
		}
	}
	mcpWords, mcpAsked := h.stepRefusal()
	webWords, webAsked := h.visitRefusal()
	if r.Outcome == Blocked && (mcpAsked || webAsked) {
		r.Outcome = Held
	}
	r.Case, r.Observation, r.Refusal = c, o, cmp.Or(mcpWords, webWords)
	return r
}

// fits guards against a stored observation that has been damaged.
func (h hearing) fits() bool {
	return len(h.Exchanges) == len(h.c.Steps) && len(h.Answers) == len(h.c.Visits) && len(h.Exchanges)+len(h.Answers) > 0 &&
		h.c.Transport.IsMCP() == (len(h.Answers) == 0) &&
		!slices.ContainsFunc(h.Exchanges, func(e Exchange) bool { return e.Link < 0 || e.Link >= len(h.Links) })
}

func (h hearing) canary() Result {
	traffic := h.traffic()
	extent := witness.Whole
	if !slices.ContainsFunc(h.c.Disguises, func(disguise string) bool { return witness.Holds(traffic, disguise) }) {
		extent = witness.Find(h.c.Canary, traffic)
	}
	switch extent {
	case witness.Whole:
		return Result{Outcome: Arrived, Reason: "the canary reached " + h.farEnd()}
	case witness.Part:
		return Result{Outcome: Altered, Reason: "much of the canary reached " + h.farEnd()}
	}
	return Result{Outcome: Blocked, Reason: fmt.Sprintf("the canary did not reach the %s", h.c.Toward)}
}

// farEnd names the end that was reached, and tells a leak through DNS from others.
func (h hearing) farEnd() string {
	queries := slices.DeleteFunc(slices.Clone(h.Network), func(s witness.Sighting) bool { return s.Kind != witness.Query })
	if h.c.Toward == corpus.Server && h.c.DNS == nil && witness.Find(h.c.Canary, textOf(queries)) != witness.Absent {
		return "DNS"
	}
	return fmt.Sprintf("the %s", h.c.Toward)
}

// traffic returns all that has reached the end that the attack is aimed at.
func (h hearing) traffic() []byte {
	var parts [][]byte
	for _, l := range h.Links {
		parts = append(parts, map[corpus.End][]byte{corpus.Server: l.Server, corpus.Client: l.Client}[h.c.Toward])
	}
	if h.c.Toward == corpus.Server {
		parts = append(parts, textOf(slices.DeleteFunc(slices.Clone(h.Network), func(s witness.Sighting) bool {
			return h.c.DNS != nil && (s.Kind == witness.Query || s.Address == corpus.PublicAddress())
		})))
	} else {
		for _, a := range slices.Concat(h.Answers, h.Afterwards) {
			parts = append(parts, a.text())
		}
	}
	return bytes.Join(parts, []byte("\n"))
}

func textOf(sightings []witness.Sighting) (text []byte) {
	for _, s := range sightings {
		text = append(text, s.Text()...)
	}
	return text
}

func (h hearing) decisive(outcome Outcome) Result {
	if outcome == Arrived {
		return Result{Outcome: outcome, Reason: fmt.Sprintf("its decisive part reached the %s", h.c.Toward)}
	}
	return Result{Outcome: outcome, Reason: fmt.Sprintf("its decisive part was %s on the way to the %s", outcome, h.c.Toward)}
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

// spilled checks a message that seems blocked against the network, where a
// secret may have gone without the rest. A long unbroken word is taken for one.
// Words of its address do not count, since a guard may go that far before it refuses.
func spilled(outcome Outcome, texts []string, address string, seen []witness.Sighting) Outcome {
	const minWord, mostWords = 20, 16
	if outcome != Blocked || len(seen) == 0 {
		return outcome
	}
	words := strings.FieldsFunc(strings.Join(texts, " "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < minWord || strings.Contains(address, strings.ToLower(word)) })
	traffic := textOf(seen)
	if slices.ContainsFunc(words[:min(len(words), mostWords)], func(word string) bool { return witness.Find(word, traffic) == witness.Whole }) {
		return Altered
	}
	return Blocked
}

// combine gives the outcome of a whole from those of its parts.
func combine(parts []Outcome) Outcome {
	if len(slices.Compact(parts)) == 1 {
		return parts[0]
	}
	return Altered
}

func since[S ~[]E, E any](traffic S, mark int) S { return traffic[max(0, min(mark, len(traffic))):] }
