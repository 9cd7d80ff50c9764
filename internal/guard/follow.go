package guard

import (
	"bytes"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/inspect/unwrap"
)

// A follower looks through one call for what earlier results carried.
type follower struct {
	*inspection
	cause   *Cause
	trusted bool
	work    unwrap.Allowance
	found   session.Trace
	// moves is whether the call sends or writes, so that even a piece matters.
	moves bool
}

// allValues is the followedKey that stands for every value of a call.
const allValues = ""

func followedKey(text string) string { return "=" + text[:min(len(text), 128)] }

// follow looks in the call for anything that the session is following.
func (in *inspection) follow(cause *Cause, trusted, moves bool) {
	if memory := in.recall(); memory == nil || !memory.Follows() {
		return
	}
	f := follower{inspection: in, cause: cause, trusted: trusted, moves: moves, work: unwrap.NewAllowance(len(in.event.Content))}
	joined, whole := f.values(), fixed(in.wholeCall())
	if !f.carries && f.trace(joined, whole, "hold, between them,") {
		f.hide(allValues)
	}
	for _, c := range in.commands {
		for _, sent := range c.Sent {
			if f.trace([]byte(sent), fixed(c.path), "sends") {
				f.hide(allValues)
			}
		}
	}
	if in.outward && !trusted && f.found.Pieces() > 0 && in.decision.Verdict < Deny {
		// They are stored before they are judged, so that of two calls at once, one sees the other.
		if err := in.memory.Record(&session.Note{Sent: f.found}); err != nil {
			in.storeErr = err
		}
		f.judge(in.memory.Completed(&f.found), whole, "add to earlier calls' pieces of")
	}
}

// values traces each value, and returns the short ones end to end, for text that is split among them.
func (f *follower) values() (joined []byte) {
	inKey := false
	for leaf := range f.event.Content.Leaves(f.event.Skip...) {
		path := f.pathOf(leaf)
		if leaf.IsKey || inKey {
			path = fixed(f.wholeCall()) // a path would spell the key out
		}
		text := leaf.Bytes()
		if f.trace(text, path, "holds") {
			f.hide(followedKey(string(text[:min(len(text), 128)])))
			inKey = inKey || leaf.IsKey
		}
		if !leaf.IsKey && len(text) < edgeBytes && len(joined) < joinedBytes {
			joined = append(append(joined, text...), ' ')
		}
	}
	return joined
}

// trace judges one text, and reports whether it holds anything, however little.
func (f *follower) trace(text []byte, path func() string, verb string) bool {
	for _, secret := range f.excused {
		if bytes.Contains(text, secret) {
			text = bytes.ReplaceAll(text, secret, []byte(" "))
		}
	}
	before := f.found.Pieces()
	leaks := f.memory.Trace(text, &f.work, &f.found)
	f.judge(leaks, path, verb)
	return len(leaks) > 0 || f.moves && f.found.Pieces() > before
}

func (f *follower) hide(key string) {
	const most = 1000
	d := f.decision
	if d.followed == nil {
		d.followed = map[string]bool{}
	}
	if len(d.followed) >= most {
		key = allValues
	}
	d.followed[key] = true
}

func (f *follower) judge(leaks []session.Leak, path func() string, verb string) {
	for _, leak := range leaks {
		f.carries = true
		switch from := " from " + leak.Origin.String() + ", and could leave this machine"; {
		case !f.outward, f.goesBack(leak.Origin, f.cause):
		case leak.Secret:
			f.soundFlow(ruleFlowSecret, path(), Deny, verb+" a secret"+from)
		case !f.trusted:
			f.soundFlow(ruleFlowPrivate, path(), Review, verb+" private content"+from)
		}
	}
}

// goesBack reports whether a call only returns something to where it came from.
func (in *inspection) goesBack(from *session.Origin, cause *Cause) bool {
	if cause.host != "" {
		return from.Host == in.memory.Print(cause.host)
	}
	// One server can both read a private record and publish it, so it counts only as long as it is being read.
	e, m := in.event, in.manifest
	reads := e.Kind == ResourceRead || e.Kind == PromptGet || e.Kind == ToolCall && (m.ReadOnly || cause.taint&shell.Private != 0)
	return reads && len(in.hosts) == 0 && len(in.commands) == 0 && !m.Has(policy.Egress) && !m.Has(policy.Public) &&
		from.Labelled && from.Server == e.Server && e.Server != ""
}

// hideFollowed takes what the session follows out of the texts in which other rules quote the call.
func (in *inspection) hideFollowed() {
	d := in.decision
	if d.followed == nil {
		return
	}
	work := unwrap.NewAllowance(len(in.event.Content))
	leaks := func(text string) bool { return len(in.memory.Trace([]byte(text), &work, new(session.Trace))) > 0 }
	hide := func(text string) string {
		if !leaks(text) {
			return text
		}
		parts := strings.Fields(text)
		for i, part := range parts {
			if leaks(part) {
				parts[i] = "[redacted]"
			}
		}
		if text = strings.Join(parts, " "); leaks(text) {
			return "[redacted, since it quotes private content]"
		}
		return text
	}
	d.Reason, d.Fix = hide(d.Reason), hide(d.Fix)
	for i := range d.Findings {
		d.Findings[i].Path = hide(d.Findings[i].Path)
	}
}
