package taint

import "stockade.example/stockade/internal/scan/ir"

// sampleOf gives some value of a type.
func (in *interpreter) sampleOf(t *value) *value {
	if o := t.find(is(classObject)); o != nil {
		if c := o.class; c.sample == nil && !c.busy {
			from := in.state
			c.busy = true
			c.sample = in.construct(o, &call{node: &ir.Node{}})
			c.busy, in.state = false, from
		}
		return join(unknown, o.class.sample)
	}
	if o := t.find(is(schemaObject)); o != nil && o.schema.inner != nil {
		return in.sampleOf(o.schema.inner)
	}
	if o := t.find(is(externalObject)); o != nil {
		if o.name == "strings.Builder" || o.name == "bytes.Buffer" {
			return in.newList()
		}
		if _, ok := in.rules().libraries[rootOf(o.name)]; ok {
			return in.external(o.name + "()")
		}
	}
	return unknown
}

func (in *interpreter) withSampleReceiver(f *object) *object {
	if f.owner == nil || f.self != nil {
		return f
	}
	method := *f
	method.self = in.sampleOf(objectValue(f.owner))
	return &method
}

func (in *interpreter) newInstance(class *object) *value {
	o := in.newObject(instanceObject)
	o.owner = class
	return objectValue(o)
}

func (in *interpreter) constructorOf(class *object, self *value) *value {
	for _, c := range in.lineage(class) {
		for _, name := range []string{"constructor", "__init__"} {
			if f := c.fields[name]; f != nil {
				return in.bound(f, self)
			}
		}
	}
	return nil
}

func (in *interpreter) construct(class *object, c *call) *value {
	if class.file.Language == ir.Go && len(c.args) == 1 {
		return c.args[0] // a conversion
	}
	if in.isEnum(class) && len(c.args) == 1 {
		in.learn(c.args[0], harmless)
		return unknown
	}
	v := in.newInstance(class)
	if constructor := in.constructorOf(class, v); constructor != nil {
		in.callValue(constructor, c)
	} else {
		in.fill(v, c)
	}
	if class.class.sample == nil && !v.isTainted() {
		class.class.sample = v
	}
	if class.file.Language != ir.Go {
		in.declareTool(v, c.node)
	}
	return v
}

// fill does what a data class's constructor would, validation included.
func (in *interpreter) fill(v *value, c *call) {
	o := v.objects[0]
	for i, m := range o.owner.class.members {
		if i < len(c.args) {
			o.put(m.Text, c.args[i])
		}
	}
	if c.keywords == nil {
		return
	}
	in.copyInto(o, c.keywords)
	if v.flows = c.keywords.flows; v.isTainted() {
		in.validate(in.schemaOf(objectValue(o.owner), 0), v)
	}
}

// make is Go's composite literal.
func (in *interpreter) make(n *ir.Node) *value {
	t, content := in.eval(n.Kids[0]), in.eval(n.Kids[1])
	class := t.find(is(classObject))
	if class == nil || len(class.class.members) == 0 && len(class.class.bases) > 0 {
		in.registerRecord(content, n)
		return content
	}
	v := in.newInstance(class)
	if list := content.find(is(listObject)); list != nil {
		in.fill(v, &call{args: list.items})
	}
	in.copyInto(v.objects[0], content)
	if class.class.sample == nil && !v.isTainted() {
		class.class.sample = v
	}
	return v
}
