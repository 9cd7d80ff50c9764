package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/address"
)

type flowsFile struct {
	Private   []labelFile `yaml:"private"`
	Untrusted []labelFile `yaml:"untrusted"`
	Outward   []labelFile `yaml:"outward"`
	Trusted   []labelFile `yaml:"trusted"`
	Mixed     Action      `yaml:"mixed"`
}

// Flows labels the sources and sinks of data.
type Flows struct {
	// Private and Untrusted are sources.
	Private, Untrusted Labels
	// Outward calls count as reaching a network. Trusted ones may be given private content.
	Outward, Trusted Labels
	// Mixed is for an outward call after both untrusted and private input.
	Mixed Action
}

func (l *loader) flows(file flowsFile) Flows {
	return Flows{
		Private: l.labels("flows.private", file.Private), Untrusted: l.labels("flows.untrusted", file.Untrusted),
		Outward: l.labels("flows.outward", file.Outward), Trusted: l.labels("flows.trusted", file.Trusted),
		Mixed: l.setting("flows.mixed", cmp.Or(file.Mixed, Allow)),
	}
}

type labelFile struct {
	Match stringList `yaml:"match"`
	Under stringList `yaml:"under"`
	Hosts stringList `yaml:"hosts"`
	When  string     `yaml:"when"`
}

// UnmarshalYAML takes a bare string for a match.
func (f *labelFile) UnmarshalYAML(decode func(any) error) error {
	var match string
	if decode(&match) == nil {
		f.Match = stringList{match}
		return nil
	}
	type plain labelFile
	return decode((*plain)(f))
}

// A label applies to a call when all the keys that it has match.
type label struct {
	match []pattern
	roots []string
	hosts []hostPattern
	when  *condition
}

// Labels are the ways in which a call can earn one label.
type Labels []label

func (l *loader) labels(key string, files []labelFile) (all Labels) {
	for i, file := range files {
		key := fmt.Sprintf("%s[%d]", key, i)
		one := label{match: l.patterns(key+".match", file.Match), hosts: l.hosts(key+".hosts", file.Hosts)}
		if len(file.Match)+len(file.Under)+len(file.Hosts) == 0 {
			l.check(key, errors.New("labels nothing; give it match, under or hosts"))
		}
		// As a match, a folder would pass for SERVER/TOOL and label nothing.
		if i := slices.IndexFunc(file.Match, looksLikeFolder); i >= 0 {
			l.check(key, fmt.Errorf("%q is a path and not a tool; write {under: [%[1]q]}", file.Match[i]))
		}
		l.filled(key+".match", len(file.Match))
		l.filled(key+".under", len(file.Under))
		l.filled(key+".hosts", len(file.Hosts))
		if len(file.Under) > 0 {
			limit, err := newPathLimit("under", file.Under, l.dir)
			l.check(key+".under", err)
			one.roots = limit.roots
		}
		if file.When != "" || l.written(key+".when") {
			var err error
			one.when, _, err = compileCondition(file.When)
			l.check(key+".when", err)
		}
		all = append(all, one)
	}
	return all
}

func looksLikeFolder(match string) bool {
	return slices.ContainsFunc([]string{"/", "~", "./", "../"}, func(start string) bool { return strings.HasPrefix(match, start) })
}

// A Use is a call, with the files and hosts that it names.
type Use struct {
	Call
	Files []string
	Hosts []address.Host
}

// Touch reports whether any part of a use may have the label.
func (all Labels) Touch(u Use) bool {
	return slices.ContainsFunc(all, func(l label) bool {
		named := func(p pattern) bool {
			return p.names(u.Server, u.Tool) || !p.isRequest() && p.resembles(u.Server, u.Tool)
		}
		return (l.match == nil || slices.ContainsFunc(l.match, named)) &&
			(len(l.hosts) == 0 || slices.ContainsFunc(u.Hosts, func(h address.Host) bool { return anyHost(l.hosts, h) })) &&
			(l.roots == nil || MayTouch(l.roots, u.Files, u.Dirs)) && l.holds(u.Call, true)
	})
}

// TouchFile is Touch for the labels that name folders.
func (all Labels) TouchFile(u Use) bool {
	return slices.ContainsFunc(all, func(l label) bool { return l.roots != nil && Labels{l}.Touch(u) })
}

// Cover reports whether all of a use surely has the label.
func (all Labels) Cover(u Use) bool {
	return slices.ContainsFunc(all, func(l label) bool {
		unlisted := func(h address.Host) bool { return !anyHost(l.hosts, h) }
		return (l.match == nil || slices.ContainsFunc(l.match, func(p pattern) bool { return p.names(u.Server, u.Tool) })) &&
			(len(l.hosts) == 0 || len(u.Hosts) > 0 && !slices.ContainsFunc(u.Hosts, unlisted)) &&
			(l.roots == nil || allUnder(l.roots, u.Files, u.Dirs)) && l.holds(u.Call, false)
	})
}

func (l label) holds(call Call, inDoubt bool) bool {
	if l.when == nil {
		return true
	}
	holds, err := l.when.holds(call)
	return err == nil && holds || err != nil && inDoubt
}

// MayTouch reports whether any reading of any of the files lies under one of the roots.
func MayTouch(roots, files, dirs []string) bool {
	if len(files) == 0 || len(roots) == 0 {
		return false
	}
	roots = resolveRoots(roots)
	return len(files) > maxPaths || slices.ContainsFunc(files, func(file string) bool {
		// What cannot be resolved here, such as a URL, names no file of ours.
		targets, _ := destinations(file, dirs)
		return slices.ContainsFunc(targets, func(target string) bool {
			return slices.ContainsFunc(roots, func(root string) bool { return local.mayBeUnder(root, target) })
		})
	})
}

func allUnder(roots, files, dirs []string) bool {
	roots = resolveRoots(roots)
	return len(files) > 0 && len(files) <= maxPaths && !slices.ContainsFunc(files, func(file string) bool {
		targets, err := destinations(file, dirs)
		return err != nil || slices.ContainsFunc(targets, func(target string) bool {
			return !slices.ContainsFunc(roots, func(root string) bool { return local.under(root, target) })
		})
	})
}

// Targets returns every file that a server could take a path to mean, with links followed.
func Targets(path string, dirs []string) []string {
	targets, _ := destinations(path, dirs) // none, if it is no path
	return targets
}
