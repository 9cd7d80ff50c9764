// Package learn writes a least-privilege policy from an audit log.
package learn

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/strictjson"
)

// A Log visits its decisions, oldest first. It is read several times, so that none need be kept.
type Log func(visit func(audit.Logged)) error

// ErrNoCalls means that a log has nothing to learn from.
var ErrNoCalls = errors.New("the audit log holds no calls to learn from")

// A Result is a policy, and an account of the calls behind it.
type Result struct {
	Policy []byte
	// Learned counts the calls that the policy allows, and LeftOut the rest.
	Learned, LeftOut int
}

// A tool is a server's tool, or its resources/read or prompts/get.
type tool struct {
	server, name string
	request      bool
}

// A use is what the calls of one tool have shown.
type use struct {
	// folders holds, for each argument that takes a path, where its paths lay.
	folders map[string]*folders
	// pathless means that a call had none of those arguments.
	pathless bool
	// unreadable are the arguments that named a host which could not be made out.
	unreadable set
}

type set map[string]bool

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }

type learner struct {
	flags
	disk disk
	// plain is the default policy, which says what a tool can do.
	plain *policy.Policy
	// vouched are the hosts that an unflagged call reached before any injection.
	vouched set
	// pathArguments are those of each tool that take a path.
	pathArguments map[tool]set

	uses  map[tool]*use
	hosts set

	learned     int
	first, last time.Time
	omissions   omissions
}

// From learns a policy that allows the unflagged calls in a log, and denies other tools, paths and hosts.
func From(log Log) (*Result, error) {
	plain, err := policy.Load(policy.DefaultPreset)
	if err != nil {
		return nil, err
	}
	l := learner{flags: newFlags(), disk: newDisk(), plain: plain, vouched: set{}, pathArguments: map[tool]set{}, uses: map[tool]*use{}, hosts: set{}}
	// A result, or a later definition, can flag a call that went before it.
	var end uint64
	if err := log(func(r audit.Logged) { end = max(end, r.ID); l.survey(r) }); err != nil {
		return nil, err
	}
	eachCall := func(visit func(audit.Logged)) error {
		return log(func(r audit.Logged) {
			if r.ID <= end && isCall(r) { // a guard may still be writing
				visit(r)
			}
		})
	}
	if err := errors.Join(eachCall(l.notice), eachCall(l.learn)); err != nil {
		return nil, err
	}
	rules := l.rules()
	p, err := policy.Parse("the learned policy", []byte(rules))
	if err != nil {
		return nil, fmt.Errorf("%w\nthis is a fault in Stockade; 'stockade policy init' writes a policy to fill in by hand", err)
	}
	if err := eachCall(func(r audit.Logged) { l.account(p, r) }); err != nil {
		return nil, err
	}
	if l.learned+l.omissions.calls == 0 {
		return nil, ErrNoCalls
	}
	return &Result{[]byte(l.heading() + rules + l.omissions.String()), l.learned, l.omissions.calls}, nil
}

func isCall(r audit.Logged) bool {
	return slices.Contains([]guard.Kind{guard.ToolCall, guard.ResourceRead, guard.PromptGet, guard.HTTPRequest}, guard.Kind(r.Kind))
}

func toolOf(r audit.Logged) tool {
	switch guard.Kind(r.Kind) {
	case guard.ResourceRead:
		return tool{r.Server, policy.ResourceRequest, true}
	case guard.PromptGet:
		return tool{r.Server, policy.PromptRequest, true}
	}
	return tool{server: r.Server, name: r.Tool}
}

func callOf(r audit.Logged) policy.Call {
	return policy.Call{Server: r.Server, Tool: r.Tool, Arguments: strictjson.Value(r.Arguments), Dirs: r.Dirs}
}

func (l *learner) manifest(r audit.Logged) policy.Manifest {
	return l.plain.Manifest(callOf(r), policy.ClaimsOf(r.Claims))
}

// notice finds what one call says of others: which hosts are in ordinary use, and which arguments take paths.
func (l *learner) notice(r audit.Logged) {
	if l.flagged(r) != "" {
		return
	}
	if !l.followsInjection(r) {
		for _, to := range r.Destinations {
			l.vouched[to.Host] = true
		}
	}
	if guard.Kind(r.Kind) == guard.ToolCall {
		for _, name := range l.pathsIn(r) {
			t := toolOf(r)
			if l.pathArguments[t] == nil {
				l.pathArguments[t] = set{}
			}
			l.pathArguments[t][name] = true
		}
	}
}

// read returns the files that a call names, by argument, or else why nothing may be learned from it.
func (l *learner) read(r audit.Logged) (files map[string][]string, why string) {
	if why := l.flagged(r); why != "" {
		return nil, why
	}
	for _, to := range r.Destinations {
		// A command's variable is everyday work. A URL that only the tool can read is a way round the list of hosts.
		if to.Host == "" && !l.manifest(r).Has(policy.Execution) {
			return nil, "has a host that cannot be read"
		}
		if l.followsInjection(r) && !l.vouched[to.Host] {
			return nil, fmt.Sprintf("goes somewhere new after the suspected injection in decision %d", l.injected[r.Session])
		}
	}
	if r.Hides(audit.PartHosts) || r.Hides(audit.PartTool) {
		return nil, "has a name or a host that the log withholds"
	}
	return l.filesOf(r)
}

func (l *learner) learn(r audit.Logged) {
	files, why := l.read(r)
	if why != "" {
		return
	}
	u := l.uses[toolOf(r)]
	if u == nil {
		u = &use{folders: map[string]*folders{}, unreadable: set{}}
	}
	if guard.Kind(r.Kind) != guard.HTTPRequest {
		l.uses[toolOf(r)] = u
	}
	for _, to := range r.Destinations {
		if to.Host == "" {
			u.unreadable[policy.ArgumentName(to.Path)] = true
		} else {
			l.hosts[to.Host] = true
		}
	}
	u.pathless = u.pathless || len(files) == 0
	for argument, targets := range files {
		if u.folders[argument] == nil {
			u.folders[argument] = &folders{wide: set{}, exact: set{}}
		}
		for _, target := range targets {
			u.folders[argument].add(l.disk, target, slices.Contains(r.Reads, "credentials"))
		}
	}
}

// account counts a call as learned only if the policy, as it was written and loaded, allows it.
func (l *learner) account(p *policy.Policy, r audit.Logged) {
	if l.first.IsZero() {
		l.first = r.Time
	}
	l.last = r.Time
	_, why := l.read(r)
	if why == "" {
		if ruling := rulingOn(p, r); ruling.Action != policy.Allow {
			why = fmt.Sprintf("cannot be allowed beside the other calls (%s)", ruling.Rule)
		}
	}
	if why == "" {
		l.learned++
	} else {
		l.omissions.add(r, why)
	}
}

func rulingOn(p *policy.Policy, r audit.Logged) policy.Ruling {
	switch guard.Kind(r.Kind) {
	case guard.ToolCall:
		return p.Tool(callOf(r))
	case guard.ResourceRead:
		return p.Resource(callOf(r))
	case guard.PromptGet:
		return p.Prompt(callOf(r))
	}
	return policy.Ruling{Action: policy.Allow}
}
