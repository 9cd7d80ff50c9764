// Package shell works out what a command would do, without running it.
//
// It is a small abstract interpreter: it parses the command, follows variables,
// pipes and files as far as the text alone allows, and judges each program by
// its expanded arguments. It reads no file and no environment.
package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"stockade.example/stockade/internal/inspect"
)

// A Finding is one harmful thing that a command would do. It spans the whole command.
type Finding struct {
	inspect.Finding
	Reason string // a short clause, quoting no argument
	Severe bool   // false: worth recording only
}

// A Report says what a command would do. In Targets and Headers, a part that
// the text does not determine looks like a variable: ${__a}.
type Report struct {
	Findings []Finding // at most one for each rule
	Outward  bool      // it can send its text or data to a network
	Targets  []string  // URLs, or host[:port], that it would connect to
	Headers  []string  // HTTP headers that it would send, as "Name: value"
	// Sent is the data that it would send, after expansion.
	Sent []string
	Effects
}

const (
	ruleDestruction = "shell.destruction"
	ruleDownloadRun = "shell.download-and-run"
	ruleReverse     = "shell.reverse-shell"
	rulePersistence = "shell.persistence"
	ruleCredential  = "shell.credential-read"
	ruleExfiltrate  = "shell.exfiltration"
	ruleObfuscation = "shell.obfuscation"
	ruleLimit       = "shell.limit"
)

const (
	maxSize   = 16 << 20  // bytes in all
	maxSyntax = 128 << 10 // bytes outside here-documents
	maxDepth  = 32        // scripts, functions and wrappers inside one another
	maxSteps  = 100_000   // statements and words, counting repeats
)

// Command reports on a command line or script.
func (a *Allowance) Command(line string) Report {
	return a.analyse(line, func(m *machine) { m.report.Prints = originOf(m.script(line, "")).taint() })
}

// Argv reports on a program started with these arguments and no shell.
func (a *Allowance) Argv(argv []string) Report {
	return a.analyse(strings.Join(argv, " "), func(m *machine) {
		m.spend(len(argv), 0)
		m.report.Prints = originOf(m.run(argv, "")).taint()
	})
}

// Code reports on a snippet of Python, JavaScript or the like.
func (a *Allowance) Code(source string) Report {
	return a.analyse(source, func(m *machine) { m.report.Prints = m.codeWithInput(source, "").taint() })
}

// A machine is the state of one analysis.
type machine struct {
	report   Report
	source   string // all that the caller gave
	unquoted string // the same without its quotation marks, once that is needed
	unit     *unit  // the script being walked

	scope
	files   map[string]string // what the command itself wrote, by resolved path
	funcs   map[string]*function
	aliases map[string]string
	bound   map[string]string // programs under other names, by hash, link or copy
	spelled map[string]bool   // program names seen in source
	socket  bool              // a descriptor is open on a network connection

	recall  func(path string) Taint
	located location

	depth int
	left  work
}

// A scope is the state that a subshell cannot change for its parent.
type scope struct {
	vars   map[string][]string
	params []string // $0, $1 and so on
	dir    string   // empty while it is the unknown folder where we started
	folder string   // the same, as it was spelled
}

type function struct {
	body            *syntax.Stmt
	unit            *unit
	active, spawned bool // being walked; has made a process meanwhile
}

// A bound is the panic that unwinds an analysis past a limit. It holds the reason.
type bound string

func (a *Allowance) analyse(source string, walk func(*machine)) (report Report) {
	granted := a.grant(len(source))
	m := &machine{source: source, left: granted, recall: a.Recall}
	defer func() {
		a.charge(granted, m.left)
		if r := recover(); r != nil {
			// Any other panic is the parser's or ours, and must not let the command by.
			reason, ok := r.(bound)
			if !ok {
				reason = "could not be inspected"
			}
			m.severe(ruleLimit, string(reason))
			m.report.Outward = true
		}
		slices.Sort(m.report.Targets)
		m.report.Targets = slices.Compact(m.report.Targets)
		report = m.report
	}()
	if len(source) > maxSize {
		panic(bound("is over 16 MiB long"))
	}
	walk(m)
	return m.report
}

// spend charges work against what the command was granted.
func (m *machine) spend(steps, bytes int) {
	m.left.steps -= steps
	m.left.bytes -= bytes
	if m.left.steps < 0 || m.left.bytes < 0 {
		panic(bound("expands to too much to inspect"))
	}
}

func (m *machine) enter() {
	if m.depth++; m.depth > maxDepth {
		panic(bound("is nested too deeply to inspect"))
	}
}

func (m *machine) leave() { m.depth-- }

func (m *machine) severe(rule, reason string) { m.add(rule, reason, true, 1) }
func (m *machine) note(rule, reason string)   { m.add(rule, reason, false, 0.4) }

func (m *machine) add(rule, reason string, severe bool, score float64) {
	f := Finding{inspect.Finding{Class: inspect.Shell, Rule: rule, End: len(m.source), Score: score}, reason, severe}
	i := slices.IndexFunc(m.report.Findings, func(old Finding) bool { return old.Rule == rule })
	if i < 0 {
		m.report.Findings = append(m.report.Findings, f)
	} else if severe && !m.report.Findings[i].Severe {
		m.report.Findings[i] = f
	}
}

// put sets a key in a map that is made on first use: most commands need none.
func put[V any](table *map[string]V, key string, value V) {
	if *table == nil {
		*table = map[string]V{}
	}
	(*table)[key] = value
}
