package taint

import (
	"slices"

	"stockade.example/stockade/internal/scan/ir"
)

// A class is what its instances share.
type class struct {
	node    *ir.Node
	bases   []*ir.Node
	members []*ir.Node
	// sample stands in for an instance that we did not see being made.
	sample   *value
	resolved *value  // the bases, once read
	schema   *schema // once read
	busy     bool
}

func (in *interpreter) defineClass(n *ir.Node) *value {
	o := in.newObject(classObject)
	o.name, o.scope, o.file = n.Text, in.scope, in.file
	o.class = &class{node: n, bases: n.Kids[0].Kids, members: n.Kids[1:]}
	for _, m := range o.class.members {
		switch init := m.Kids[0]; {
		case init == nil || in.file.Language == ir.Go:
		case init.Op == ir.Lambda:
			o.put(m.Text, in.define(init, o))
		default:
			o.put(m.Text, in.eval(init))
		}
	}
	v := objectValue(o)
	if in.file.Language != ir.Go {
		in.declareTool(v, n)
	}
	return v
}

// attachMethods waits for all of a Go package, since a method may come before its type.
func (in *interpreter) attachMethods(m *module) {
	for _, f := range m.files {
		for _, n := range f.Body.Kids {
			if n.Op != ir.Lambda || n.Func.Receiver == "" || m.scope.vars[n.Func.Receiver] == nil {
				continue
			}
			owner, method := m.scope.vars[n.Func.Receiver].find(is(classObject)), in.functions[n.Func]
			if owner != nil && method != nil {
				method.first.owner = owner
				owner.put(n.Func.Name, objectValue(method.first))
			}
		}
	}
}

// evalAt evaluates a type or base where it was written.
func (in *interpreter) evalAt(o *object, n *ir.Node) *value {
	if in.depth >= 2*maxCallDepth {
		return unknown
	}
	caller, from := in.frame, in.state
	in.frame = newFrame(nil, &scope{id: in.nextID(), vars: map[string]*value{}, parent: o.scope, module: o.scope.module}, o.file)
	in.depth = caller.depth + 1
	v := in.eval(n)
	in.frame, in.state = caller, from
	return v
}

// lineage is a class and its bases, a library's among them.
func (in *interpreter) lineage(o *object) []*object {
	const most = 12
	all := []*object{o}
	for i := 0; i < len(all) && len(all) < most; i++ {
		c := all[i].class
		if c == nil {
			continue
		}
		if c.resolved == nil {
			c.resolved = unknown
			for _, base := range c.bases {
				if base.Op == ir.Index {
					base = base.Kids[0]
				}
				c.resolved = join(c.resolved, in.evalAt(all[i], base))
			}
		}
		for _, base := range c.resolved.objects {
			if (base.kind == classObject || base.kind == externalObject) && !slices.Contains(all, base) {
				all = append(all, base)
			}
		}
	}
	return all
}

// member reads a field of an instance or class, of which v is the receiver.
func (in *interpreter) member(v *value, o *object, name string) *value {
	own := o.fields[name]
	if o.kind == instanceObject {
		if own != nil && !own.isEmpty() {
			return own
		}
		o = o.owner
	}
	for _, c := range in.lineage(o) {
		if c.kind != classObject {
			continue
		}
		if found := c.fields[name]; found != nil && !found.isEmpty() {
			return in.bound(found, v)
		}
		if t := c.memberType(name); t != nil {
			return in.sampleOf(in.evalAt(c, t))
		}
	}
	if own != nil {
		return unknown
	}
	for _, base := range in.lineage(o) {
		if base.kind == externalObject && in.rules().clients[rootOf(base.name)] {
			return in.external(base.name + "()." + name)
		}
	}
	return nil
}

func (o *object) memberType(name string) *ir.Node {
	for _, m := range o.class.members {
		if m.Text == name {
			return m.Kids[1]
		}
	}
	return nil
}

func (in *interpreter) bound(member, receiver *value) *value {
	f := member.find(is(functionObject))
	if f == nil || f.owner == nil {
		return member
	}
	method := *f
	if method.self = receiver; f.function.property {
		return in.invoke(&method, &call{node: f.function.node})
	}
	return objectValue(&method)
}

// isHarmlessMember knows a field that Go's decoder fills only with a number or a truth value.
func (in *interpreter) isHarmlessMember(o *object, name string) bool {
	if o.kind != instanceObject || o.owner.file.Language != ir.Go {
		return false
	}
	t := o.owner.memberType(name)
	return t != nil && in.schemaOf(in.evalAt(o.owner, t), 0).safe == harmless
}

func (in *interpreter) isEnum(class *object) bool {
	return slices.ContainsFunc(in.lineage(class), func(o *object) bool { return o.kind == externalObject && in.rules().types[o.name] == "enum" })
}

// receiverOf is eval, but for super, whose methods run on the present instance.
func (in *interpreter) receiverOf(n *ir.Node) *value {
	if n.Op == ir.Call {
		if base := in.superOf(n.Kids[0]); base != nil {
			return base
		}
	} else if base := in.superOf(n); base != nil {
		return base
	}
	return in.eval(n)
}

func (in *interpreter) superOf(n *ir.Node) *value {
	if n.Op != ir.Name || n.Text != "super" || in.callee == nil || in.callee.owner == nil {
		return nil
	}
	methods := in.newObject(recordObject)
	for _, base := range slices.Backward(in.lineage(in.callee.owner)[1:]) {
		for _, key := range base.keys {
			if f := base.fields[key].find(is(functionObject)); f != nil && !f.function.property {
				delete(methods.fields, key)
				methods.put(key, in.bound(base.fields[key], in.callee.self))
			}
		}
	}
	return objectValue(methods)
}

func (in *interpreter) superConstructor(callee *ir.Node) *value {
	if base := in.superOf(callee); base != nil {
		return in.field(base, "constructor")
	}
	return nil
}
