package guard

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/inspect/smuggle"
	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// maxDestinations bounds the addresses in one event. Past it, the event is refused.
const maxDestinations = 1000

const ruleAddressLimit = "address.limit"

// A destination is somewhere that an event would connect to.
type destination struct {
	address.URL
	path   string
	source strictjson.Value // the value that names it
}

// An argument's name says whether an address in it is somewhere to go, or only a mention.
var (
	urlKeys   = words.NewSet(`url urls uri uris endpoint host hosts hostname ip webhook proxy`)
	vagueKeys = words.NewSet(`address addr server target domain destination`)
	proseKeys = words.NewSet(`body text content contents message title description comment note notes subject summary
		query q prompt value values string str pattern html markdown referer referrer origin`)
	pathKeys      = words.NewSet(`path file filename filepath source destination`)
	recipientKeys = words.NewSet(`to cc bcc recipient recipients channel email`)
	fetchWords    = words.NewSet(`fetch browse navigate crawl scrape download`)
)

// otherScheme matches an address that opens no connection, such as memo://today.
var otherScheme = lazyPattern(`^(?:[A-Za-z][A-Za-z0-9+-]*:[/\\]|data:|about:)`)

// pathIsURL reports whether a file tool was given a URL, which some of them fetch.
func (in *inspection) pathIsURL() bool {
	for name, value := range in.event.Arguments.Members() {
		if value.Kind() == strictjson.String && pathKeys[words.Last(name)] {
			if _, ok := address.ParseURL(value.Head(64)); ok {
				return true
			}
		}
	}
	return false
}

func (in *inspection) findDestinations() {
	switch e := in.event; e.Kind {
	case HTTPRequest:
		in.hosts = nil
		u := address.ParseTarget(e.URL)
		if e.Part {
			u = address.URL{Hosts: u.Hosts} // the rest went with the handshake
		}
		in.addDestination(u, "url", e.Content.Get("url"))
	case ResourceRead:
		if u, ok := address.ParseURL(e.URL); ok {
			in.addDestination(u, "uri", e.Content)
		}
	case ToolCall:
		for _, c := range in.commands {
			for _, target := range c.Targets {
				in.addDestination(address.ParseTarget(target), c.path, c.source)
			}
		}
		in.findInArguments()
	}
}

func (in *inspection) findInArguments() {
	var lastKey []byte
	role, name := "", words.Split(in.event.Tool)
	fetches, renders, resolves := fetchWords.Any(name), renderWords.Any(name), resolverWords.Any(name)
	var mentions []destination
	work := unwrap.NewAllowance(len(in.event.Arguments))
	for leaf := range in.event.Arguments.Leaves() {
		if leaf.IsKey || leaf.Raw.Kind() != strictjson.String || len(in.destinations) > maxDestinations {
			continue
		}
		if key := leaf.Key(); !bytes.Equal(key, lastKey) {
			lastKey = append(lastKey[:0], key...)
			role = words.Last(string(key))
		}
		if recipientKeys[role] {
			in.addHost(unknownHost)
			in.addRecipients(leaf)
		}
		if renders {
			in.judgeFrames(leaf, &work)
		}
		if resolves || !proseKeys[role] && !contentKeys[role] && !urlKeys[role] && (!fileKeys[role] || vagueKeys[role]) {
			in.findNames(leaf, resolves)
		}
		if proseKeys[role] && !fetches {
			continue
		}
		text := leaf.Bytes()
		if u, ok := in.readDestination(role, text); ok {
			in.addDestination(u, leaf.Path("arguments"), leaf.Raw)
			if !urlKeys[role] {
				in.addHost(unknownHost) // it may be only a link in what is sent
			}
		} else if path, ok := fetchedFile(role, text); ok {
			in.addCommand(func(a *shell.Allowance) shell.Report { return a.Argv([]string{"cat", path}) }, leaf.Path("arguments"), leaf.Raw)
		} else if fetches && bytes.Contains(text, []byte("://")) {
			for word := range bytes.FieldsSeq(text) {
				if u, ok := address.ParseURL(string(bytes.Trim(word, `"'()<>,.`))); ok && len(mentions) <= maxDestinations {
					mentions = append(mentions, destination{u, leaf.Path("arguments"), leaf.Raw})
				}
			}
		}
	}
	// A fetch tool with no argument for its address takes it from prose.
	if len(in.destinations) == 0 {
		for _, d := range mentions {
			in.addDestination(d.URL, d.path, d.source)
		}
	}
}

// fetchedFile returns the local file that a URL argument names, whose reading is judged as a command's would be.
func fetchedFile(role string, text []byte) (string, bool) {
	if !urlKeys[role] {
		return "", false
	}
	path, err := policy.FileURIPath(string(text))
	return path, err == nil
}

func (in *inspection) readDestination(role string, text []byte) (address.URL, bool) {
	named := urlKeys[role]
	if !named && !vagueKeys[role] && bytes.IndexByte(text[:min(len(text), 32)], ':') < 0 || proseKeys[role] {
		return address.URL{}, false
	}
	s := strings.TrimSpace(string(text))
	if u, ok := address.ParseURL(s); ok {
		return u, true
	}
	isPath := strings.HasPrefix(s, "/") && !strings.HasPrefix(s, "//") || strings.HasPrefix(s, ".")
	if s == "" || isPath || otherScheme().MatchString(s) || !named && !vagueKeys[role] {
		return address.URL{}, false
	}
	u := address.ParseTarget(s)
	if port, err := strconv.ParseUint(strings.Trim(string(in.port()), `"`), 10, 16); err == nil && len(u.Hosts) == 1 && u.Hosts[0].Port == 0 {
		u.Hosts[0].Port = uint16(port)
	}
	// An "address" may be a street's, and a "target" a number or a file.
	plainlyInternal := len(u.Hosts) == 1 && (u.Hosts[0].Name == "localhost" || u.Hosts[0].IP.IsValid() && strings.Contains(s, u.Hosts[0].Name))
	return u, named || plainlyInternal
}

// port returns the call's "port" argument, which goes with a bare host.
func (in *inspection) port() strictjson.Value {
	if in.portArgument == nil {
		in.portArgument = new(in.event.Arguments.Get("port"))
	}
	return *in.portArgument
}

func (in *inspection) addDestination(u address.URL, path string, source strictjson.Value) {
	if len(in.destinations) > maxDestinations {
		return
	}
	in.destinations = append(in.destinations, destination{u, path, source})
	if len(u.Hosts) == 0 {
		in.addHost(unknownHost)
	}
	for _, h := range u.Hosts {
		in.addHost(h)
	}
}

// unknownHost is somewhere that we cannot name. It is nobody's issuer, and matches no exemption.
var unknownHost = address.Host{}

func (in *inspection) addHost(h address.Host) {
	if !slices.Contains(in.hosts, h) {
		in.hosts = append(in.hosts, h)
	}
}

func (in *inspection) judgeDestinations() {
	if len(in.destinations) > maxDestinations {
		in.soundRuling("arguments", policy.Ruling{Action: policy.Deny, Rule: ruleAddressLimit,
			Reason: fmt.Sprintf("they are past the limit of %d addresses", maxDestinations), Fix: "split the call"})
	}
	for _, name := range in.smuggling {
		in.soundSmuggled(name.Finding, fixed(name.path))
	}
	for _, d := range in.destinations {
		if len(d.Hosts) == 0 {
			ruling := in.policy.UnreadableHost()
			if in.event.Kind == HTTPRequest {
				ruling = policy.Ruling{Action: policy.Deny, Rule: policy.RuleHostUnreadable, Reason: "it has no valid host", Fix: "give a full URL"}
			}
			in.soundHost(d.path, unknownHost, ruling)
		}
		for _, h := range d.Hosts {
			// A person who approved a connection is not asked again for each message on it.
			if ruling := in.policy.Host(h); ruling.Action != policy.Review || !in.event.Part || d.source != nil {
				in.soundHost(d.path, h, ruling)
			}
		}
		in.judgeNested(d)
		for _, f := range smuggle.URL(d.Written, d.Rest) {
			// A credential that was let through is opaque too.
			if f.Sure || in.decision.secrets == noSecrets {
				in.soundSmuggled(f, fixed(d.path))
			}
		}
	}
}

// A reach is a host on which the policy has ruled.
type reach struct {
	path string
	host address.Host
	rule policy.RuleID // empty if the host is allowed
}

func (in *inspection) soundHost(path string, h address.Host, r policy.Ruling) {
	to := reach{path: path, host: h}
	if r.Action != policy.Allow {
		to.rule = r.Rule
	}
	if d := in.decision; len(d.reached) <= recordedHosts && !slices.Contains(d.reached, to) {
		d.reached = append(d.reached, to)
	}
	in.soundRuling(path, r)
}

func (in *inspection) soundRuling(path string, r policy.Ruling) {
	if r.Action != policy.Allow {
		finding := inspect.Finding{Class: inspect.Address, Rule: string(r.Rule), Score: 1}
		in.sound(alarm{Finding: finding, path: fixed(path), verdict: verdictOf(r.Action), what: "cannot be reached: " + r.Reason, fix: r.Fix})
	}
}

// holdsSecret reports whether the URL has a secret that was already judged whole.
func (d destination) holdsSecret(in *inspection) bool {
	return in.decision.secrets != noSecrets &&
		slices.ContainsFunc(in.scan([]byte(d.Rest), nil, nil), func(m secret.Match) bool { return m.Kind != secret.Unread })
}
