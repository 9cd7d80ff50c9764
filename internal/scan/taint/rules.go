package taint

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/words"
)

//go:embed rules
var ruleFiles embed.FS

// Lists in the rules are words with spaces between them. A name is a function's
// full name, "library.*.method" for any of a library's objects, or "*.method".
type languageRules struct {
	Aliases    map[string]string `yaml:"aliases"`
	Constants  map[string]string `yaml:"constants"`
	Requests   string            `yaml:"requests"`
	Properties map[string]string `yaml:"properties"`
	Types      map[string]string `yaml:"types"`
	Spelled    map[string]string `yaml:"spelled"`
	Roles      map[string]string `yaml:"roles"`
	Sinks      []*sink           `yaml:"sinks"`

	calls      map[string]*rule
	bySpelling map[string]action
	properties map[string]string
	types      map[string]string
	requests   words.Set
	clients    words.Set // the libraries whose objects have sinks for methods
	libraries  words.Set
}

// A rule says what a library's function does: it is a sink, or has an action.
type rule struct {
	sink *sink
	act  action
}

// An action interprets a call whose first argument is its receiver, if it has one.
// It returns nil if the call is not what its name suggests.
type action func(*interpreter, *call) *value

type sink struct {
	Kind  sinkKind `yaml:"kind"`
	Calls string   `yaml:"calls"`
	// At lists the positions and keywords that matter. "self" is the receiver, and "rest" all positions from the last one named.
	At     string         `yaml:"at"`
	Effect finding.Effect `yaml:"effect"`
	// Program is the one that a library runs, with the method as its first word.
	Program string `yaml:"program"`
	// Unless names an option that makes the call safe if its value has a tame word in its name.
	Unless string `yaml:"unless"`
	// Receivers are words of which the receiver's name must have one, if the call's own name says too little.
	Receivers string `yaml:"receivers"`
}

type sinkKind string

const (
	shellSink       sinkKind = "shell"
	programSink     sinkKind = "program"
	optionSink      sinkKind = "option"
	codeSink        sinkKind = "code"
	templateSink    sinkKind = "template"
	deserialiseSink sinkKind = "deserialise"
	readSink        sinkKind = "read"
	writeSink       sinkKind = "write"
	openSink        sinkKind = "open" // a read or a write, by its mode
	urlSink         sinkKind = "url"
	launchSink      sinkKind = "launch"
	filterSink      sinkKind = "filter"
	querySink       sinkKind = "query"
)

// A mitigation is a defence that works far from the sink, so that any sign of it counts.
type mitigation string

const (
	readOnlyDatabase mitigation = "read-only database"
	guardedDialer    mitigation = "guarded dialer"
)

type commonRules struct {
	Flaws map[sinkKind]flaw `yaml:"flaws"`
	// Programs are those with an option that runs a command or writes a file, each with its options that take no value.
	Programs     map[string]string `yaml:"programs"`
	Interpreters map[string]string `yaml:"interpreters"`
	// Promise matches a description that keeps a tool to some folder.
	Promise     string                `yaml:"promise"`
	Launchers   string                `yaml:"launchers"`
	Shells      string                `yaml:"shells"`
	Queries     map[string]string     `yaml:"queries"`
	Mitigations map[mitigation]string `yaml:"mitigations"`
	Words       map[string]string     `yaml:"words"`

	promise     *regexp.Regexp
	queries     map[string]*regexp.Regexp
	mitigations map[mitigation]*regexp.Regexp
	words       map[string]words.Set
}

type flaw struct {
	Rule     string           `yaml:"rule"`
	CWE      string           `yaml:"cwe"`
	OWASP    string           `yaml:"owasp"`
	Severity finding.Severity `yaml:"severity"`
	Harm     string           `yaml:"harm"`
	Fix      string           `yaml:"fix"`
}

// The rules are embedded, and a test loads them, so a fault in them is ours.
func mustDecode[T any](name string) *T {
	rules := new(T)
	data, err := ruleFiles.ReadFile("rules/" + name + ".yaml")
	if err == nil {
		err = yaml.UnmarshalWithOptions(data, rules, yaml.Strict())
	}
	if err != nil {
		panic(fmt.Sprintf("the scanner's rules for %s: %v", name, err))
	}
	return rules
}

var common = sync.OnceValue(func() *commonRules {
	r := mustDecode[commonRules]("common")
	r.queries, r.mitigations, r.words = map[string]*regexp.Regexp{}, map[mitigation]*regexp.Regexp{}, map[string]words.Set{}
	r.promise = regexp.MustCompile(r.Promise)
	for cwe, expression := range r.Queries {
		r.queries[cwe] = regexp.MustCompile(expression)
	}
	for m, expression := range r.Mitigations {
		r.mitigations[m] = regexp.MustCompile(expression)
	}
	for name, list := range r.Words {
		r.words[name] = words.NewSet(list)
	}
	return r
})

func (in *interpreter) rules() *languageRules {
	r := in.languages[in.file.Language]
	if r == nil {
		r = loadRules(in.file.Language)
		in.languages[in.file.Language] = r
	}
	return r
}

func loadRules(language ir.Language) *languageRules {
	r := mustDecode[languageRules](string(language))
	r.calls, r.bySpelling, r.libraries = map[string]*rule{}, map[string]action{}, words.Set{}
	r.clients = words.Set{}
	r.properties, r.types, r.requests = byMember(r.Properties), byMember(r.Types), words.NewSet(r.Requests)
	add := func(name string, rule *rule) {
		if r.calls[name] != nil {
			panic("the scanner has two rules for " + name)
		}
		if r.calls[name] = rule; strings.Contains(name, ".") {
			r.libraries[rootOf(name)] = true
		}
	}
	actions := actions()
	actionFor := func(role string) action {
		if actions[role] == nil {
			panic("the scanner has no role " + role)
		}
		return actions[role]
	}
	for role, names := range r.Roles {
		for name := range strings.FieldsSeq(names) {
			add(name, &rule{act: actionFor(role)})
		}
	}
	for name, role := range byMember(r.Spelled) {
		r.bySpelling[name] = actionFor(role)
	}
	for _, s := range r.Sinks {
		for name := range strings.FieldsSeq(s.Calls) {
			if add(name, &rule{sink: s}); strings.Contains(name, ".*.") {
				r.clients[rootOf(name)] = true
			}
		}
	}
	return r
}

func byMember(lists map[string]string) map[string]string {
	owners := map[string]string{}
	for owner, list := range lists {
		for member := range strings.FieldsSeq(list) {
			owners[member] = owner
		}
	}
	return owners
}

func rootOf(name string) string { return name[:strings.IndexAny(name+".", ".(")] }

func lastOf(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// find gives the narrowest rule for an external's name, or nil.
func (r *languageRules) find(name string) *rule {
	if found := r.calls[name]; found != nil {
		return found
	}
	root, last := rootOf(name), lastOf(name)
	if found := r.calls[root+".*."+last]; found != nil || !strings.Contains(name, ".") {
		return found
	}
	// A library's own function is not the string or list method of the same name.
	if r.libraries[root] && !strings.Contains(name, "(") && strings.Count(name, ".") == 1 {
		return nil
	}
	return r.calls["*."+last]
}

func (p *project) noteMitigation(n *ir.Node) {
	text := n.Text
	switch {
	case n.Op == ir.Pair && n.Kids[0] != nil && n.Kids[0].Op == ir.True:
		text += "=true"
	case n.Op != ir.Text && n.Op != ir.Import && n.Op != ir.Pair || len(text) > 200:
		return
	}
	if lower := strings.ToLower(text); strings.Contains(lower, "only") || strings.Contains(lower, "=ro") || n.Op != ir.Text {
		for m, expression := range common().mitigations {
			p.mitigations[m] = p.mitigations[m] || expression.MatchString(text)
		}
	}
}

func hasWord(list, text string) bool {
	return slices.ContainsFunc(words.Split(text), func(word string) bool { return common().words[list][word] })
}
