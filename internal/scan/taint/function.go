package taint

import (
	"cmp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// A function is one piece of code, however many closures are made of it.
type function struct {
	*ir.Func
	id    int
	node  *ir.Node
	first *object // closure

	ran, registered bool
	reached         bool // with an argument in hand
	running         int
	cleanSteps      int // spent on calls with no argument in them
	// toolSteps were spent on calls with an argument in them, for the tool and task in spentFor.
	toolRuns, toolSteps int
	spentFor            effort
	routine             *memo // of the last such call
	idleSteps           int   // spent outside any handler
	registers           bool
	static              bool
	property            bool
}

type effort struct {
	tool    *tool
	taskEnd int
}

// maxCleanSteps is how long a function's constant arguments are told apart.
const maxCleanSteps = 4_000

const maxIdleSteps = 20_000

// For one tool, a function is followed afresh for its first few calls, and then while that is cheap.
const (
	minToolRuns  = 3
	maxToolSteps = 4_000
)

func (f *function) title() string { return cmp.Or(f.Name, "a function") }

func (f *function) isAbstract() bool {
	return !slices.ContainsFunc(f.Body.Kids, func(n *ir.Node) bool {
		return n.Op != ir.Throw && n.Op != ir.Text && (n.Op != ir.Other && n.Op != ir.Block || len(n.Kids) > 0)
	})
}

// define makes a closure. Decorators are applied only for what they register.
func (in *interpreter) define(n *ir.Node, owner *object) *value {
	o := in.newObject(functionObject)
	o.function, o.scope, o.file, o.owner = in.functions[n.Func], in.closureScope(), in.file, owner
	if o.function == nil {
		o.function = &function{Func: n.Func, id: in.nextID(), node: n, first: o}
		in.functions[n.Func], in.closures = o.function, append(in.closures, o)
		if n.Func.Name != "" && (owner != nil || in.callee == nil) {
			in.name(n.Func.Name, o)
		}
		in.registerByShape(o)
	}
	v := objectValue(o)
	for _, d := range slices.Backward(n.Func.Decorators) {
		if d.Op == ir.Call && d.Kids[0].Text == "wraps" && len(d.Kids) > 1 && isFunction(in.eval(d.Kids[1])) {
			// The wrapper has the wrapped function's name and parameters, and passes them on.
			v = objectValue(in.eval(d.Kids[1]).find(is(functionObject)))
		}
		in.decorate(d, v)
	}
	return v
}

// closureScope gives a closure that is made in a loop that turn's variables.
func (in *interpreter) closureScope() *scope {
	i := slices.IndexFunc(in.loops, func(l *loop) bool { return l.unrolled })
	if i < 0 {
		return in.scope
	}
	return &scope{id: in.nextID(), vars: in.leave(in.loops[i].mark).vars, parent: in.scope, module: in.scope.module, live: true}
}

func (in *interpreter) name(name string, f *object) {
	named := in.byName[name]
	if len(named) <= maxGuesses && !slices.ContainsFunc(named, func(o *object) bool { return o.function == f.function }) {
		in.byName[name] = append(named, f)
	}
}

func (in *interpreter) invoke(o *object, c *call) *value {
	f := o.function
	if o.pending != nil {
		c = &call{node: c.node, name: c.name, args: slices.Concat(o.pending.args, c.args), keywords: cmp.Or(c.keywords, o.pending.keywords)}
	}
	if f.running > 0 && f.Name != "" || f.running > 2 || in.depth >= maxCallDepth || in.spent() {
		return steeredBy(c.args...)
	}
	c = in.withoutHarmless(c)
	tainted := c.isTainted() || o.self != nil && o.self.isTainted()
	outer := in.tool
	if o.tool != nil && tainted {
		in.state = in.enterHandler(in.state, o.tool)
	}
	m := in.outcome(o, c, tainted)
	f.reached = f.reached || tainted
	if o.tool != nil {
		o.tool.noteEffects(m.effects)
	}
	if o.tool == nil || outer != nil {
		in.noteEffects(m.effects)
	}
	in.facts, in.tool = in.facts.union(m.learned), outer
	in.ended = m.throws && o.owner == nil && in.callee != nil
	return in.unshared(m.result)
}

// outcome runs a function, unless a like call is remembered or the function has had its share of work.
func (in *interpreter) outcome(o *object, c *call, tainted bool) *memo {
	f := o.function
	// Only an object made for this very call is likely to carry its arguments to a sink.
	routine := !o.scope.live && !c.isTainted() && !slices.ContainsFunc(c.args, holdsFunction) &&
		(o.self == nil || o.self.find(func(self *object) bool { return self.tainted && self.id > in.handlerStart }) == nil)
	if routine && f.cleanSteps > maxCleanSteps && f.routine != nil {
		return f.routine
	}
	// A function that has cost this much with no argument in play is no registry of tools.
	if !tainted && in.arguments == nil && f.idleSteps > maxIdleSteps && !f.registers {
		return cmp.Or(f.routine, &memo{result: unknown})
	}
	key := in.memoKey(o, c, tainted)
	if m := in.memos[key]; m != nil {
		return m
	}
	if now := (effort{in.tool, in.taskEnd}); f.spentFor != now {
		f.spentFor, f.toolSteps, f.toolRuns = now, 0, 0
	}
	if f.toolRuns++; f.toolSteps > maxToolSteps && f.toolRuns > minToolRuns && !slices.ContainsFunc(c.args, isFunction) {
		return &memo{result: steeredBy(c.args...)}
	}
	steps, stores, known := in.steps, in.stores, len(in.entries)+len(in.tools)
	m := in.run(o, c)
	if f.registers = f.registers || len(in.entries)+len(in.tools) > known; !tainted && in.arguments == nil {
		f.idleSteps += in.steps - steps
	}
	if f.toolSteps += in.steps - steps; routine {
		f.cleanSteps += in.steps - steps
		f.routine = &memo{result: &value{objects: m.result.objects}, effects: m.effects}
		if m.result.isTainted() {
			f.routine.result = unknown
		}
	}
	if !o.scope.live && stores == in.stores && in.steps < in.taskEnd {
		in.memos[key] = m
	}
	return m
}

// withoutHarmless saves following arguments that have passed a full check.
func (in *interpreter) withoutHarmless(c *call) *call {
	isHarmless := func(f flow) bool { return in.safety(f) == harmless && f.origin.role != toolName }
	for i, arg := range c.args {
		if slices.ContainsFunc(arg.flows, isHarmless) {
			copied, lighter := *c, *arg
			lighter.flows, lighter.marks = slices.DeleteFunc(slices.Clone(arg.flows), isHarmless), arg.marks|steered
			if len(lighter.flows) == 0 {
				lighter.text = strings.ReplaceAll(arg.text, untrustedHole, hole)
			}
			c, copied.args = &copied, slices.Clone(c.args)
			c.args[i] = &lighter
		}
	}
	return c
}

func holdsFunction(v *value) bool {
	return v.find(func(o *object) bool {
		return o.kind == functionObject || o.kind == recordObject && slices.ContainsFunc(o.members(), func(m *value) bool { return m.find(is(functionObject)) != nil })
	}) != nil
}

// unshared copies a remembered list or record, to which each caller may add its own.
func (in *interpreter) unshared(v *value) *value {
	if len(v.objects) != 1 || v.objects[0].kind != listObject && v.objects[0].kind != recordObject || len(v.objects[0].keys) > 32 {
		return v
	}
	o, c := in.newObject(v.objects[0].kind), *v
	from := v.objects[0]
	o.items, o.isTuple, o.tainted, o.ifEmpty = from.items, from.isTuple, from.tainted, from.ifEmpty
	in.copyInto(o, v)
	c.objects = []*object{o}
	return &c
}

func (in *interpreter) run(o *object, c *call) *memo {
	f, caller, from := o.function, in.frame, in.state
	c = in.handOver(c, f)
	s := &scope{id: in.nextID(), vars: map[string]*value{}, parent: o.scope, module: o.scope.module, live: true}
	in.frame = newFrame(o, s, o.file)
	in.depth, f.ran = caller.depth+1, true
	f.running++
	in.bindParams(o, c)
	in.exec(f.Body)
	in.give(nullValue)
	m := &memo{result: in.result(), throws: len(in.returns) == 0 && in.steps < in.taskEnd, effects: in.effects}
	for _, k := range commonFacts(in.returns) {
		if !from.facts.about(k.origin).has(k.fact) {
			m.learned = append(m.learned, k)
		}
	}
	f.running--
	s.live, in.frame, in.state = false, caller, from
	return m
}

// handOver adds the call to each argument's trail.
func (in *interpreter) handOver(c *call, f *function) *call {
	if f.Name == "" || in.callee == nil || !c.isTainted() {
		return c
	}
	handed := *c
	handed.args = slices.Clone(c.args)
	for i, arg := range c.args {
		handed.args[i] = in.traced(arg, c.node, "passed to "+f.Name)
	}
	return &handed
}

func (in *interpreter) traced(v *value, n *ir.Node, note string) *value {
	return v.changed(func(f *flow) {
		if step := in.step(n, note); f.trail.Line != step.Line || f.trail.File != step.File {
			f.trail = &trail{step, f.trail}
		}
	})
}

// params are those that a caller supplies.
func (o *object) params() []ir.Param {
	f := o.function
	if len(f.Params) > 0 && (f.Receiver != "" || o.file.Language == ir.Python && o.owner != nil && !f.static) {
		return f.Params[1:]
	}
	return f.Params
}

func (in *interpreter) bindParams(o *object, c *call) {
	params, self := o.params(), cmp.Or(o.self, unknown)
	if len(params) < len(o.function.Params) {
		in.bind(o.function.Params[0].Target, self, in.declare)
	} else if o.file.Language == ir.JavaScript && (!o.function.Arrow || o.owner != nil) {
		in.declare("this", self)
	}
	for i, p := range params {
		var v *value
		switch {
		case p.Rest == "*":
			v = in.newList(c.args[min(i, len(c.args)):]...)
		case p.Rest == "**":
			v = cmp.Or(c.keywords, unknown)
		case i < len(c.args) && !slices.ContainsFunc(params[:i], func(p ir.Param) bool { return p.Rest != "" }):
			v = c.args[i]
		case c.keyword(p.Target.Text) != nil:
			v = c.keyword(p.Target.Text)
		case c.keywords != nil && len(c.keywords.flows) > 0:
			v = in.untrustedField(c.keywords, p.Target.Text)
		case p.Default != nil && (len(c.args) > 0 || c.keywords != nil || p.Default.Op > ir.Null):
			v = in.eval(p.Default)
		default:
			v = unknown
		}
		if p.Type != nil && v.isEmpty() && v.marks == 0 {
			v = in.sampleOf(in.eval(p.Type))
		}
		in.bind(p.Target, v, in.declare)
	}
}
