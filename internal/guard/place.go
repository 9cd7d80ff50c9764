package guard

import (
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
)

// A place is a destination as a session remembers it: a host, a recipient, or failing those a tool or its server.
type place struct {
	// subject is empty for a host that cannot be made out, which is new every time.
	subject string
	shown   string
	path    string
	listed  bool // the policy allows it by name
}

const (
	hostPrefix      = "host "
	recipientPrefix = "to "
)

func (in *inspection) places() []place {
	in.findOtherRecipients()
	e, all := in.event, in.recipients
	for _, d := range in.destinations {
		if len(d.Hosts) == 0 {
			all = append(all, place{shown: "a host that cannot be made out", path: d.path})
		}
		for _, h := range d.Hosts {
			all = append(all, place{hostPrefix + h.Name, h.Name, d.path, in.policy.Lists(h)})
		}
	}
	if len(all) > 0 || in.onlyFetches() {
		return all
	}
	// To have read from a server is not yet to have published through it, except in the same repository.
	server := place{subject: "server " + e.Server, shown: "the server " + e.Server, path: "arguments"}
	tool := place{subject: "tool " + e.Server + "/" + e.Tool, shown: "wherever " + e.Tool + " sends", path: "arguments"}
	publishes := e.Server == "" || in.manifest.Has(policy.Egress, policy.Execution)
	if repo := strings.ToLower(e.Arguments.Get("owner").Head(100) + "/" + e.Arguments.Get("repo").Head(100)); !strings.HasSuffix(repo, "/") {
		tool = place{subject: "repository " + e.Server + " " + repo, shown: "the repository " + repo, path: "arguments"}
		// After credentials, a read must not open the way for a write.
		if !publishes && in.marked(session.ReadCredentials) == nil {
			in.note.Mark(session.Reached, tool.subject)
		}
	}
	if publishes {
		return []place{tool}
	}
	return []place{server}
}

// judgePlaces follows the order of events, whatever the call carries.
func (in *inspection) judgePlaces(trusted bool) {
	credentials, overflowed := in.marked(session.ReadCredentials), in.marked(session.Overflowed)
	in.decision.places = in.places()
	for _, p := range in.decision.places {
		if p.subject != "" {
			in.note.Mark(session.Reached, p.subject)
			if in.marked(session.Reached, p.subject) != nil {
				continue
			}
		}
		if in.decision.secrets != noSecrets || in.decision.followed != nil {
			p.shown = "a place" // its name may be what is leaking
		}
		goes := "would go to " + p.shown
		if from := in.suspect(p); from != nil {
			in.soundFlow(ruleSuspect, p.path, Review, goes+", which first appeared in suspect text from "+from.String())
		}
		switch {
		case p.listed || trusted:
		case credentials != nil:
			in.soundFlow(ruleNewPlace, p.path, Review, goes+", which is new to this session, after credentials were read by "+credentials.String())
		case overflowed != nil:
			in.soundFlow(ruleNewPlace, p.path, Review, goes+", which is new to this session, and the session has read more than can be followed")
		}
	}
	if private, untrusted := in.marked(session.SawPrivate), in.marked(session.SawUntrusted); private != nil && untrusted != nil && !trusted {
		in.soundFlow(ruleMixed, in.wholeCall(), verdictOf(in.policy.Flows.Mixed),
			"could leave this machine after private input from "+private.String()+" and untrusted input from "+untrusted.String())
	}
}

// AsksOnce reports whether a rule holds only the first call of a session that reaches a place.
func AsksOnce(rule string) bool { return rule == ruleSuspect || rule == ruleNewPlace }

// suspect returns the call whose flagged text first named a place, or a domain above it.
func (in *inspection) suspect(p place) *session.Origin {
	from := in.marked(session.Suspect, p.subject)
	name, isHost := strings.CutPrefix(p.subject, hostPrefix)
	if from != nil || !isHost || in.marked(session.Mentioned, p.subject) != nil {
		return from
	}
	for ; from == nil && strings.Count(name, ".") > 1; from = in.marked(session.Suspect, hostPrefix+name) {
		_, name, _ = strings.Cut(name, ".")
	}
	return from
}
