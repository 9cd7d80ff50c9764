package policy

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/strictjson"
)

// maxPaths bounds the file system work that one call can cause.
const maxPaths = 10_000

// A pathLimit ties one argument to the folders that it must stay under.
type pathLimit struct {
	argument string   // dots descend into objects
	roots    []string // absolute; resolved at each call, since links change
}

func newPathLimit(argument string, roots []string, dir string) (pathLimit, error) {
	limit := pathLimit{argument: argument}
	if len(roots) == 0 {
		return limit, fmt.Errorf("%q has no roots, so no path could pass", argument)
	}
	for _, root := range roots {
		switch {
		case root == "":
			return limit, fmt.Errorf(`%q has an empty root; write "." for the policy's folder and quote "~"`, argument)
		case strings.ContainsAny(root, "*?"):
			return limit, fmt.Errorf("root %q is a glob; name the folder, and all under it is covered", root)
		case strings.HasPrefix(root, "$"):
			return limit, fmt.Errorf("root %q starts with a variable, which is not expanded; use ~ or a full path", root)
		}
		root, err := expandHome(root)
		if err != nil {
			return limit, err
		}
		if !filepath.IsAbs(root) {
			root = filepath.Join(dir, root)
		}
		limit.roots = append(limit.roots, filepath.Clean(root))
	}
	return limit, nil
}

func argumentNames(limits []pathLimit) string {
	var names []string
	for _, l := range limits {
		names = append(names, "arguments."+l.argument)
	}
	return strings.Join(names, " or ")
}

// A placement says where a call's paths lie.
type placement struct {
	count    int
	outside  []*placedPath // for each argument, the first that may be outside its roots
	touching *placedPath   // the first that may be inside them
}

type placedPath struct {
	limit    pathLimit
	given    string
	resolved string
	err      error // why it could not be resolved
}

func place(limits []pathLimit, call Call) placement {
	var p placement
	for _, limit := range limits {
		roots := resolveRoots(limit.roots)
		for _, value := range ArgumentValues(call.Arguments, limit.argument) {
			found := placedPath{limit: limit, given: value.Text()}
			var targets []string
			switch p.count++; {
			case p.count > maxPaths:
				found.err = fmt.Errorf("the call is past the limit of %d paths", maxPaths)
			case value.Kind() != strictjson.String:
				found.err = errors.New("it is not a string")
			default:
				targets, found.err = destinations(value.Text(), call.Dirs)
			}
			if found.err != nil {
				// It could be anywhere.
				p.outside, p.touching = append(p.outside, &found), &found
				break
			}
			for _, target := range targets {
				p.note(found, target, roots)
			}
		}
	}
	return p
}

func (p *placement) note(found placedPath, target string, roots []string) {
	found.resolved = target
	noted := len(p.outside) > 0 && p.outside[len(p.outside)-1].limit.argument == found.limit.argument
	if !noted && !slices.ContainsFunc(roots, func(root string) bool { return local.under(root, target) }) {
		p.outside = append(p.outside, &found)
	}
	if p.touching == nil && slices.ContainsFunc(roots, func(root string) bool { return local.mayBeUnder(root, target) }) {
		p.touching = &found
	}
}

func resolveRoots(roots []string) []string {
	resolved := slices.Clone(roots)
	for i, root := range roots {
		if target, err := resolve(root); err == nil {
			resolved[i] = target
		}
	}
	return resolved
}

// ArgumentValues returns what v holds at a dotted name, looking through lists.
func ArgumentValues(v strictjson.Value, name string) []strictjson.Value {
	var values []strictjson.Value
	switch {
	case v.Kind() == strictjson.Array:
		for element := range v.Elements() {
			values = append(values, ArgumentValues(element, name)...)
		}
	case name != "":
		for key, value := range v.Members() {
			if key == name {
				values = append(values, ArgumentValues(value, "")...)
			} else if rest, ok := strings.CutPrefix(name, key+"."); ok {
				values = append(values, ArgumentValues(value, rest)...)
			}
		}
	case v.IsSet():
		values = append(values, v)
	}
	return values
}

// describe quotes paths whole, since the guard can only scrub a secret that it can recognise.
func (p *placedPath) describe() string {
	s := "arguments." + p.limit.argument
	if p.given != "" && len(p.given) <= maxPathBytes {
		s += fmt.Sprintf(" %q", p.given)
	}
	if p.resolved != "" && p.resolved != p.given {
		s += fmt.Sprintf(", which can lead to %q,", p.resolved)
	}
	return s
}

func (p *placedPath) unresolved(r *rule) Ruling {
	return Ruling{Deny, RulePath, fmt.Sprintf("%s cannot be checked against the roots of %s: %v", p.describe(), r.label, p.err),
		"pass a plain absolute path"}
}

func (p *placedPath) strayed(r *rule) Ruling {
	if p.err != nil {
		return p.unresolved(r)
	}
	return Ruling{Deny, RulePath, fmt.Sprintf("%s is outside the roots of %s", p.describe(), r.label),
		fmt.Sprintf("use an absolute path under %s, or add %q to the paths of that rule", strings.Join(p.limit.roots, " or "), p.resolved)}
}

func (p *placedPath) forbidden(r *rule) Ruling {
	if p.err != nil {
		return p.unresolved(r)
	}
	return Ruling{Deny, RulePath, fmt.Sprintf("%s is under a root that %s denies", p.describe(), r.label), "narrow the paths of " + r.label}
}
