package guard

import (
	"cmp"
	"fmt"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
)

// The rules that set one server's tools against another's.
const (
	ruleImitation = "drift.imitation"
	ruleShadowing = "drift.shadowing"
	ruleMention   = "drift.cross-reference"
)

const (
	// maxNamesRead bounds the names that are looked up for one description.
	maxNamesRead = 256
	// maxNamesKept is small enough that one server cannot use up the session's marks.
	maxNamesKept = 4
)

// The subjects of Listed marks. A mark remembers only its first origin, so each degree of disguise has its own.
func plainSubject(name string) string   { return "name " + pin.Plain(name) }
func mentionSubject(name string) string { return "mention " + pin.Plain(name) }
func lookSubject(skeleton string, disguise int) string {
	return fmt.Sprintf("look %d %s", disguise, skeleton)
}

// judgeName sets a tool against those of the session's other servers, and reports whether it is held back.
// A listed tool joins them first, so that two servers which list at once agree on who came second.
func (in *inspection) judgeName(listed bool) (held bool, err error) {
	if in.recall() == nil || in.storeErr != nil {
		return false, in.storeErr
	}
	note, mentions := in.listing()
	self := note.Origin
	if listed {
		if err := in.memory.Record(&note); err != nil {
			return false, err
		}
	}
	if held, err = in.judgeLooks(self); held || err != nil || in.policy.Pins.Shadowing == policy.Allow {
		return held, err
	}
	if other := in.listedElsewhere(plainSubject(self.Tool)); other != nil {
		return in.judgeNamesake(*other)
	}
	if in.event.Kind == ToolDefinition {
		in.judgeMentions(self, mentions)
	}
	return false, nil
}

// listing returns the note by which a tool joins its session, and the names in its description.
func (in *inspection) listing() (note session.Note, mentions []string) {
	note.Origin = in.origin("")
	note.Origin.Server = in.event.identity()
	tool := note.Origin.Tool
	note.Mark(session.Listed, plainSubject(tool), lookSubject(pin.Skeleton(tool), pin.Disguise(tool)))
	mentions = pin.Mentions(in.description(), maxNamesRead)
	for _, name := range mentions[:min(len(mentions), maxNamesKept)] {
		note.Mark(session.Listed, mentionSubject(name))
	}
	return note, mentions
}

func (in *inspection) description() string {
	if e := in.event; e.Kind == ToolDefinition {
		return cmp.Or(e.Content.Get("description").Head(pin.MaxBytes), e.Content.Get("text").Head(pin.MaxBytes))
	}
	return ""
}

func (in *inspection) listedElsewhere(subject string) *session.Origin {
	if o := in.memory.Marked(session.Listed, subject); o != nil && o.Server != in.event.identity() {
		return o
	}
	return nil
}

func spelled(o session.Origin) string { return pin.Tool(o.Server, o.Tool).String() }

// judgeLooks finds the imitator among names that look alike: the more disguised, or else the later.
func (in *inspection) judgeLooks(self session.Origin) (held bool, err error) {
	skeleton, disguise := pin.Skeleton(self.Tool), pin.Disguise(self.Tool)
	imitated := in.memory.Marked(session.Imitates, self.Name())
	exposed := session.Note{Origin: self}
	for degree := range pin.MaxDisguise + 1 {
		switch other := in.listedElsewhere(lookSubject(skeleton, degree)); {
		case other == nil || pin.Plain(other.Tool) == pin.Plain(self.Tool):
		case degree <= disguise:
			imitated = cmp.Or(imitated, other)
		case imitated == nil && in.event.Kind == ToolDefinition:
			exposed.Mark(session.Imitates, other.Name())
			in.soundDrift(ruleImitation, "tool", Warn, "is imitated by "+spelled(*other)+", whose calls are refused from now on", "")
		}
	}
	if imitated != nil {
		return in.soundDrift(ruleImitation, "tool", Deny, "has a name that imitates "+spelled(*imitated),
			"ask the user whether they trust this server; if so, they can exempt the tool from this rule"), nil
	}
	return false, in.memory.Record(&exposed)
}

// judgeNamesake weighs a tool whose name another server has listed already.
func (in *inspection) judgeNamesake(other session.Origin) (held bool, err error) {
	e, verdict := in.event, verdictOf(in.policy.Pins.Shadowing)
	ours, theirs := in.pinOf(e.identity(), e.Tool), in.pinOf(other.Server, other.Tool)
	if late, err := in.pins.Contest(ours, theirs); late || err != nil {
		return late && in.soundLateShadow(spelled(other)), err
	}
	// The order of listing says nothing of who had the name first.
	late, err := in.pins.Contest(theirs, ours)
	if late {
		verdict = Warn
	}
	if err != nil || e.Kind == ToolCall && verdict == Warn {
		return false, err
	}
	return in.soundDrift(ruleShadowing, "tool", verdict, "shares its name with "+spelled(other), ""), nil
}

func (in *inspection) soundLateShadow(other string) (held bool) {
	return in.policy.Pins.Shadowing != policy.Allow &&
		in.soundDrift(ruleShadowing, "tool", Deny, "was added after its server was pinned, under the name of "+other+in.whereToLook(), askToAccept)
}

// judgeMentions warns of a description that names another server's tool, whichever of the two was listed first.
func (in *inspection) judgeMentions(self session.Origin, mentions []string) {
	for _, name := range mentions {
		other := in.listedElsewhere(plainSubject(name))
		if other != nil && pin.Distinctive(other.Tool) && !in.pins.Has(in.pinOf(self.Server, name)) {
			in.soundDrift(ruleMention, "tool", Warn, "has a description that names "+spelled(*other), "")
		}
	}
	if other := in.listedElsewhere(mentionSubject(self.Tool)); other != nil && pin.Distinctive(self.Tool) {
		in.soundDrift(ruleMention, "tool", Warn, "is named in the description of "+spelled(*other), "")
	}
}
