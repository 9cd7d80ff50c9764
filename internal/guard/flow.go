package guard

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/safetext"
)

// The rules that follow data from one call to another.
const (
	ruleFlowSecret  = "flow.secret"
	ruleFlowPrivate = "flow.private"
	ruleNewPlace    = "flow.new-destination"
	ruleSuspect     = "flow.injected-destination"
	ruleMixed       = "flow.mixed-input"
	ruleRunsForeign = "flow.download-and-run"
	rulePlanted     = "flow.persistence"
	ruleStore       = "store.unavailable"
)

// flow is the part of an inspection that draws on the session.
type flow struct {
	memory   *session.Session // nil until it is needed, and if it cannot be had
	recalled bool
	// storeErr is why the memory is missing or may be behind. It refuses a call that depends on the memory.
	storeErr error
	depends  bool
	// note is what the session should learn, if the call passes.
	note session.Note
	// planted is what it should learn even if the call is refused.
	planted session.Note

	files      []namedFile
	recipients []place
	// excused are secrets in the call that are allowed to go where it goes.
	excused [][]byte
	// The calls that tainted the files which this one names.
	foreignFile, privateFile, plantedFile *session.Origin
	foreignFiles                          []string
	filesRecalled, scriptBytes            int
}

// recall returns the session's memory, as fresh as it can be had, or nil.
func (in *inspection) recall() *session.Session {
	if !in.recalled && in.event.Session != "" {
		in.recalled = true
		if in.memory, in.storeErr = in.sessions.Open(in.event.Session); in.storeErr == nil {
			in.storeErr = in.memory.Sync()
		}
	}
	return in.memory
}

func (in *inspection) marked(kind session.Kind, subjects ...string) *session.Origin {
	if m := in.recall(); m != nil {
		return m.Marked(kind, subjects...)
	}
	return nil
}

// origin describes this event to later ones.
func (in *inspection) origin(host string) session.Origin {
	e := in.event
	o := session.Origin{Server: e.Server, Tool: safetext.Clip(e.Tool, 128), Time: time.Now()}
	if o.Tool == "" {
		o.Tool = string(e.Kind)
	}
	if host != "" && in.memory != nil {
		o.Host = in.memory.Print(host)
	}
	return o
}

func (in *inspection) use(files []string) policy.Use {
	e := in.event
	return policy.Use{Call: policy.Call{Server: e.Server, Tool: e.Tool, Arguments: e.Arguments, Dirs: e.Dirs}, Files: files, Hosts: in.hosts}
}

func (in *inspection) excuse(secret []byte) {
	if len(in.excused) < maxCredentials {
		in.excused = append(in.excused, bytes.Clone(secret))
	}
}

func (in *inspection) soundFlow(rule, path string, verdict Verdict, what string) bool {
	return verdict > Allow && in.sound(alarm{Finding: inspect.Finding{Class: inspect.Flow, Rule: rule, Score: 1}, path: fixed(path), verdict: verdict, what: what})
}

// judgeFlows weighs a call against what went before it, and notes what it means for later ones.
func (in *inspection) judgeFlows() {
	e := in.event
	if in.toModel || e.Kind == ClientMessage && isHousekeeping(e.Tool) {
		return
	}
	// Reading a resource or a prompt, or answering a server, reaches no new place.
	travels := in.outward && (e.Kind == ToolCall || len(in.destinations) > 0)
	in.depends = travels || len(in.commands) > 0 || e.Kind == ClientMessage
	cause := in.causeOf()
	in.decision.Cause = cause
	trusted := in.outward && in.policy.Flows.Trusted.Cover(in.use(in.filesWritten()))

	carries := in.judgeFiles(trusted)
	if in.outward || len(in.filesWritten()) > 0 {
		carries = in.follow(cause, trusted) || carries
	}
	if carries {
		in.markFiles(session.HoldsPrivate, in.filesWritten()...)
	}
	if travels {
		in.judgePlaces(trusted)
	}
	if cause.taint&shell.Credentials != 0 {
		in.note.Mark(session.ReadCredentials)
	}
	if cause.taint&(shell.Credentials|shell.Private) != 0 {
		in.note.Mark(session.SawPrivate)
		in.depends = true
	}
}

// isHousekeeping reports whether a method carries nothing that a model wrote.
func isHousekeeping(method string) bool {
	return strings.HasSuffix(method, "/list") || strings.HasPrefix(method, "notifications/") ||
		slices.Contains([]string{"initialize", "server/discover", "ping", "logging/setLevel"}, method)
}

// follow looks for what earlier results carried, and reports whether the call holds any.
func (in *inspection) follow(cause *Cause, trusted bool) (carries bool) {
	e, memory := in.event, in.recall()
	if memory == nil || !memory.Follows() {
		return false
	}
	judge := func(leaks []session.Leak, path func() string, how string) {
		for _, leak := range leaks {
			carries, in.decision.secrets = true, max(in.decision.secrets, followedText)
			switch from := " from " + leak.Origin.String(); {
			case !in.outward, in.goesBack(leak.Origin, cause):
			case leak.Secret:
				in.soundFlow(ruleFlowSecret, path(), Deny, how+" a secret"+from+", and could leave this machine")
			case !trusted:
				in.soundFlow(ruleFlowPrivate, path(), Review, how+" private content"+from+", and could leave this machine")
			}
		}
	}
	var found session.Trace
	work := unwrap.NewAllowance(len(e.Content))
	// Values are also read end to end, for text that is split among them.
	var joined []byte
	for leaf := range e.Content.Leaves(e.Skip...) {
		text := leaf.Bytes()
		for _, secret := range in.excused {
			if bytes.Contains(text, secret) {
				text = bytes.ReplaceAll(text, secret, []byte(" "))
			}
		}
		judge(memory.Trace(text, &work, &found), in.pathOf(leaf), "holds")
		if !leaf.IsKey && len(text) < edgeBytes && len(joined) < joinedBytes {
			joined = append(append(joined, text...), ' ')
		}
	}
	whole := fixed(in.wholeCall())
	judge(memory.Trace(joined, &work, &found), whole, "hold, between them,")
	for _, c := range in.commands {
		for _, sent := range c.Sent {
			if !slices.ContainsFunc(in.excused, func(secret []byte) bool { return strings.Contains(sent, string(secret)) }) {
				judge(memory.Trace([]byte(sent), &work, &found), fixed(c.path), "sends")
			}
		}
	}
	if in.outward && !trusted && found.HasPieces() && in.decision.Verdict < Deny {
		// They are stored before they are judged, so that of two calls at once, one sees the other.
		if err := memory.Record(&session.Note{Sent: found}); err != nil {
			in.storeErr = err
		}
		in.decision.secrets = max(in.decision.secrets, followedText)
		judge(memory.Completed(&found), whole, "add to earlier calls' pieces of")
	}
	return carries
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

// wholeCall names all that an outbound event carries.
func (in *inspection) wholeCall() string {
	switch e := in.event; {
	case e.Kind == ToolCall || e.Arguments != nil:
		return "arguments"
	case e.Root != "":
		return e.Root
	}
	return "request"
}
