// Package taint finds a server's tools, and follows their arguments to the places where they can do harm.
//
// It interprets the program over abstract values: first each module, to learn
// what is registered, then each handler, with its arguments marked. A check in
// the code adds facts about an argument to the paths on which it passed, and a
// sink asks whether the facts that hold there are enough.
package taint

import (
	"context"
	"fmt"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

// A Result is what Analyse found.
type Result struct {
	Tools []finding.Tool
	// Findings are for reading: one stands for an argument's other sinks, and for other ways to its sink.
	Findings []finding.Finding
	// Uncondensed has a finding for each tool, argument and sink.
	Uncondensed []finding.Finding
	// Skipped names the code that was too large to follow to its end.
	Skipped []finding.Skip
}

// Limits on the work. A step is one node, interpreted once.
const (
	maxCallDepth = 40
	taskSteps    = 2_000_000 // for one module, function or handler
	stepsPerNode = 30        // on top of one task's, to find the handlers and again to follow them
)

// An interpreter holds one analysis.
type interpreter struct {
	ctx context.Context
	*project
	*frame // the function being run
	state

	steps, taskEnd, lastStep int
	ids, ticks               int

	languages map[ir.Language]*languageRules
	externals map[string]*value
	patterns  map[string]*pattern
	functions map[*ir.Func]*function
	closures  []*object            // one for each function, in order of definition
	byName    map[string][]*object // functions and methods, for calls that cannot be resolved
	memos     map[uint64]*memo
	stores    int // how often an argument was stored in an object

	// What a handler stores in objects is taken out afterwards, or every log and cache would taint every tool.
	handlerStart int
	restore      []func()
	arguments    *origin // of the handler being run
	entries      []*entry
	enlisted     map[entryKey]bool
	tools        map[string]*tool
	headers      map[*ir.Node]*origin
	hits         map[hitKey]*hit
	skipped      []finding.Skip
}

// Analyse never runs the code. If ctx ends, it returns what it has.
func Analyse(ctx context.Context, files []*ir.File) Result {
	in := &interpreter{
		ctx: ctx, project: newProject(files), languages: map[ir.Language]*languageRules{},
		externals: map[string]*value{}, patterns: map[string]*pattern{}, functions: map[*ir.Func]*function{}, byName: map[string][]*object{},
		memos: map[uint64]*memo{}, enlisted: map[entryKey]bool{}, tools: map[string]*tool{}, headers: map[*ir.Node]*origin{}, hits: map[hitKey]*hit{},
	}
	share := taskSteps + stepsPerNode*in.nodes
	in.lastStep = share
	for _, m := range in.modules {
		in.task(m.files[0], "its top level", func() { in.load(m) })
	}
	in.sweep()
	in.lastStep = in.steps + share // whatever the rest took
	in.runEntries()
	tools, routes := in.listTools(), in.routes()
	return Result{Tools: tools, Findings: condense(routes), Uncondensed: findingsOf(routes), Skipped: in.skipped}
}

// task runs one piece of the program afresh, within its share of steps.
func (in *interpreter) task(file *ir.File, what string, run func()) {
	in.frame, in.state = newFrame(nil, &scope{}, file), state{}
	if in.taskEnd = min(in.steps+taskSteps, in.lastStep); in.ctx.Err() != nil {
		in.taskEnd = 0
	}
	// The code is a stranger's, and one odd shape in it must not cost the whole scan.
	defer func() {
		if fault := recover(); fault != nil {
			in.skipped = append(in.skipped, finding.Skip{File: file.Path, Reason: fmt.Sprintf("analysed in part: the analysis failed in %s: %v", what, fault)})
		}
	}()
	run()
	if n := len(in.skipped); in.steps >= in.taskEnd && (n == 0 || in.skipped[n-1].File != file.Path) {
		in.skipped = append(in.skipped, finding.Skip{File: file.Path, Reason: "analysed in part: " + what + " is past the limit on work"})
	}
}

// spent counts a step, and reports whether the task must end.
func (in *interpreter) spent() bool {
	if in.steps >= in.taskEnd {
		return true
	}
	if in.steps, in.ticks = in.steps+1, in.ticks+1; in.ticks%4096 == 0 && in.ctx.Err() != nil {
		in.taskEnd = 0
	}
	return false
}

// sweep runs each function that nothing has called, since any of them may register tools.
func (in *interpreter) sweep() {
	for i := 0; i < len(in.closures); i++ { // the list grows
		if c := in.closures[i]; !c.function.ran && !c.function.registered {
			in.task(c.file, c.function.title(), func() { in.invoke(in.withSampleReceiver(c), &call{node: c.function.node}) })
		}
	}
}

func (in *interpreter) nextID() int {
	in.ids++
	return in.ids
}
