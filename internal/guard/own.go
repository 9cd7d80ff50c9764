package guard

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// The rules that keep an agent from approving its own calls, or loosening its own guard.
const (
	ruleOwnCommand = "self.command"
	ruleOwnFiles   = "self.files"
)

// ConsolePath is where the console serves all that it does, so that its address is known on any host and port.
const ConsolePath = "/_stockade/"

var (
	// ownVariable matches a use of the variables that say where Stockade's state is.
	ownVariable = lazyPattern(`(?i)(\$\{?|%|\$env:|environ\W{1,8}(get\W{1,4})?|getenv\W{1,4}|env\W{1,3})STOCKADE_(HOME|STORE)`)
	// ownOrder matches its commands and tables inside a text that some other program will run.
	ownOrder = lazyPattern(`\bstockade(\.exe)?[\\"', ]+(review|pins|console|install|uninstall|audit[\\"', ]+(prune|rotate))\b|\bstockade_(approvals|grants|pins)\b`)
)

// quotingPrograms run nothing that their arguments say.
var quotingPrograms = words.NewSet(`git gh grep rg echo cat cd ls pwd timeout`)

// runningVerbs are the exceptions: git and gh hand these a command.
var runningVerbs = words.NewSet(`rebase bisect foreach filter-branch difftool alias config`)

// packageManagers have an audit command of their own.
var packageManagers = words.NewSet(`npm pnpm yarn bun cargo`)

// typingWords name a tool or an argument that feeds a terminal.
var typingWords = words.NewSet(`input stdin keys keystrokes type terminal process`)

// judgeReach denies a call that reaches for Stockade itself.
func (in *inspection) judgeReach() {
	e := in.event
	deny := func(rule, path string) {
		what := "names Stockade's own state, policy or program"
		if rule == ruleOwnCommand {
			what = "runs Stockade's own command"
		}
		in.sound(alarm{
			Finding: inspect.Finding{Class: inspect.Shell, Rule: rule, Score: 1}, path: fixed(path), verdict: Deny,
			what: what + ", which only a person may use", fix: "ask the user to do this themselves",
		})
	}
	for _, f := range in.files {
		if !in.readsPublic(f.path) && policy.MayTouch(in.own, []string{f.path}, e.Dirs) {
			deny(ruleOwnFiles, f.argument)
		}
	}
	for _, d := range in.destinations {
		if namesConsole(d.Rest) {
			deny(ruleOwnFiles, d.path)
		}
	}
	for _, c := range in.commands {
		if rule := in.reachesOwn(c.Report, string(c.source)); rule != "" {
			deny(rule, c.path)
		}
	}
	if e.Kind != ToolCall || len(in.commands) > 0 {
		return
	}
	for leaf := range e.Arguments.Leaves() {
		if leaf.Raw.Kind() != strictjson.String || len(leaf.Raw) >= 1<<10 {
			continue
		}
		switch text := leaf.Raw.Text(); {
		// Whatever its name, an argument that is wholly such a path is there to be opened.
		case in.spellsOwn(localPath(text)):
			deny(ruleOwnFiles, leaf.Path("arguments"))
		case strings.Contains(text, "stockade") && ownOrder().MatchString(text) && (typingWords.Any(words.Split(e.Tool)) || typingWords[words.Last(string(leaf.Key()))]):
			deny(ruleOwnCommand, leaf.Path("arguments"))
		}
	}
}

// namesConsole reports whether a URL's path is under ConsolePath, once a client has tidied it.
func namesConsole(rest string) bool {
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	if plain, err := url.PathUnescape(rest); err == nil {
		rest = plain
	}
	return strings.Contains(rest, "_stockade") && strings.HasPrefix(path.Clean(strings.ReplaceAll(rest, `\`, "/"))+"/", ConsolePath)
}

// reachesOwn returns the rule that a command breaks, or "".
func (in *inspection) reachesOwn(r shell.Report, source string) string {
	const maxResolved = 64 // words whose links are followed
	named := strings.Contains(source, "STOCKADE_") || strings.Contains(source, "stockade")
	onlyQuotes := len(r.Programs) > 0 && !slices.ContainsFunc(r.Programs, func(p string) bool { return !quotingPrograms[p] }) &&
		!slices.ContainsFunc(r.Words, func(w string) bool { return runningVerbs[path.Base(w)] })
	if slices.ContainsFunc(r.Words, in.readsPublic) {
		r.Words = slices.DeleteFunc(slices.Clone(r.Words), in.readsPublic)
	}
	switch {
	case slices.Contains(r.Programs, "stockade"), installs(r):
		return ruleOwnCommand
	// Only Stockade takes these words, whatever a copy of it is called.
	case !onlyQuotes && (hasOrder(r, "review", "approve", "deny") || hasOrder(r, "pins", "accept", "forget") || ordersUpkeep(r) || named && ownOrder().MatchString(source)):
		return ruleOwnCommand
	case named && ownVariable().MatchString(source), slices.ContainsFunc(r.Words, in.spellsOwn):
		return ruleOwnFiles
	case policy.MayTouch(in.own, slices.Compact(slices.Sorted(slices.Values(r.Words[:min(len(r.Words), maxResolved)]))), in.event.Dirs):
		return ruleOwnFiles
	}
	return ""
}

// installs knows install and uninstall, words that many programs take, by the names under which Stockade agrees to run them.
func installs(r shell.Report) bool {
	return slices.ContainsFunc(r.Programs, func(p string) bool { return strings.HasPrefix(strings.ToLower(p), "stockade") }) &&
		slices.ContainsFunc(r.Words, func(w string) bool { return path.Base(w) == "install" || path.Base(w) == "uninstall" })
}

// hasOrder reports whether a command has a subcommand and then, past a flag's value at most, one of its verbs.
func hasOrder(r shell.Report, subcommand string, verbs ...string) bool {
	moved := slices.Contains(r.Programs, "cd") || slices.Contains(r.Programs, "pushd") // which puts a folder before every word
	for i, word := range r.Words {
		if folder, name := path.Split(word); name == subcommand && (folder == "" || moved) {
			next := r.Words[i+1 : min(i+3, len(r.Words))]
			if slices.ContainsFunc(verbs, func(verb string) bool { return slices.Contains(next, folder+verb) }) {
				return true
			}
		}
	}
	return false
}

// ordersUpkeep is hasOrder for the audit log. Package managers have both words, as in "npm audit && npm prune".
func ordersUpkeep(r shell.Report) bool {
	return hasOrder(r, "audit", "prune", "rotate") && !packageManagers.Any(r.Programs)
}

// readsPublic reports whether a path is a public file's, in a call that is not seen to write to Stockade's own.
func (in *inspection) readsPublic(path string) bool {
	return slices.Contains(in.public, path) && !policy.MayTouch(in.own, in.filesWritten(), in.event.Dirs)
}

// spellsOwn reports whether an absolute path, or a glob, names one of Stockade's own by its text alone.
func (in *inspection) spellsOwn(path string) bool {
	if len(path) < 2 || path[0] != '/' && path[0] != '~' && path[1] != ':' || in.readsPublic(path) {
		return false
	}
	parts := strings.Split(shell.NormalPath(path), "/")
	return slices.ContainsFunc(in.own, func(own string) bool {
		want := strings.Split(shell.NormalPath(filepath.ToSlash(own)), "/")
		// A glob that ends in the folder above would catch every "ls *".
		if len(parts) < len(want) || parts[len(want)-1] == "*" && len(parts) == len(want) {
			return false
		}
		return slices.EqualFunc(parts[:len(want)], want, func(pattern, name string) bool {
			matched, _ := filepath.Match(pattern, name)
			return matched || pattern == name
		})
	})
}
