package taint

import (
	"strconv"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// bind stores v in a target, taking it apart as the target says.
func (in *interpreter) bind(target *ir.Node, v *value, set func(string, *value)) {
	switch target.Op {
	case ir.Name:
		set(target.Text, v)
	case ir.Default:
		in.bind(target.Kids[0], join(v, in.eval(target.Kids[1])), set)
	case ir.Spread:
		in.bind(target.Kids[0], v, set)
	case ir.Record:
		for _, kid := range target.Kids {
			if kid.Op == ir.Pair {
				in.bind(kid.Kids[0], in.field(v, kid.Text), set)
			} else {
				in.bind(kid, v, set)
			}
		}
	case ir.List:
		for i, kid := range target.Kids {
			in.bind(kid, in.unpack(v, i, kid), set)
		}
	case ir.Field:
		in.storeIn(target, target.Text, v)
	case ir.Index:
		key, exact := in.eval(target.Kids[1]).exact()
		if !exact {
			key = anyKey
		}
		in.storeIn(target, key, v)
	}
}

func (in *interpreter) storeIn(target *ir.Node, key string, v *value) {
	holder := in.eval(target.Kids[0])
	if f := v.find(is(functionObject)); f != nil && key != anyKey {
		in.name(key, f)
	}
	for _, o := range holder.objects {
		in.store(o, key, v)
	}
	if len(holder.flows) > 0 && key != anyKey {
		in.replaceArgument(holder, key, v)
	}
}

// replaceArgument follows args.path = clean(args.path).
func (in *interpreter) replaceArgument(holder *value, key string, v *value) {
	safe := harmless
	for _, f := range v.deepFlows() {
		safe &= in.safety(f)
	}
	for _, f := range holder.flows {
		if f.origin.role == allArguments {
			in.facts = in.facts.with(in.partOf(f.origin, key, plainText), safe)
		}
	}
}

// unpack gives the ith of several values. In Go, a library's further results are a flag or an error.
func (in *interpreter) unpack(v *value, i int, target *ir.Node) *value {
	list := v.find(is(listObject))
	switch {
	case target.Op == ir.Spread:
		return &value{flows: v.deepFlows()}
	case in.file.Language != ir.Go || list != nil && list.isTuple:
		if list == nil || len(v.objects) > 1 || len(v.flows) > 0 || i >= len(list.items) {
			return in.index(v, &value{text: strconv.Itoa(i)})
		}
		return list.items[i]
	case i == 0:
		return v
	case !strings.Contains(strings.ToLower(target.Text), "err"):
		return &value{when: v.when, marks: v.marks & steered}
	case v.marks&fallible != 0:
		return v.negated()
	case v.isSteered():
		return steeredAny
	}
	return unknown
}

// evalSeveral is eval where a List is several values.
func (in *interpreter) evalSeveral(n *ir.Node) *value {
	v := in.eval(n)
	if n.Op == ir.List && len(v.objects) == 1 {
		v.objects[0].isTuple = true
	}
	return v
}

func (in *interpreter) evalFor(target, n *ir.Node) *value {
	if target.Op == ir.List {
		return in.evalSeveral(n)
	}
	return in.eval(n)
}
