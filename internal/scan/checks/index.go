package checks

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

// A project is a Project after one walk over its code. Tests are left out.
type project struct {
	Project
	paths []string // of Texts, in order
	files []*file

	calls    []*node // and Makes
	settings []*node // Pairs, Members, Assigns and Declares
	texts    []*node // Texts and Concats that are not part of a Concat
	fields   []*node
	branches []*node // Ifs, Conds and Ors
	loops    []*node
	classes  []*node

	functions []*function
	named     map[string][]*function
	callers   map[string][]*node // by the last name of what is called
	globals   map[string][]*node // the values of top-level variables
	members   map[string][]*node // the values of fields and command-line options, by key
	uses      map[string]int     // how often each name is read

	labels map[string]*label // of each name and short string

	// Each check has its own of these, and shares the rest.
	lines map[string][]int // where each line starts, for the files that were asked about
	found []finding.Finding
}

type file struct {
	*ir.File
	project   *project
	top       *function
	functions map[*ir.Func]*function

	mu    sync.Mutex
	lower string // its text in lower case, once asked for
	holds map[string]bool
}

// mentions reports whether a file's text, in lower case, holds one of the parts.
func (f *file) mentions(parts ...string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.lower == "" {
		f.lower = strings.ToLower(string(f.project.Texts[f.Path]))
	}
	return slices.ContainsFunc(parts, func(part string) bool {
		if _, ok := f.holds[part]; !ok {
			f.holds[part] = strings.Contains(f.lower, part)
		}
		return f.holds[part]
	})
}

// names reports whether any code reads one of the names.
func (p *project) names(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return p.uses[name] > 0 })
}

// A function is a scope: a function, or a file's top level.
type function struct {
	*ir.Func
	name    string
	file    *file
	outer   *function
	at      *node // its Lambda, or nil at the top level
	body    *node
	bound   map[string][]*node // the values of its variables
	returns []*node
	// registered says that it is given by name as a handler.
	registered bool
}

func index(in Project) *project {
	p := &project{
		Project: in, paths: slices.DeleteFunc(slices.Sorted(maps.Keys(in.Texts)), isTest),
		named: map[string][]*function{}, callers: map[string][]*node{}, globals: map[string][]*node{},
		members: map[string][]*node{}, uses: map[string]int{}, lines: map[string][]int{}, labels: map[string]*label{},
	}
	for _, code := range in.Code {
		if code == nil || code.Body == nil || isTest(code.Path) {
			continue
		}
		f := &file{File: code, project: p, functions: map[*ir.Func]*function{}, holds: map[string]bool{}}
		f.top = &function{Func: &ir.Func{}, file: f}
		f.top.body = &node{Node: code.Body, fn: f.top}
		p.files = append(p.files, f)
		p.walk(f.top.body)
	}
	// A function may assign to a variable that is declared below it.
	for _, s := range p.settings {
		if s.Op == ir.Assign {
			p.bind(s.kid(0), s.kid(1), false)
		}
	}
	for _, class := range p.classes {
		p.noteFields(class)
	}
	for name := range p.uses {
		p.labelOf(name)
	}
	p.noteRegistered()
	return p
}

func (p *project) walk(n *node) {
	if n.label = p.labelOf(n.name()); n.Op == ir.Text && len(n.Text) <= shortText {
		p.labelOf(n.Text)
	}
	switch n.Op {
	case ir.Call, ir.Make:
		p.calls = append(p.calls, n)
		p.callers[n.name()] = append(p.callers[n.name()], n)
		p.noteOption(n)
	case ir.Declare:
		p.bind(n.kid(0), n.kid(1), true)
		p.settings = append(p.settings, n)
	case ir.Member:
		if n.kid(0).exists() {
			p.members[n.key()] = append(p.members[n.key()], n.kid(0))
		}
		p.settings = append(p.settings, n)
	case ir.Pair, ir.Assign:
		p.settings = append(p.settings, n)
	case ir.Text, ir.Concat:
		if n.parent().Op != ir.Concat {
			p.texts = append(p.texts, n)
		}
	case ir.Field:
		p.fields = append(p.fields, n)
		p.uses[n.Text]++
	case ir.If, ir.Cond, ir.Or:
		p.branches = append(p.branches, n)
	case ir.Loop:
		p.loops = append(p.loops, n)
		p.bind(n.kid(0), n.child(&ir.Node{Op: ir.Index, Line: n.Line, Kids: []*ir.Node{n.kid(1).Node, nothing}}), true)
	case ir.Class:
		p.classes = append(p.classes, n)
	case ir.Return:
		n.fn.returns = append(n.fn.returns, n.kid(0))
	case ir.Lambda:
		p.enter(n)
	}
	for i, kid := range n.Kids {
		switch {
		case kid == nil:
		case kid.Op != ir.Name:
			p.walk(n.kid(i))
		case i > 0 || n.Op != ir.Declare && n.Op != ir.Assign:
			p.uses[kid.Text]++
		}
	}
}

func (p *project) enter(n *node) {
	if n.Func == nil {
		return
	}
	f := &function{Func: n.Func, name: n.Func.Name, file: n.fn.file, outer: n.fn, at: n}
	switch up := n.parent(); {
	case f.name != "":
	case up.Op == ir.Declare || up.Op == ir.Assign:
		f.name = up.kid(0).name()
	case up.Op == ir.Pair || up.Op == ir.Member:
		f.name = up.Text
	}
	f.body = &node{Node: nothing, up: n, fn: f}
	if n.Func.Body != nil {
		f.body.Node = n.Func.Body
	}
	f.file.functions[n.Func] = f
	p.functions = append(p.functions, f)
	if f.name != "" {
		p.named[f.name] = append(p.named[f.name], f)
	}
	for _, d := range f.Decorators {
		p.walk(n.child(d))
	}
	for _, param := range f.Params {
		p.bind(f.body.child(param.Target), f.body.child(param.Default), true)
		p.walk(f.body.child(param.Default))
		p.walk(f.body.child(param.Type))
	}
	p.walk(f.body)
}

// A label is a name and its plain form, which every check asks for.
type label struct{ name, key string }

// labelOf adds to the index, so it is not for checks.
func (p *project) labelOf(name string) *label {
	if name == "" {
		return unnamed
	}
	l := p.labels[name]
	if l == nil {
		l = &label{name, pin.Plain(name)}
		p.labels[name] = l
	}
	return l
}

var unnamed = &label{}

// plain is pin.Plain, but faster for what the code holds.
func (p *project) plain(name string) string {
	if name == "" {
		return ""
	}
	if l := p.labels[name]; l != nil {
		return l.key
	}
	return pin.Plain(name)
}
