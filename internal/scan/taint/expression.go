package taint

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

func (in *interpreter) evalAll(nodes []*ir.Node) []*value {
	values := make([]*value, len(nodes))
	for i, n := range nodes {
		values[i] = in.eval(n)
	}
	return values
}

func (in *interpreter) eval(n *ir.Node) *value {
	if n == nil || in.spent() {
		return unknown
	}
	switch n.Op {
	case ir.Name:
		v := in.lookup(n.Text)
		in.steps += len(v.objects) / 4
		return v
	case ir.Text:
		return textValue(n.Text)
	case ir.Number:
		return &value{text: n.Text}
	case ir.True:
		return trueValue
	case ir.False:
		return falseValue
	case ir.Null:
		return nullValue
	case ir.Regex:
		return in.patternValue(n.Text, n.Kids[0].Text)
	case ir.Field:
		holder := in.eval(n.Kids[0])
		if headers := in.requestHeaders(n, holder); headers != nil {
			return headers
		}
		return in.field(holder, n.Text)
	case ir.Index:
		v, key := in.eval(n.Kids[0]), in.eval(n.Kids[1])
		if in.file.Language == ir.Go && isFunction(v) {
			return v // with its type arguments
		}
		if generic := in.genericType(v, key); generic != nil {
			return generic
		}
		return in.subscript(v, key)
	case ir.Slice:
		return in.excerpt(in.eval(n.Kids[0]))
	case ir.Call:
		return in.evalCall(n)
	case ir.Concat:
		return in.add(n, in.evalAll(n.Kids))
	case ir.Binary:
		return in.binary(n, in.eval(n.Kids[0]), in.eval(n.Kids[1]))
	case ir.Not:
		return in.eval(n.Kids[0]).negated()
	case ir.And, ir.Or:
		return in.shortCircuit(n)
	case ir.Cond:
		return in.conditional(n)
	case ir.List:
		return in.list(n)
	case ir.Record:
		return in.record(n)
	case ir.Pair, ir.Spread:
		return in.eval(n.Kids[0])
	case ir.Lambda:
		return in.define(n, nil)
	case ir.Class:
		return in.defineClass(n)
	case ir.Make:
		return in.make(n)
	case ir.Import:
		return in.importModule(n.Text)
	case ir.Collect:
		return in.collect(n)
	case ir.Yield:
		return in.yield(n)
	case ir.Assign:
		v := in.evalFor(n.Kids[0], n.Kids[1])
		in.bind(n.Kids[0], v, in.assign)
		return v
	case ir.Declare:
		return in.declaration(n)
	case ir.Other:
		return steeredBy(in.evalAll(n.Kids)...)
	case ir.Default, ir.Member:
	default:
		in.exec(n)
	}
	return unknown
}

func steeredBy(values ...*value) *value {
	if slices.ContainsFunc(values, (*value).isSteered) {
		return steeredAny
	}
	return unknown
}

// subscript is index. Python raises if a table lacks the key, so to go on is to have passed a check.
func (in *interpreter) subscript(v, key *value) *value {
	found := in.index(v, key)
	if in.file.Language == ir.Python && found.when != nil && v.find(is(recordObject)) != nil {
		in.facts = in.facts.union(found.when.ifTrue)
	}
	return found
}

func (in *interpreter) declaration(n *ir.Node) *value {
	v := unknown
	if n.Kids[1] != nil {
		v = in.evalFor(n.Kids[0], n.Kids[1])
	}
	if n.Kids[2] != nil && v.isEmpty() {
		v = join(v, in.sampleOf(in.eval(n.Kids[2])))
	}
	in.bind(n.Kids[0], v, in.declare)
	return v
}

// shortCircuit evaluates the right side with what the left has shown.
func (in *interpreter) shortCircuit(n *ir.Node) *value {
	goesOn, stops := truthy, falsy
	if n.Op == ir.Or {
		goesOn, stops = falsy, truthy
	}
	left, from := in.eval(n.Kids[0]), in.state
	in.facts = in.facts.union(left.shows(goesOn))
	right := alternative{value: in.eval(n.Kids[1])}
	right.facts, in.state = in.facts, from

	stopped := *left
	if stopped.truth = stops; stops == falsy {
		stopped = value{truth: falsy, marks: isNull | left.marks&steered, when: &outcomes{ifFalse: left.shows(falsy)}}
	}
	// What a setting decides, such as "if (roots && !inside(path))", does not undo the check.
	first := alternative{&stopped, from.facts}
	if !left.isSteered() {
		first.facts = first.facts.union(right.shows(stops))
	} else if !right.isSteered() && right.truth == either && len(left.flows) == 0 {
		right.value = &value{when: &outcomes{left.shows(truthy), left.shows(falsy)}}
		right.facts = from.facts
	}
	if len(left.flows) > 0 && stops == truthy {
		first.facts = from.facts
	}
	return blend([]alternative{first, right})
}

func (in *interpreter) conditional(n *ir.Node) *value {
	var alternatives []alternative
	side := func(kid *ir.Node) func() {
		return func() {
			if v := in.eval(kid); !in.ended {
				alternatives = append(alternatives, alternative{v, in.facts})
			}
		}
	}
	in.choose(n.Kids[0], side(n.Kids[1]), side(n.Kids[2]))
	return blend(alternatives)
}

func (in *interpreter) spreadItems(nodes []*ir.Node) (items []*value) {
	for _, kid := range nodes {
		if v := in.eval(kid); kid.Op == ir.Spread {
			items = append(items, in.elements(v)...)
		} else {
			items = append(items, v.under(in.facts))
		}
	}
	return items[:min(len(items), maxItems)]
}

func (in *interpreter) list(n *ir.Node) *value { return in.newList(in.spreadItems(n.Kids)...) }

func (in *interpreter) record(n *ir.Node) *value {
	o := in.newObject(recordObject)
	v := objectValue(o)
	for _, kid := range n.Kids {
		in.addMember(v, kid)
	}
	if len(o.keys) > 1 {
		in.declareTool(v, n)
	}
	return v
}

// addMember adds a Pair or Spread to a record that is not yet shared.
func (in *interpreter) addMember(record *value, n *ir.Node) {
	o, v := record.objects[0], in.eval(n).under(in.facts)
	if n.Op != ir.Pair {
		in.copyInto(o, v)
		record.flows = joinFlows(record.flows, v.flows)
		return
	}
	key := n.Text
	if len(n.Kids) > 1 && n.Kids[1] != nil {
		var exact bool
		if key, exact = in.eval(n.Kids[1]).exact(); !exact {
			key = anyKey
		}
	}
	if f := v.find(is(functionObject)); f != nil && n.Kids[0].Op == ir.Lambda && f.self == nil {
		f.self = record
		in.name(key, f)
	}
	o.put(key, v)
	if key == "$where" && len(v.flows) > 0 {
		in.reach(filterSink, v, n, "$where")
	}
}

func (in *interpreter) copyInto(o *object, v *value) {
	for _, from := range v.objects {
		if from.kind == recordObject || from.kind == instanceObject || from.kind == moduleObject {
			for _, key := range slices.Clone(from.keys) {
				o.put(key, from.fields[key])
			}
			in.steps += len(from.keys)
		}
	}
}

func (in *interpreter) collect(n *ir.Node) *value {
	list, outer, from := in.newList(), in.yields, in.state
	in.yields = list.objects[0]
	in.exec(n.Kids[0])
	in.yields, in.ended = outer, from.ended
	return list
}

// yield is an await in JavaScript that was compiled for older engines.
func (in *interpreter) yield(n *ir.Node) *value {
	v := in.eval(n.Kids[0])
	switch {
	case in.yields != nil && len(in.yields.items) < maxItems:
		in.yields.items = append(in.yields.items, v.under(in.facts))
		in.yields.tainted = in.yields.tainted || v.isTainted()
	case in.file.Language == ir.Python:
		in.give(v)
	}
	return v
}

func (in *interpreter) binary(n *ir.Node, left, right *value) *value {
	switch n.Text {
	case "==":
		return in.equals(left, right)
	case "in":
		if n.Kids[1].Op == ir.Field && n.Kids[1].Text == "parents" {
			return in.within(in.eval(n.Kids[1].Kids[0]))
		}
		return in.contains(right, left)
	case "<", ">":
		if left.marks&position != 0 && n.Text == "<" {
			return left.negated()
		} else if left.marks&position != 0 || left.marks&isCount != 0 && n.Text == ">" && right.text == "0" {
			return left
		}
	case "/":
		if in.file.Language == ir.Python && (left.isTainted() || right.isTainted()) {
			return in.joinPath(n, []*value{left, right}, false)
		}
	case "%":
		if left.marks&isString != 0 || strings.Contains(left.text, "%") {
			return in.format(n, left, in.elementsOrSelf(right), right)
		}
	case "|":
		return in.unionType(left, right)
	}
	return steeredBy(left, right)
}

func (in *interpreter) elementsOrSelf(v *value) []*value {
	if list := v.find(is(listObject)); list != nil {
		return list.items
	}
	return []*value{v}
}
