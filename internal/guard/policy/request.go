package policy

import (
	"slices"

	"stockade.example/stockade/internal/strictjson"
)

// Resource rules on reading a resource. Its arguments are {"uri": URI}.
func (p *Policy) Resource(call Call) Ruling {
	call.Tool = ResourceRequest
	if !NamesFile(call.Arguments.Get("uri").Text()) {
		return p.request(call, nil)
	}
	return p.request(call, func(pathLimit) []string { return []string{"uri"} })
}

// Prompt rules on getting a prompt. An argument counts as a path if a rule
// limits one of that name, or if it holds a file URI.
func (p *Policy) Prompt(call Call) Ruling {
	call.Tool = PromptRequest
	return p.request(call, func(limit pathLimit) []string {
		var names []string
		for name, value := range call.Arguments.Members() {
			if isFileURI(value.Text()) {
				names = append(names, name)
			}
		}
		return append(names, limit.argument)
	})
}

// request applies the rules that name a request outright. Its files are also
// held to the roots of the server's tools, or a server could hand over as a
// resource what it may not read through a tool. arguments says which of the
// request's arguments each such limit governs.
func (p *Policy) request(call Call, arguments func(pathLimit) []string) Ruling {
	var rules, reviewed []*rule
	for _, r := range p.rules {
		named := slices.ContainsFunc(r.match, func(m pattern) bool { return m.tool == call.Tool && glob(m.server, call.Server) })
		if named && (arguments != nil || len(r.paths) == 0) {
			rules = append(rules, r)
		}
	}
	fallback := Ruling{Action: Allow, Rule: RuleDefault, Reason: "no rule limits " + call.Tool}
	if slices.ContainsFunc(rules, func(r *rule) bool { return r.action == Allow && r.when != nil }) {
		fallback.Action = Deny // weigh explains the condition that was missed
	}
	ownRoots := slices.ContainsFunc(rules, func(r *rule) bool { return r.action != Deny && len(r.paths) > 0 })
	for _, r := range p.rules {
		onServer := slices.ContainsFunc(r.match, func(m pattern) bool { return !m.isRequest() && glob(m.server, call.Server) })
		switch {
		case arguments == nil || !onServer || len(r.paths) == 0 || ownRoots && r.action != Deny:
		case r.action == Review:
			reviewed = append(reviewed, r.borrowed(arguments))
		default:
			rules = append(rules, r.borrowed(arguments))
		}
	}
	// A folder that one tool may read freely needs no review because another may write to it.
	if ruling := weigh(rules, call, fallback); ruling.Rule == RuleAllow || reviewed == nil {
		return ruling
	}
	return weigh(append(rules, reviewed...), call, fallback)
}

// borrowed is a tool's path rule, turned on a request's arguments.
func (r *rule) borrowed(arguments func(pathLimit) []string) *rule {
	b := &rule{label: r.label, action: r.action}
	for _, limit := range r.paths {
		for _, name := range arguments(limit) {
			i := slices.IndexFunc(b.paths, func(l pathLimit) bool { return l.argument == name })
			if i < 0 {
				i = len(b.paths)
				b.paths, b.keys = append(b.paths, pathLimit{argument: name}), append(b.keys, name)
			}
			b.paths[i].roots = append(b.paths[i].roots, limit.roots...)
		}
	}
	return b
}

// ResourceArguments returns the arguments of a Call that reads uri.
func ResourceArguments(uri strictjson.Value) strictjson.Value {
	return strictjson.NewObject(strictjson.Member{Name: "uri", Value: uri})
}
