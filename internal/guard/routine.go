package guard

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/words"
)

var (
	packageTools = words.NewSet(`git npm pnpm yarn npx pip pip3 uv uvx poetry cargo go gem composer apt apt-get brew
		cd echo head tail grep tee sudo env make node python python3 pytest`)
	// What npx and its like start may publish, unless it is one of these.
	checkers = words.NewSet(`jest vitest mocha playwright cypress tsc eslint prettier biome ruff black mypy pytest`)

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
	return !slices.ContainsFunc(in.commands, func(c command) bool {
		starts := slices.Contains(c.Programs, "npx") || slices.Contains(c.Programs, "uvx")
		return c.Outward && (starts && !checkers.Any(c.Sent) || !starts && !fetchingVerbs.Any(c.Sent) || publishingVerbs.Any(c.Sent) ||
			slices.ContainsFunc(c.Programs, func(p string) bool { return !packageTools[p] }) ||
			slices.ContainsFunc(c.Sent, func(word string) bool { return !plainOperand().MatchString(word) }) ||
			slices.ContainsFunc(c.Words, func(word string) bool { return strings.Contains(word, "://") }))
	})
}
