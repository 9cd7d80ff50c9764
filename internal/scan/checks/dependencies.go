package checks

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"stockade.example/stockade/internal/scan/finding"
)

var (
	flawedDependency = rule{"dependency.vulnerable", "CWE-1395", "ASI04", "Require the fixed version or a later one."}
	looseDependency  = rule{"dependency.unpinned", "CWE-829", "ASI04", "Depend on a release from the registry, or on a commit by its hash."}
)

//go:embed advisories.txt
var advisoryText string

// An advisory is a line of advisories.txt.
type advisory struct {
	registry, name, fixed, id, cwe string
	reach                          []string
}

var advisories = sync.OnceValue(func() (all []advisory) {
	for line := range strings.Lines(advisoryText) {
		if f := strings.Fields(line); len(f) == 6 && f[0] != "#" {
			all = append(all, advisory{f[0], f[1], f[2], f[3], f[4], strings.Split(f[5], ",")})
		}
	}
	return all
})

func (p *project) checkDependencies(deps []dependency) {
	for _, d := range deps {
		p.checkPackageName("dependency", d.name, d.at)
		if has(d.spec, "git+", "github:", "://") && !pinned().MatchString(d.spec) {
			severity := finding.Medium
			if has(d.spec, "http://", "git://") {
				severity = finding.High
			}
			p.report(looseDependency, severity, d.at, "%s comes from an address whose contents can change", quote(d.name))
		}
		for _, a := range advisories() {
			if a.registry == d.registry && a.name == d.name && d.below(a.fixed) {
				p.report(flawedDependency, highIf(p.reaches(a)), d.at, "%s is held to %s, below %s, which fixes %s (%s)", d.name, quote(d.spec), a.fixed, a.id, a.cwe)
			}
		}
	}
}

// reaches reports whether the project uses a dependency in the way that its flaw needs.
func (p *project) reaches(a advisory) bool {
	if id, ok := strings.CutPrefix(a.reach[0], "rule:"); ok {
		return slices.ContainsFunc(p.found, func(f finding.Finding) bool { return f.Rule == id && serious(f.Severity) })
	}
	return a.reach[0] == "-" || slices.ContainsFunc(p.files, func(f *file) bool { return f.mentions(a.reach...) })
}
