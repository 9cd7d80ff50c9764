package policy

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

type ruleFile struct {
	Match  stringList            `yaml:"match"`
	Action Action                `yaml:"action"`
	When   string                `yaml:"when"`
	Paths  map[string]stringList `yaml:"paths"`
}

type rule struct {
	label  string // "tools[2] (policy.yaml:14)"
	match  []pattern
	action Action
	when   *condition
	paths  []pathLimit
	// keys are the argument names that when and paths read.
	keys []string
}

func (l *loader) rule(key string, file ruleFile) *rule {
	r := &rule{label: l.label(key), action: file.Action}
	if len(file.Match) == 0 {
		l.check(key, errors.New("has no match, so it applies to nothing"))
	}
	r.match = l.patterns(key+".match", file.Match)
	if file.Action == "" {
		l.check(key, errors.New("has no action: add allow, review or deny"))
	} else {
		l.check(key+".action", file.Action.validate())
	}

	// A blank condition or list of paths must not quietly widen the rule.
	if file.When != "" || l.written(key+".when") {
		var err error
		r.when, r.keys, err = compileCondition(file.When)
		l.check(key+".when", err)
	}
	if len(file.Paths) == 0 && l.written(key+".paths") {
		l.check(key+".paths", errors.New("names no argument; write it as in {path: [src]}"))
	}
	for _, argument := range slices.Sorted(maps.Keys(file.Paths)) {
		limit, err := newPathLimit(argument, file.Paths[argument], l.dir)
		l.check(key+".paths", err)
		r.paths = append(r.paths, limit)
		r.keys = append(append(r.keys, argument), strings.Split(argument, ".")...)
	}
	return r
}

func (r *rule) names(server, tool string) bool {
	return slices.ContainsFunc(r.match, func(p pattern) bool {
		return p.matches(server, tool) || r.action != Allow && !p.isRequest() && p.resembles(server, tool)
	})
}

func (r *rule) unconditional() bool { return r.when == nil && len(r.paths) == 0 }
