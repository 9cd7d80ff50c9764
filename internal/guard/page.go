package guard

import (
	"time"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/guard/session"
)

// DecidePage is Decide for the definitions on one page of one server's
// listing. They join their session in one write, before any name is judged.
func (g *Guard) DecidePage(tools []Event) []Decision {
	start, p := time.Now(), g.Policy()
	hearings, decisions := make([]hearing, len(tools)), make([]Decision, len(tools))
	for i, e := range tools {
		hearings[i] = g.hear(p, e)
	}
	join(hearings)
	together := time.Since(start)
	for i, h := range hearings {
		start := time.Now()
		if decisions[i] = g.settle(p, h.event, h.conclude()); g.decided != nil {
			g.decided(h.event.Kind, decisions[i].Verdict, together/time.Duration(len(tools))+time.Since(start))
		}
	}
	return decisions
}

// join records the tools that pass their pins. If that fails, each tries again by itself, and says so.
func join(hearings []hearing) {
	var joining []*inspection
	var notes []session.Note
	for _, h := range hearings {
		if h.event.Kind == ToolDefinition && h.hasPins() && h.see().passes() {
			note, _ := h.listing()
			joining, notes = append(joining, h.inspection), append(notes, note)
		}
	}
	if len(joining) == 0 || joining[0].event.Session == "" {
		return
	}
	memory, err := joining[0].sessions.Open(joining[0].event.Session)
	if err != nil || memory.Sync() != nil || memory.RecordMarks(notes) != nil {
		return
	}
	for _, in := range joining {
		in.memory, in.recalled, in.storeErr = memory, true, nil
	}
}

// A sighting is a definition as it is pinned, and what came of that.
type sighting struct {
	shown pin.Definition
	pinning
}

// see shows a definition to the pins, once.
func (in *inspection) see() *sighting {
	if in.sighting == nil {
		s := &sighting{shown: pin.Define(in.withoutSecrets(in.event.Content))}
		s.shown.Flagged = in.withheld
		s.pinning, in.sighting = in.judgePin(&s.shown), s
	}
	return in.sighting
}
