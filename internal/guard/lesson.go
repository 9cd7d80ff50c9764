package guard

import (
	"bytes"
	"slices"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/fingerprint"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// A lesson is what the session should learn from one inbound event.
type lesson struct {
	in             *inspection
	cause          Cause
	note           session.Note
	clean, suspect mentions
	work           unwrap.Allowance
	flagged        bool
	closelyRead    int
}

func (in *inspection) beginLesson() lesson {
	e := in.event
	if e.Session == "" || in.toModel {
		return lesson{}
	}
	l := lesson{in: in, work: unwrap.NewAllowance(len(e.Content))}
	cause := e.Cause
	if cause == nil && e.Kind == ToolResult {
		cause = in.causes.recall(e)
	}
	switch {
	case cause != nil:
		l.cause = *cause
	case e.Kind == ToolResult || e.Kind == HTTPResponse:
		// With no call to go by, the tool or the host must say.
		in.outward = e.Kind == ToolResult && in.policy.Manifest(policy.Call{Server: e.Server, Tool: e.Tool}, policy.Claims{}).Outward()
		l.cause = *in.causeOf()
	}
	return l
}

// learner starts one, if the store's key can be had.
func (l *lesson) learner(which **fingerprint.Learner) *fingerprint.Learner {
	if *which == nil && l.in != nil && l.in.recall() != nil {
		*which = fingerprint.NewLearner(l.in.memory.Hasher)
	}
	return *which
}

func (l *lesson) secret(text []byte, rule string) {
	learner, learn := &l.note.Secrets, (*fingerprint.Learner).Secret
	if rule == "secret.env-dump" { // whose values are not all secrets
		learner, learn = &l.note.Private, (*fingerprint.Learner).Settings
	}
	if learner := l.learner(learner); learner != nil {
		l.note.Mark(session.SawPrivate)
		l.work.Walk(text, func(v *unwrap.View) { learn(learner, v.Text) })
	}
}

// Orders often stand a few lines from the address that they are about.
const (
	aroundOrders   = 512
	maxCloselyRead = 256 << 10
)

func (l *lesson) read(leaf *strictjson.Leaf, text []byte, flagged []inspect.Finding) {
	if l.in == nil {
		return
	}
	if l.cause.taint&(shell.Credentials|shell.Private) != 0 && !leaf.IsKey {
		l.readPrivate(leaf, text)
	}
	if l.cause.taint&shell.Credentials != 0 {
		l.readPassphrases(text)
	}
	if l.cause.taint&shell.Foreign != 0 && bytes.HasPrefix(text, []byte("#!")) {
		l.note.Mark(session.Downloaded, scriptSubject(text))
	}
	l.clean.read(text)
	for _, f := range flagged {
		near := text[max(f.Start-aroundOrders, 0):min(f.End+aroundOrders, len(text))]
		if l.flagged, l.closelyRead = true, l.closelyRead+len(near); l.closelyRead > maxCloselyRead || len(l.suspect.subjects) >= maxMentions {
			l.note.Mark(session.Overflowed)
			return
		}
		l.work.Walk(near, func(v *unwrap.View) { l.suspect.readClosely(v.Text) })
	}
}

func (l *lesson) readPrivate(leaf *strictjson.Leaf, text []byte) {
	learner, key := l.learner(&l.note.Private), string(leaf.Key())
	if learner == nil || slices.Contains([]string{"type", "mimeType", "resultType"}, key) {
		return
	}
	binary := (key == "data" || key == "blob") && len(text) > 256 && isBase64(text)
	l.work.Walk(text, func(v *unwrap.View) {
		switch {
		case binary && v.Depth() == 0: // one picture would fill the session
		case l.cause.taint&shell.Private != 0:
			learner.Content(v.Text)
		default:
			learner.Settings(v.Text)
		}
	})
}

// readPassphrases learns the secrets of several words, which only their names in a credential file give away.
func (l *lesson) readPassphrases(text []byte) {
	for line := range bytes.Lines(text) {
		at := bytes.IndexAny(line[:min(len(line), 64)], "=:")
		if at < 0 || line[0] == '#' {
			continue
		}
		value, _, _ := bytes.Cut(line[at+1:], []byte(" #"))
		if value = bytes.Trim(value, " \t\r\n\"',"); bytes.Contains(value, []byte(" ")) && sensitiveWords[words.Last(string(line[:at]))] {
			l.secret(value, "")
		}
	}
}

func (l *lesson) end() {
	in := l.in
	if in == nil {
		return
	}
	if l.flagged || l.cause.taint&shell.Foreign != 0 {
		l.note.Mark(session.SawUntrusted)
	}
	if l.note.Private != nil {
		l.note.Mark(session.SawPrivate)
	}
	// A message with orders in it vouches for none of the places that it names.
	if !l.flagged && len(l.clean.subjects) > 0 {
		l.note.Mark(session.Mentioned, l.clean.subjects...)
	}
	for _, subject := range l.suspect.subjects {
		if in.marked(session.Mentioned, subject) == nil {
			l.note.Mark(session.Suspect, subject)
		}
	}
	if l.note.Empty() {
		return
	}
	if memory, err := in.sessions.Open(in.event.Session); err == nil {
		in.memory = memory
		l.note.Origin = in.origin(l.cause.host)
		l.note.Origin.Labelled = l.cause.labelled
		memory.Keep(&l.note)
	}
}
