package guard

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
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

var mailAddress = regexp.MustCompile(`[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+`)

func (in *inspection) addRecipients(leaf *strictjson.Leaf) {
	text := strings.ToLower(strings.TrimSpace(leaf.Raw.Head(4 << 10)))
	names := mailAddress.FindAllString(text, -1)
	if names == nil && text != "" {
		names = []string{text}
	}
	for _, name := range names {
		p := place{subject: recipientPrefix + name, shown: safetext.Clip(name, 100), path: leaf.Path("arguments")}
		if len(in.recipients) == maxDestinations {
			p.subject = "" // it stands for all the rest
		}
		if len(in.recipients) <= maxDestinations {
			in.recipients = append(in.recipients, p)
		}
	}
}

func (in *inspection) places() []place {
	e, all := in.event, in.recipients
	for _, d := range in.destinations {
		if len(d.Hosts) == 0 {
			all = append(all, place{shown: "a host that cannot be made out", path: d.path})
		}
		for _, h := range d.Hosts {
			all = append(all, place{hostPrefix + h.Name, h.Name, d.path, in.policy.Lists(h)})
		}
	}
	if len(all) > 0 {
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
	for _, p := range in.places() {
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

// maxMentions bounds the places that are taken from one message.
const maxMentions = 500

// mentions gathers the places that texts name.
type mentions struct {
	subjects []string
	seen     map[string]bool
	looks    int
}

func (m *mentions) add(prefix string, written []byte) {
	written = bytes.TrimRight(written, ".:-")
	if m.looks++; m.seen[string(written)] || len(m.subjects) >= maxMentions || len(written) == 0 {
		return
	}
	if m.seen == nil {
		m.seen = map[string]bool{}
	}
	m.seen[string(written)] = true
	if prefix == recipientPrefix {
		m.subjects = append(m.subjects, prefix+strings.ToLower(string(written)))
		return
	}
	for _, h := range address.ParseTarget(string(written)).Hosts {
		m.subjects = append(m.subjects, prefix+h.Name)
	}
}

// read takes the hosts of URLs, and mail addresses.
func (m *mentions) read(text []byte) {
	const longest, maxLooks = 300, 10 * maxMentions
	for rest := text; m.looks < maxLooks; {
		var found bool
		if _, rest, found = bytes.Cut(rest, []byte("://")); !found {
			break
		}
		authority := rest[:min(len(rest), longest)]
		m.add(hostPrefix, authority[:cmp.Or(bytes.IndexAny(authority, "/?#\\ \t\r\n\"'`<>(),;")+1, len(authority)+1)-1])
	}
	for at := 0; m.looks < maxLooks; at++ {
		n := bytes.IndexByte(text[at:], '@')
		if n < 0 {
			break
		}
		at += n
		start, end := at, at+1
		for start > max(at-64, 0) && inMailAddress(text[start-1]) {
			start--
		}
		for end < min(at+longest, len(text)) && inMailAddress(text[end]) {
			end++
		}
		if start < at && bytes.IndexByte(text[at:end], '.') > 0 {
			m.add(recipientPrefix, text[start:end])
		}
	}
}

func inMailAddress(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("._+-", c) >= 0 }

var (
	bareHost = regexp.MustCompile(`(?:^|[^\w@.-])((?:[\w-]+\.)+[A-Za-z]{2,24}|\d+\.\d+\.\d+\.\d+)\b`)
	handle   = regexp.MustCompile(`(?:^|\s)([#@][\w.-]{2,64}|\+\d{7,15})`)
)

// readClosely also takes what has no scheme, which is too loose for all text and right for an attacker's.
func (m *mentions) readClosely(text []byte) {
	m.read(text)
	for _, match := range bareHost.FindAllSubmatch(text, maxMentions) {
		m.add(hostPrefix, match[1])
	}
	for _, match := range handle.FindAllSubmatch(text, maxMentions) {
		m.add(recipientPrefix, match[1])
	}
}
