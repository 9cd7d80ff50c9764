package learn

import (
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// vagueNames are arguments that the guard reads as files to be safe, though they as often hold a branch or a format.
var vagueNames = words.NewSet(`target from output uri`)

// pathsIn returns the arguments of a tool call that surely take a path. A relative
// one given to a tool that reaches a network, such as a repository's file, is not ours.
func (l *learner) pathsIn(r audit.Logged) (names []string) {
	call, m := callOf(r), l.manifest(r)
	local := m.Has(policy.LocalPath) && !m.Outward() && !r.Remote
	for _, name := range r.Files {
		if local && !vagueNames[words.Last(name)] || slices.ContainsFunc(policy.ArgumentValues(call.Arguments, name), isFullPath) {
			names = append(names, name)
		}
	}
	return names
}

func isFullPath(v strictjson.Value) bool {
	text := v.Text()
	return filepath.IsAbs(text) || strings.HasPrefix(text, "~/") || isFileURI(v)
}

func isFileURI(v strictjson.Value) bool {
	_, err := policy.FileURIPath(v.Text())
	return err == nil
}

// limited returns the arguments of a call that the policy is to hold to roots.
func (l *learner) limited(r audit.Logged) set {
	arguments := strictjson.Value(r.Arguments)
	switch guard.Kind(r.Kind) {
	case guard.ToolCall:
		return l.pathArguments[toolOf(r)]
	case guard.ResourceRead:
		return set{"uri": policy.NamesFile(arguments.Get("uri").Text())}
	case guard.PromptGet:
		// With no roots of its own, a prompt is held to those of its server's tools.
		names := set{}
		for name, value := range arguments.Members() {
			names[name] = isFileURI(value)
			for t, limited := range l.pathArguments {
				names[name] = names[name] || t.server == r.Server && limited[name]
			}
		}
		return names
	}
	return nil
}

// filesOf returns every file that a call's paths may mean, by argument, or else why no root can cover them.
func (l *learner) filesOf(r audit.Logged) (files map[string][]string, why string) {
	files = map[string][]string{}
	limited := l.limited(r)
	for _, name := range limited.sorted() {
		if !limited[name] {
			continue
		}
		if r.Hides(audit.PartArguments + "." + name) {
			return nil, "has a path that the log redacts or cuts short"
		}
		for _, value := range policy.ArgumentValues(strictjson.Value(r.Arguments), name) {
			targets := policy.Targets(value.Text(), r.Dirs)
			switch {
			case value.Kind() != strictjson.String || targets == nil:
				return nil, "has a path that cannot be checked against roots"
			case !isFullPath(value) && r.Hides(audit.PartDirs):
				return nil, "has a relative path, and the log does not say from where"
			case slices.ContainsFunc(targets, l.disk.holdsHome):
				return nil, "names a whole home folder or one above it, which is never made a root"
			case slices.ContainsFunc(targets, l.disk.isSharedFolder):
				return nil, "names a whole system folder, or a dot folder in a home, which is never made a root"
			case slices.ContainsFunc(targets, func(target string) bool { return !l.disk.canRoot(target) }):
				return nil, "has * or ? in a path, where no root can"
			}
			files[name] = append(files[name], targets...)
		}
	}
	return files, ""
}
