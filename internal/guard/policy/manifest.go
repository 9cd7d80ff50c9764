package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"stockade.example/stockade/internal/strictjson"
)

// DataClass is a kind of thing that a tool can touch.
type DataClass string

// The data classes.
const (
	NoData      DataClass = "none"
	Public      DataClass = "public"
	LocalPath   DataClass = "local_path"
	Network     DataClass = "network"
	Egress      DataClass = "egress"
	Execution   DataClass = "execution"
	Environment DataClass = "environment"
)

var dataClasses = []DataClass{NoData, Public, LocalPath, Network, Egress, Execution, Environment}

// Impact is the harm that something could do, from 0 to 4.
type Impact int

// The impacts, each named for a typical tool.
const (
	ImpactCalculator Impact = iota
	ImpactSearch
	ImpactRead
	ImpactNetwork
	ImpactShell
)

// A Manifest is what a tool can do.
type Manifest struct {
	ReadOnly       bool        `json:"read_only"`
	RequiresReview bool        `json:"requires_review"`
	DataClasses    []DataClass `json:"data_classes"`
	Impact         Impact      `json:"impact"`
	// Known is false if neither the policy nor the tool's name says what it does.
	Known bool `json:"known"`
}

// Has reports whether the tool touches any of the classes.
func (m Manifest) Has(classes ...DataClass) bool {
	return slices.ContainsFunc(m.DataClasses, func(c DataClass) bool { return slices.Contains(classes, c) })
}

// Outward reports whether the tool may reach a network, whatever its arguments.
func (m Manifest) Outward() bool { return !m.Known || m.Has(Network, Egress) }

func (m *Manifest) raise(impact Impact, classes ...DataClass) {
	m.Impact = max(m.Impact, impact)
	for _, c := range classes {
		if !m.Has(c) {
			m.DataClasses = append(slices.DeleteFunc(slices.Clone(m.DataClasses), func(c DataClass) bool { return c == NoData }), c)
		}
	}
}

// Claims are the parts of a tool's own definition that bear on its manifest.
// The server wrote them, so they may raise its risk and never lower it.
type Claims struct {
	parameters                     parameterKinds
	writes, destructive, openWorld bool
}

// ReadClaims reads a tool's input schema and annotations.
func ReadClaims(schema, annotations strictjson.Value) Claims {
	return Claims{
		parameters:  classifyParameters(schema.Get("properties")),
		writes:      string(annotations.Get("readOnlyHint")) == "false",
		destructive: string(annotations.Get("destructiveHint")) == "true",
		openWorld:   string(annotations.Get("openWorldHint")) == "true",
	}
}

var claimWords = [...]string{"command", "remote", "path", "writes", "destructive", "open_world"}

// Words lists the claims, as the audit log holds them.
func (c Claims) Words() (words []string) {
	for i, made := range [...]bool{c.parameters&takesCommand != 0, c.parameters&takesRemote != 0, c.parameters&takesPath != 0, c.writes, c.destructive, c.openWorld} {
		if made {
			words = append(words, claimWords[i])
		}
	}
	return words
}

// ClaimsOf is the reverse of Words.
func ClaimsOf(words []string) Claims {
	has := func(i int) bool { return slices.Contains(words, claimWords[i]) }
	c := Claims{writes: has(3), destructive: has(4), openWorld: has(5)}
	for i, kind := range []parameterKinds{takesCommand, takesRemote, takesPath} {
		if has(i) {
			c.parameters |= kind
		}
	}
	return c
}

// Manifest returns what the policy declares of a call's tool, infers the rest
// from its name and parameters, and lets claims raise the result.
func (p *Policy) Manifest(call Call, claims Claims) Manifest {
	m := infer(call.Server, call.Tool, claims.parameters|classifyParameters(call.Arguments))
	declared := p.declared(call.Server, call.Tool)
	if declared.DataClasses != nil {
		m.DataClasses, m.Known = declared.DataClasses, true
	}
	override(&m.ReadOnly, declared.ReadOnly)
	override(&m.Impact, declared.Impact)
	if claims.writes || claims.destructive {
		m.ReadOnly = false
	}
	if claims.destructive {
		m.raise(ImpactNetwork)
	}
	if claims.openWorld {
		m.raise(ImpactNetwork, Network)
	}
	m.RequiresReview = m.Has(Execution, Egress)
	override(&m.RequiresReview, declared.RequiresReview)
	return m
}

func override[T bool | Impact](field, declared *T) {
	if declared != nil {
		*field = *declared
	}
}

type manifestFile struct {
	ReadOnly       *bool       `yaml:"read_only"`
	RequiresReview *bool       `yaml:"requires_review"`
	DataClasses    []DataClass `yaml:"data_classes"`
	Impact         *Impact     `yaml:"impact"`
}

type declaration struct {
	match pattern
	manifestFile
}

// manifests returns the declarations with the most specific first.
func (l *loader) manifests(files map[string]manifestFile) []declaration {
	var all []declaration
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, key := files[name], "manifests.'"+name+"'"
		match, err := parsePattern(name)
		l.check(key, err)
		if i := file.Impact; i != nil && (*i < ImpactCalculator || *i > ImpactShell) {
			l.check(key, fmt.Errorf("impact must be from 0 to 4, not %d", *i))
		}
		for _, c := range file.DataClasses {
			if !slices.Contains(dataClasses, c) {
				l.check(key, fmt.Errorf("unknown data class %q; choose from %v", c, dataClasses))
			}
		}
		all = append(all, declaration{match, file})
	}
	vagueness := func(d declaration) int {
		if isGlob(d.match.tool) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b declaration) int {
		return cmp.Or(vagueness(a)-vagueness(b), len(b.match.text)-len(a.match.text))
	})
	return all
}

func (p *Policy) declared(server, tool string) manifestFile {
	for _, d := range p.manifests {
		if d.match.matches(server, tool) {
			return d.manifestFile
		}
	}
	return manifestFile{}
}
