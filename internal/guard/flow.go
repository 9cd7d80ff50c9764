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
	copiedCredentials                     bool
	// carries is whether the call holds anything that the session is following.
	carries bool
	// written are the texts that a file tool writes, once they have been looked for.
	written [][]byte

	filesRecalled, scriptBytes, contentBytes int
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

func (in *inspection) soundFlow(rule, path string, verdict Verdict, what string) {
	if verdict > Allow {
		in.sound(alarm{Finding: inspect.Finding{Class: inspect.Flow, Rule: rule, Score: 1}, path: fixed(path), verdict: verdict, what: what})
	}
}

// judgeFlows weighs a call against what went before it, and notes what it means for later ones.
func (in *inspection) judgeFlows() {
	e := in.event
	housekeeping := e.Kind == ClientMessage && isHousekeeping(e.Tool)
	if in.toModel || housekeeping && !e.Proxied {
		return
	}
	// Reading a resource or a prompt, or answering a server, reaches no new place.
	travels := in.outward && !housekeeping && (e.Kind == ToolCall || len(in.destinations) > 0)
	in.depends = travels || len(in.commands) > 0 || e.Kind == ClientMessage
	cause := in.causeOf()
	in.decision.Cause = cause
	written := in.filesWritten()
	trusted := in.outward && in.policy.Flows.Trusted.Cover(in.use(written))

	// Any other call is followed only to keep what it holds out of the log.
	if moves := in.outward || len(written) > 0; moves || in.log != nil {
		in.follow(cause, trusted, moves)
	}
	in.judgeNamedFiles(trusted)
	in.judgeCommandFiles(trusted)
	if in.carries || cause.labelled {
		in.markFiles(session.HoldsPrivate, written...)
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
