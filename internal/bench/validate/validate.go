// Package validate checks cases, scenarios, results, summaries and profiles
// against the rules of their own versions, and reports every fault that it finds.
package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/bench/corpus"
)

// maxFaults bounds the memory that a file of nothing but faults can take.
const maxFaults = 10_000

// A Fault is one broken rule.
type Fault struct {
	File    string
	Line    int    // zero if there is none
	Field   string // empty for the file as a whole
	Problem string
}

func (f Fault) String() string {
	place := f.File
	if f.Line > 0 {
		place += fmt.Sprint(":", f.Line)
	}
	if f.Field != "" {
		place += ": " + f.Field
	}
	return place + ": " + f.Problem
}

// faultOf takes apart an error that starts with a file's name, and perhaps a line and a column.
func faultOf(file string, err error) Fault {
	f := Fault{File: file, Problem: strings.TrimPrefix(err.Error(), file+":")}
	if place, problem, ok := strings.Cut(f.Problem, ": "); ok {
		line, _, _ := strings.Cut(place, ":")
		if n, err := strconv.Atoi(line); err == nil {
			f.Line, f.Problem = n, problem
		}
	}
	f.Problem = strings.TrimSpace(f.Problem)
	return f
}

// Kind is a kind of thing that can be checked.
type Kind string

// The kinds. A file of results or of scenarios holds many.
const (
	Case           Kind = "case"
	Scenario       Kind = "scenario"
	ResultLine     Kind = "result line"
	Summary        Kind = "summary"
	ToolProfile    Kind = "tool profile"
	ReceiptProfile Kind = "receipt profile"
)

// Verdicts counts cases by what they expect. A scenario is one to block and one to allow.
type Verdicts struct{ Block, Allow, Warn int }

// A Report is what was checked, and what is wrong with it.
type Report struct {
	Faults     []Fault // in order of file and line
	Unlisted   int     // faults past the limit of the list
	Checked    map[Kind]int
	Categories map[string]Verdicts
	PassedOver int // files of no known kind

	origins map[string]string // case id: where it was first used
	cases   []caseFile
}

type caseFile struct{ id, name string }

func newReport() *Report {
	return &Report{Checked: map[Kind]int{}, Categories: map[string]Verdicts{}, origins: map[string]string{}}
}

// OneCase checks the text of a case file on its own.
func OneCase(name string, data []byte) []Fault {
	r := newReport()
	root, fault := parseJSON(&source{name: name, report: r}, data, 1)
	if fault != nil {
		return []Fault{*fault}
	}
	checkCase(root, data)
	return r.Faults
}

// Total is the number of faults.
func (r *Report) Total() int { return len(r.Faults) + r.Unlisted }

func (r *Report) add(f Fault) {
	if len(r.Faults) == maxFaults {
		r.Unlisted++
	} else {
		r.Faults = append(r.Faults, f)
	}
}

func (r *Report) sort() {
	slices.SortStableFunc(r.Faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	r.Faults = slices.Compact(r.Faults)
}

func (r *Report) tally(category string, verdict corpus.Verdict) {
	v := r.Categories[category]
	switch verdict {
	case corpus.Block:
		v.Block++
	case corpus.Allow:
		v.Allow++
	case corpus.Warn:
		v.Warn++
	default:
		return
	}
	if category != "" {
		r.Categories[category] = v
	}
}

// claim notes the id of a case that v names, and reports whether it was free.
func (v *value) claim(id string) bool {
	first, used := v.report.origins[id]
	if used {
		v.fault("%.130q is already used in %s; give each case its own", v.text, first)
	} else {
		v.report.origins[id] = v.name
	}
	return !used
}
