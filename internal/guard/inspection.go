package guard

import (
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/strictjson"
)

// maxFindings bounds a decision's size. Those past it still count.
const maxFindings = 20

// An inspection runs the inspectors over one event, and weighs what they find by its context.
type inspection struct {
	*Guard
	policy   *policy.Policy
	own      []string
	event    Event
	manifest policy.Manifest
	decision *Decision

	// The work that all the event's values, and all its commands, may take between them.
	unwrapping unwrap.Allowance
	respelling unwrap.Respeller
	expanding  shell.Allowance

	// outward is whether the event can reach a network, and hosts where it is known to go.
	outward      bool
	toModel      bool
	destinations []destination
	hosts        []address.Host
	smuggling    []smugglingName

	commands []command
	// carried are the commands that a database, a wrapped program or another agent would run.
	carried        []command
	commandsUnread bool
	argumentBytes  int
	// judged holds the secrets that were found as written, which a command may repeat.
	judged map[string]bool

	flow
	pairName []byte
	// withheld is the rule by which a tool definition was found to be poisoned.
	withheld string
	sighting *sighting
	// asksCard is whether a request is for an agent card, and card is the one that a reply holds.
	asksCard bool
	card     *card
	// inline holds the files in a message to another agent, which have been decoded and are not opaque data.
	inline []strictjson.Value

	// Facts about the event, looked up when first needed.
	portArgument *strictjson.Value
	cutFrom      float64
	isShell      *bool
}

func (in *inspection) run() {
	e := in.event
	in.unwrapping = unwrap.NewAllowance(len(e.Content))
	if e.Kind == HTTPRequest || e.Kind == HTTPResponse {
		u := address.ParseTarget(e.URL)
		in.hosts, in.toModel = u.Hosts, in.policy.IsModel(u) || e.Preview && in.policy.ServesModel(u)
	}
	if !e.Kind.outbound() {
		in.unwrapping.Prose = true
		in.findCard()
		in.inbound(!in.toModel)
	} else {
		in.outward = e.Kind != ToolCall || e.Remote || in.manifest.Outward() || in.pathIsURL()
		in.findFiles()
		in.expanding.Recall = in.recallFile
		in.findCommands()
		in.outward = in.outward || in.policy.Flows.Outward.Touch(in.use(in.filesWritten()))
		if in.outward && !in.toModel {
			in.findDestinations()
		}
		// Secrets go first, so that a host which holds one is not what the refusal quotes.
		in.judgeA2A()
		in.judgeReach()
		in.outbound()
		in.judgeArgumentsAsTask()
		in.judgeCommands()
		in.judgeDestinations()
		in.judgeFlows()
	}
	in.judgeUnread()
	if in.decision.Verbatim = in.toModel; in.toModel {
		// The agent resends its whole history, so one refusal would end the conversation.
		in.decision.waive("not enforced for a model endpoint")
	}
}

// An alarm is a finding with what should come of it.
type alarm struct {
	inspect.Finding
	path    func() string
	verdict Verdict
	what    string // completes "PATH …"
	fix     string // if empty, the narrowest exemption
}

// sound applies an alarm, and reports false if the policy exempts it.
func (in *inspection) sound(a alarm) bool {
	d, e := in.decision, in.event
	exemption := ""
	if a.Rule != string(policy.RuleHostDenied) { // deny wins
		exemption = in.policy.Exempts(policy.Site{Rule: a.Rule, Server: e.Server, Tool: e.Tool, Path: a.path, Hosts: in.hosts})
	}
	decisive := exemption == "" && (a.verdict > d.Verdict || a.verdict == Review && !d.needsReviewFor(a.Rule))
	if decisive || len(d.Findings) < maxFindings {
		d.list(Finding{a.Class, a.Rule, a.path(), a.Score, a.verdict, exemption != ""})
	}
	switch {
	case decisive:
		if a.fix == "" && a.verdict > Warn {
			a.fix = in.exemptionFor(a)
		}
		d.raise(a.verdict, a.Rule, a.path()+" "+a.what, a.fix)
	case exemption != "" && d.Verdict == Allow:
		d.Rule, d.Reason = string(policy.RuleExemption), exemption
	}
	return exemption == ""
}

// exemptionFor writes the narrowest line of policy that would let an alarm pass.
func (in *inspection) exemptionFor(a alarm) string {
	hosts := in.hosts
	if in.secretInHost() {
		hosts = nil
	}
	x := narrowest(in.event, a.Rule, in.scrub(a.path()), hosts)
	return fmt.Sprintf("if this is intended, add to the policy: exemptions: [{%s}]", strings.Join(x, ", "))
}

// secretInHost reports whether naming a host might print a secret, in a case
// in which the scrubbing of a decision would no longer know it.
func (in *inspection) secretInHost() bool {
	return slices.ContainsFunc(in.destinations, func(d destination) bool { return len(in.secrets.Scan([]byte(d.Written), nil)) > 0 })
}

func fixed(path string) func() string { return func() string { return path } }

// keyOf returns the name that a value goes by. In {"name": N, "value": V}, that of V is N.
func (in *inspection) keyOf(leaf *strictjson.Leaf) []byte {
	key := leaf.Key()
	switch string(key) {
	case "name", "Name", "key", "Key":
		if len(leaf.Raw) < 128 {
			in.pairName = append(in.pairName[:0], leaf.Bytes()...)
		}
	case "value", "Value":
		if name := in.pairName; len(name) > 0 {
			in.pairName = name[:0]
			return name
		}
	}
	return key
}
