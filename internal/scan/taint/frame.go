package taint

import (
	"maps"
	"slices"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

// A scope holds the variables of one run of a function, or of a module.
type scope struct {
	id     int
	vars   map[string]*value
	parent *scope
	module *module
	live   bool // its function has not yet returned
}

func (s *scope) names() []string { return slices.Sorted(maps.Keys(s.vars)) }

// A state is what holds on the path being followed.
type state struct {
	facts facts
	ended bool  // by a return, throw or break
	tool  *tool // that is being called, if known
}

// A frame is one run of a function.
type frame struct {
	callee *object
	scope  *scope
	file   *ir.File
	depth  int
	// undo lets each branch start from the variables as they were.
	undo     []write
	returns  []exit
	loops    []*loop
	yields   *object
	effects  effects
	appended []*object // the lists that the present branch itself added to
	// checkedUnder holds what was learned where a plain condition held, for when it is tested again.
	checkedUnder map[string]facts
	// bySettings says that the innermost branch was chosen by the server's settings, and not by a caller.
	bySettings bool
}

type effects map[finding.Effect]finding.Step

type write struct {
	name string
	old  *value
}

type loop struct {
	mark          int
	isSwitch      bool
	unrolled      bool
	breaks, nexts []exit
}

// An exit is one way out of a branch, loop or function.
type exit struct {
	state
	vars       map[string]*value
	result     *value
	bySettings bool
}

func newFrame(callee *object, s *scope, file *ir.File) *frame {
	return &frame{callee: callee, scope: s, file: file}
}

func (in *interpreter) step(n *ir.Node, note string) finding.Step {
	return finding.Step{File: in.file.Path, Line: max(int(n.Line), 1), Note: note}
}

func (in *interpreter) lookup(name string) *value {
	for s := in.scope; s != nil; s = s.parent {
		if v := s.vars[name]; v != nil {
			return v
		}
	}
	m := in.scope.module
	switch {
	case m == nil:
	case in.file.Language == ir.JavaScript && (name == "module" || name == commonExports):
		return objectValue(m.object)
	case m.lookup(name, 0) != nil:
		return m.lookup(name, 0)
	}
	if name == "this" {
		return unknown
	}
	return in.external(name)
}

func (in *interpreter) declare(name string, v *value) {
	in.undo = append(in.undo, write{name, in.scope.vars[name]})
	in.scope.vars[name] = v
}

// assign keeps an outer variable's old value, since we do not know when this code runs.
func (in *interpreter) assign(name string, v *value) {
	for s := in.scope.parent; s != nil && in.scope.vars[name] == nil; s = s.parent {
		if old := s.vars[name]; old != nil {
			if v.isTainted() {
				in.stores++
				if in.arguments != nil {
					in.restore = append(in.restore, func() { s.vars[name] = old })
				}
			}
			s.vars[name] = join(old, v.under(in.facts))
			return
		}
	}
	in.declare(name, v)
}

// leave notes the path's state, and the variables written since mark.
func (in *interpreter) leave(mark int) exit {
	e := exit{state: in.state, bySettings: in.bySettings}
	if len(in.undo) > mark {
		e.vars = map[string]*value{}
	}
	for _, w := range in.undo[mark:] {
		e.vars[w.name] = in.scope.vars[w.name]
	}
	in.steps += len(in.undo) - mark
	return e
}

// rewind undoes the writes since mark. New variables stay, for the closures that hold them.
func (in *interpreter) rewind(mark int) {
	for _, w := range slices.Backward(in.undo[mark:]) {
		if w.old != nil {
			in.scope.vars[w.name] = w.old
		}
	}
	in.undo = in.undo[:mark]
}

// branch follows one path from a state, and comes back.
func (in *interpreter) branch(from state, run func()) exit {
	mark := len(in.undo)
	in.state = from
	run()
	e := in.leave(mark)
	in.rewind(mark)
	return e
}

// merge goes on from all the paths that have not ended.
func (in *interpreter) merge(from state, exits []exit) {
	exits = slices.DeleteFunc(exits, func(e exit) bool { return e.ended })
	in.state = from
	if in.ended = len(exits) == 0; in.ended {
		return
	}
	if in.facts = commonFacts(exits); len(exits) == 1 {
		in.tool = exits[0].tool
	}
	var names []string
	for _, e := range exits {
		names = slices.AppendSeq(names, maps.Keys(e.vars))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if len(exits) == 1 {
			in.declare(name, exits[0].vars[name])
			continue
		}
		var alternatives []alternative
		for _, e := range exits {
			if v := e.vars[name]; v != nil {
				alternatives = append(alternatives, alternative{v, e.facts})
			} else if v := in.scope.vars[name]; !slices.ContainsFunc(exits, func(o exit) bool { return o.vars[name] == v }) {
				alternatives = append(alternatives, alternative{v, e.facts})
			}
		}
		in.declare(name, blend(alternatives))
	}
}

// commonFacts are those of every exit. A check that a setting can switch off still counts.
func commonFacts(exits []exit) (common facts) {
	onlySettings := !slices.ContainsFunc(exits, func(e exit) bool { return !e.bySettings })
	first := true
	for _, e := range exits {
		switch {
		case e.bySettings && !onlySettings:
		case first:
			common, first = e.facts, false
		default:
			common = common.meet(e.facts)
		}
	}
	return common
}

func (in *interpreter) noteEffects(more effects) {
	for effect, step := range more {
		if in.effects == nil {
			in.effects = effects{}
		}
		if _, ok := in.effects[effect]; !ok {
			in.effects[effect] = step
		}
	}
}
