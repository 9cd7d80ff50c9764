package taint

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// A call is one call, with its arguments evaluated.
type call struct {
	node     *ir.Node
	name     string // as the code spells its last part
	receiver *value // or nil
	args     []*value
	keywords *value // a record, or nil
}

// arg is unknown if there are too few.
func (c *call) arg(i int) *value {
	if i < len(c.args) {
		return c.args[i]
	}
	return unknown
}

// keyword is nil if it was not given by name.
func (c *call) keyword(name string) *value {
	if c.keywords == nil {
		return nil
	}
	return c.keywords.objects[0].fields[name]
}

// option is a keyword, or a field of an argument that is a record; or nil.
func (c *call) option(name string) *value {
	found := c.keyword(name)
	for _, arg := range c.args {
		for _, o := range arg.objects {
			if o.kind == recordObject {
				found = join(found, o.fields[name])
			}
		}
	}
	return found
}

func (c *call) all() []*value {
	if c.keywords == nil {
		return c.args
	}
	return append(slices.Clip(c.args), c.keywords)
}

func (c *call) isTainted() bool { return slices.ContainsFunc(c.all(), (*value).isTainted) }

func (in *interpreter) evalCall(n *ir.Node) *value {
	callee := n.Kids[0]
	c := &call{node: n}
	if callee.Op == ir.Name || callee.Op == ir.Field {
		c.name = callee.Text
	}
	var target *value
	if callee.Op == ir.Field {
		c.receiver = in.receiverOf(callee.Kids[0])
	} else if target = in.superConstructor(callee); target == nil {
		target = in.eval(callee)
	}
	in.evalArguments(c, n.Kids[1:])
	if several := c.arg(0).find(is(listObject)); in.file.Language == ir.Go && len(c.args) == 1 && n.Kids[1].Op == ir.Call && c.name == "AddTool" && several != nil {
		c.args = several.items
	}
	if in.ended {
		return unknown
	}
	// Compilers' helpers and the SDKs are known by name, since bundles hold their code too.
	if act := in.rules().bySpelling[c.name]; act != nil {
		if result := act(in, c); result != nil {
			return result
		}
	}
	if n.Text == "tag" && c.name != "raw" && c.name != "dedent" {
		return unknown // a tag binds its values, and does not paste them
	}
	if c.receiver != nil {
		return in.callMethod(c)
	}
	return in.callValue(target, c)
}

func (in *interpreter) evalArguments(c *call, nodes []*ir.Node) {
	for i, n := range nodes {
		if n.Op != ir.Pair && (n.Op != ir.Spread || n.Text != "**") {
			c.args = append(c.args, in.spreadItems(nodes[i:i+1])...)
			continue
		}
		if c.keywords == nil {
			c.keywords = objectValue(in.newObject(recordObject))
		}
		in.addMember(c.keywords, n)
	}
}

// maxGuesses bounds the methods of one name that a call on an unknown receiver may mean.
const maxGuesses = 6

func (in *interpreter) callMethod(c *call) *value {
	holder := c.node.Kids[0].Kids[0]
	if in.file.Language == ir.JavaScript && holder.Op == ir.Name && in.rules().requests[holder.Text] && (c.name == "get" || c.name == "header") {
		return in.field(in.headerSource(c.node), c.arg(0).text)
	}
	if in.isZod(c) {
		return in.zod(c)
	}
	var methods *value
	for _, o := range c.receiver.objects {
		if m := in.fieldOf(c.receiver, o, c.name); m != nil && len(m.objects) > 0 && (o.kind != recordObject || o.fields[c.name] != nil) {
			methods = join(methods, m)
		}
	}
	r := in.rules()
	if methods != nil {
		own := methods.find(func(o *object) bool { return o.kind != externalObject })
		if own != nil && own.kind == functionObject && own.function.isAbstract() && c.isTainted() {
			return in.guess(c)
		}
		if own != nil || len(c.receiver.flows) == 0 {
			return in.callValue(methods, c)
		}
	}
	if rule := r.calls["*."+c.name]; rule != nil {
		if rule.sink != nil && c.isTainted() && len(c.receiver.flows) == 0 {
			in.guess(c)
		}
		if result := in.apply(rule, c, c.name, true); result != nil {
			return result
		}
	}
	if len(c.receiver.flows) == 0 && c.isTainted() && len(in.byName[c.name]) > 0 {
		return in.guess(c)
	}
	return in.callUnknown(c, "")
}

// guess calls the project's methods that have the call's name.
func (in *interpreter) guess(c *call) *value {
	named := in.byName[c.name]
	if len(named) == 0 || len(named) > maxGuesses {
		return in.callUnknown(c, "")
	}
	candidates := &value{}
	for _, f := range named {
		if !f.function.isAbstract() && f.file.Language == in.file.Language {
			candidates.objects = append(candidates.objects, in.withSampleReceiver(f))
		}
	}
	return in.callValue(candidates, c)
}

// callValue calls everything that target may be.
func (in *interpreter) callValue(target *value, c *call) *value {
	if o := target.find(is(instanceObject)); o != nil && in.file.Language == ir.Python {
		target = join(target, in.member(target, o, "__call__"))
	}
	callable := slices.DeleteFunc(slices.Clone(target.objects), func(o *object) bool {
		return o.kind != functionObject && o.kind != classObject && o.kind != externalObject && o.kind != decoratorObject && o.kind != resolverObject
	})
	// A library that was only one guess at an import gives way to our own code.
	if slices.ContainsFunc(callable, is(functionObject)) {
		callable = slices.DeleteFunc(callable, func(o *object) bool { return o.kind == externalObject && in.rules().find(o.name) == nil })
	}
	switch len(callable) {
	case 0:
		return in.callUnknown(c, "")
	case 1:
		return in.callObject(callable[0], c)
	}
	from := in.state
	var exits []exit
	var results []alternative
	for _, o := range callable {
		in.state = from
		if result := in.callObject(o, c); !in.ended {
			exits, results = append(exits, exit{state: in.state}), append(results, alternative{result, in.facts})
		}
	}
	if in.state = from; len(exits) > 0 {
		in.facts = commonFacts(exits)
	}
	return blend(results)
}

func (in *interpreter) callObject(o *object, c *call) *value {
	switch o.kind {
	case functionObject:
		return in.invoke(o, c)
	case classObject:
		return in.construct(o, c)
	case resolverObject:
		o.resolved = append(o.resolved[:min(len(o.resolved), maxFlows)], alternative{c.arg(0), in.facts})
		return unknown
	case decoratorObject:
		return in.applyDecorator(o, c)
	}
	r := in.rules()
	if rule := r.find(o.name); rule != nil {
		isMethod := c.receiver != nil && r.calls[o.name] == nil
		if result := in.apply(rule, c, o.name, isMethod); result != nil {
			return result
		}
	}
	if c.receiver == nil && !strings.Contains(o.name, ".") && c.isTainted() && len(in.byName[o.name]) > 0 {
		return in.guess(&call{node: c.node, name: o.name, args: c.args, keywords: c.keywords})
	}
	return in.callUnknown(c, o.name)
}

// callUnknown assumes that callbacks are called, and that only an untrusted receiver makes the result untrusted.
func (in *interpreter) callUnknown(c *call, name string) *value {
	if c.keywords != nil {
		in.declareTool(c.keywords, c.node)
		in.registerKeywords(c)
	}
	in.checkUnknown(c, name)
	result := &value{marks: steeredBy(c.args...).marks}
	if c.receiver != nil {
		result.flows = in.part(c.receiver, c.name, plainText).flows
	}
	for _, arg := range c.all() {
		if f := arg.find(is(functionObject)); f != nil && !f.function.registered {
			from := in.state
			in.invoke(f, &call{node: c.node})
			in.state = from
			// Most functions that take a function and give one back are wrappers.
			result.objects = append(result.objects, f)
		}
	}
	if name != "" {
		result.objects = append(result.objects, in.external(name+"()").objects...)
	}
	return result
}

// apply gives nil if the rule turns out not to fit the call.
func (in *interpreter) apply(r *rule, c *call, name string, isMethod bool) *value {
	if r.sink != nil {
		if !in.checkSink(r.sink, c, name) {
			return nil
		}
		for _, arg := range c.args {
			if f := arg.find(is(functionObject)); f != nil {
				from := in.state
				in.invoke(f, &call{node: c.node})
				in.state = from
			}
		}
		return join(steeredBy(c.args...), in.external(name+"()"))
	}
	if !isMethod {
		return r.act(in, c)
	}
	shifted := *c
	shifted.args = append([]*value{c.receiver}, c.args...)
	return r.act(in, &shifted)
}
