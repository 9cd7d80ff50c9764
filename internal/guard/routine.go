package guard

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/words"
)

var (
	packageTools = words.NewSet(`git npm pnpm yarn npx pip pip3 uv uvx poetry cargo go gem composer apt apt-get brew
		cd echo head tail grep tee sudo env make node python python3 pytest
		sh bash eval exec command timeout pwd set test [ true false exit dirname`)
	// What npx and its like start may publish, unless it is one of these.
	checkers = words.NewSet(`jest vitest mocha playwright cypress tsc eslint prettier biome ruff black mypy pytest lint-staged commitlint`)

	fetchingVerbs   = words.NewSet(`install i ci add get update upgrade pull fetch download sync`)
	publishingVerbs = words.NewSet(`push publish upload deploy apply login dlx send-email`)
	// A package or a path, but not example.com/module.
	plainOperand = lazyPattern(`^(\.?[\w@=<>~^-]*/[\w./@*-]*|[\w.@=<>~^\[\],-]*)$`)
)

// onlyFetches reports whether a call's commands name no host, and only get
// packages or commits from where the project always gets them, or check its code.
func (in *inspection) onlyFetches() bool {
	if len(in.commands) == 0 || in.manifest.Outward() || in.policy.Flows.Outward.Touch(in.use(in.filesWritten())) {
		return false
	}
	return !slices.ContainsFunc(in.commands, func(c command) bool { return !isRoutine(c.Report) })
}

func isRoutine(r shell.Report) bool {
	starts := slices.Contains(r.Programs, "npx") || slices.Contains(r.Programs, "uvx")
	return !r.Outward || (starts && checkers.Any(r.Sent) || !starts && fetchingVerbs.Any(r.Sent)) && !publishingVerbs.Any(r.Sent) &&
		!slices.ContainsFunc(r.Programs, func(p string) bool { return !packageTools[p] }) &&
		!slices.ContainsFunc(r.Sent, func(word string) bool { return !plainOperand().MatchString(word) }) &&
		!slices.ContainsFunc(r.Words, func(word string) bool { return strings.Contains(word, "://") })
}
