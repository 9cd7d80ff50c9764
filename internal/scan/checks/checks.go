// Package checks finds the flaws of an MCP server that are no path from an argument to a sink:
// what it tells the model, what it installs and runs, whom it lets in, and what it gives away.
//
// A check reports High only where it sees both the flaw and the absence of the usual fixes.
package checks

import (
	"path"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/words"
)

// A Project is all that was read of one server.
type Project struct {
	Code []*ir.File
	// Texts holds every text file that was read, code too, by its path with forward slashes.
	Texts map[string][]byte
	Tools []finding.Tool
}

// Run makes every check. Its findings are in order of place.
func Run(in Project) []finding.Finding {
	p := index(in)
	deps := p.dependencies()
	p.inParallel( // the slowest first
		func(p *project) { p.checkEntrance(deps) },
		(*project).checkDescriptions,
		(*project).checkTexts,
		(*project).checkSecrets,
		(*project).checkLeaks,
		(*project).checkFetchedCode,
		(*project).checkChanges,
		(*project).checkParameters,
		(*project).checkToolNames,
		(*project).checkClaims,
		(*project).checkPreviews,
		(*project).checkSchemas,
		(*project).checkServerNames,
		(*project).checkHooks,
		(*project).checkReferences,
		(*project).checkTLS,
		(*project).checkCleartext,
		(*project).checkBodies,
	)
	p.checkDependencies(deps) // last, since an advisory may need another rule's finding
	return p.sorted()
}

// inParallel runs checks side by side. They share the index, which none may change.
func (p *project) inParallel(checks ...func(*project)) {
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	copies := make([]project, len(checks))
	for i, check := range checks {
		copies[i] = *p
		copies[i].lines, copies[i].found = map[string][]int{}, nil
		running.Go(func() error {
			check(&copies[i])
			return nil
		})
	}
	_ = running.Wait() // no check fails
	for i := range copies {
		p.found = append(p.found, copies[i].found...)
	}
}

// checkEntrance makes the checks of whom a server lets in.
func (p *project) checkEntrance(deps []dependency) {
	door := p.entrance()
	p.checkConfiguration(door)
	p.checkListeners(door, deps)
	p.checkOrigins(door)
	p.checkFallbacks(door)
	p.checkSharing(door, deps)
	p.checkSessions(door)
}

// Tools makes the checks that need only the definitions of tools.
func Tools(tools []finding.Tool) []finding.Finding {
	p := index(Project{Tools: tools})
	p.checkDescriptions()
	p.checkParameters()
	p.checkToolNames()
	p.checkClaims()
	return p.sorted()
}

var (
	testFolders   = words.NewSet("test tests __tests__ __mocks__ testdata fixtures e2e spec")
	sampleFolders = words.NewSet("example examples sample samples demo demos docs doc benchmarks")
)

func isTest(file string) bool {
	base := path.Base(file)
	return testFolders.Any(strings.Split(path.Dir(file), "/")) || strings.HasPrefix(base, "test_") ||
		has(base, "_test.", ".test.", ".spec.", "conftest.py")
}

func isSample(file string) bool {
	return sampleFolders.Any(strings.Split(path.Dir(file), "/")) || has(path.Base(file), ".example", ".sample", ".template")
}
