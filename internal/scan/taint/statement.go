package taint

import (
	"slices"

	"stockade.example/stockade/internal/scan/ir"
)

func (in *interpreter) exec(n *ir.Node) {
	if n == nil || in.ended || in.spent() {
		return
	}
	switch n.Op {
	case ir.Block:
		for _, kid := range n.Kids {
			in.exec(kid)
		}
	case ir.If:
		in.choose(n.Kids[0], func() { in.exec(n.Kids[1]) }, func() { in.exec(n.Kids[2]) })
	case ir.Loop:
		in.loop(n)
	case ir.Break, ir.Continue:
		in.jump(n.Op)
	case ir.Return:
		result := nullValue
		if n.Kids[0] != nil {
			result = in.evalSeveral(n.Kids[0])
		}
		in.give(result)
		in.ended = true
	case ir.Throw:
		in.evalAll(n.Kids)
		in.ended = in.callee != nil // a module goes on defining things for us
	case ir.Try:
		in.try(n)
	case ir.ImportAll:
		in.importAll(in.eval(n.Kids[0]))
	default:
		in.eval(n)
	}
}

func (in *interpreter) give(result *value) {
	if !in.ended {
		in.returns = append(in.returns, exit{state: in.state, result: result, bySettings: in.bySettings})
	}
}

// choose follows both sides of a condition.
func (in *interpreter) choose(condition *ir.Node, then, otherwise func()) {
	test, named := in.eval(condition), in.toolChosenBy(condition)
	from, outer := in.state, in.bySettings
	if from.ended {
		return
	}
	var exits []exit
	var appended [2][]*object
	spelling := plainCondition(condition)
	for i, run := range []func(){then, otherwise} {
		side, t := from, [...]truth{truthy, falsy}[i]
		if test.truth != either && test.truth != t && in.isFlag(condition) {
			continue
		}
		side.facts = side.facts.union(test.shows(t))
		if t == truthy {
			side.facts = side.facts.union(in.checkedUnder[spelling])
		}
		if named != nil && t == named.side {
			side = in.enterTool(side, named)
		}
		in.bySettings = !test.isSteered()
		before, stored := in.effects, len(in.restore)
		if side.tool != from.tool {
			in.effects = nil
		}
		earlier := in.appended
		in.appended = nil
		e := in.branch(side, run)
		appended[i], in.appended = in.appended, earlier
		if side.tool != from.tool {
			side.tool.noteEffects(in.effects)
			in.effects = before
			if from.tool == nil {
				in.forgetCall(stored)
			}
		}
		if t == truthy && spelling != "" && !e.ended && len(e.facts) > 0 {
			if in.checkedUnder == nil {
				in.checkedUnder = map[string]facts{}
			}
			in.checkedUnder[spelling] = e.facts
		}
		e.bySettings = false
		exits = append(exits, e)
	}
	in.bySettings = outer
	in.noteComplaints(test, appended[0], appended[1])
	optional := facts(nil)
	if !test.isSteered() && len(exits) == 2 && !exits[0].ended && !exits[1].ended {
		optional = exits[0].facts.union(exits[1].facts)
	}
	in.merge(from, exits)
	in.facts = in.facts.union(optional)
}

// noteComplaints knows a validator that collects its errors. A list that only one side adds to stays empty only on the other.
func (in *interpreter) noteComplaints(test *value, then, otherwise []*object) {
	for _, list := range then {
		if !slices.Contains(otherwise, list) {
			list.ifEmpty = list.ifEmpty.union(test.shows(falsy))
		}
	}
}

// plainCondition spells a variable, or its comparison with a string. It is "" for anything else.
func plainCondition(n *ir.Node) string {
	if n.Op == ir.Binary && n.Text == "==" && n.Kids[1].Op == ir.Text && n.Kids[0].Dotted() != "" {
		return n.Kids[0].Dotted() + "==" + n.Kids[1].Text
	}
	return n.Dotted()
}

// isFlag knows a parameter used as a switch. Nothing else is constant enough to rule a branch out.
func (in *interpreter) isFlag(condition *ir.Node) bool {
	if condition.Op == ir.Not {
		condition = condition.Kids[0]
	}
	return condition.Op == ir.Name && in.callee != nil &&
		slices.ContainsFunc(in.callee.function.Params, func(p ir.Param) bool { return p.Target.Op == ir.Name && p.Target.Text == condition.Text }) &&
		in.lookup(condition.Text).marks&isBoolean != 0
}

func (in *interpreter) loop(n *ir.Node) {
	items := []*value{unknown}
	if n.Kids[1] != nil {
		over := in.eval(n.Kids[1])
		if n.Text == "range" {
			items = in.entriesOf(over)
		} else {
			items = in.elements(over)
		}
	}
	from := in.state
	l := &loop{mark: len(in.undo), isSwitch: n.Text == "switch", unrolled: len(items) > 1}
	in.loops = append(in.loops, l)
	outer := in.bySettings
	for _, item := range in.fewer(items, n) {
		if n.Kids[0] != nil {
			in.bind(n.Kids[0], item, in.declare)
		}
		before := in.state
		in.exec(n.Kids[2])
		if in.ended && len(l.nexts) == 0 {
			break
		} else if len(l.nexts) > 0 {
			last := in.leave(l.mark)
			in.rewind(l.mark)
			in.merge(before, append(l.nexts, last))
			l.nexts = nil
		}
	}
	in.loops, in.bySettings = in.loops[:len(in.loops)-1], outer
	last := in.leave(l.mark)
	last.bySettings = false
	if last.ended && len(l.breaks) == 0 && n.Kids[1] != nil {
		last.state = from // the list may be empty
	}
	in.rewind(l.mark)
	in.merge(from, append(l.breaks, last))
}

// maxUnrolling bounds the nodes that one loop interprets, item by item.
const maxUnrolling = 40_000

// fewer joins the items of a loop that is too long to follow for each.
func (in *interpreter) fewer(items []*value, body *ir.Node) []*value {
	if len(items) < 2 {
		return items
	}
	size := 0
	for range body.All() {
		size++
	}
	in.steps += size / 8
	nested := slices.ContainsFunc(in.loops[:max(len(in.loops)-1, 0)], func(l *loop) bool { return l.unrolled })
	defines := slices.ContainsFunc(items, func(v *value) bool { return len(v.objects) > 0 && !v.isTainted() })
	// In a handler, only a short loop is a search of a table or a list of checks.
	if size*len(items) <= maxUnrolling && (in.arguments == nil || size <= 60) && (defines || len(items) <= 24 && !nested) {
		return items
	}
	var all *value
	for _, item := range items {
		all = join(all, item)
	}
	return []*value{all}
}

func (in *interpreter) jump(op ir.Op) {
	for _, l := range slices.Backward(in.loops) {
		if op == ir.Break {
			l.breaks = append(l.breaks, in.leave(l.mark))
			break
		} else if !l.isSwitch {
			l.nexts = append(l.nexts, in.leave(l.mark))
			break
		}
	}
	in.ended = true
}

// try starts each handler knowing nothing that the body learned.
func (in *interpreter) try(n *ir.Node) {
	from, outer := in.state, in.bySettings
	exits := []exit{in.branch(from, func() { in.exec(n.Kids[0]) })}
	in.bySettings = false
	for _, handler := range n.Kids[2:] {
		exits = append(exits, in.branch(from, func() { in.exec(handler) }))
	}
	in.bySettings = outer
	for i := range exits {
		exits[i].bySettings = false
	}
	in.merge(from, exits)
	if after := in.state; n.Kids[1] != nil {
		if in.ended {
			in.state = exits[0].state
		}
		in.ended = false
		in.exec(n.Kids[1])
		in.ended = in.ended || after.ended
	}
}
