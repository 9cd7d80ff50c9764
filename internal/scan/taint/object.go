package taint

import (
	"cmp"
	"slices"

	"stockade.example/stockade/internal/scan/ir"
)

// An object is anything but a string, number or truth value. Its fields only
// ever gain possibilities, whatever path stores in them.
type object struct {
	id   int
	kind objectKind
	name string // an external's, such as "os.path" or "sqlite3.connect()"; or a class's

	fields map[string]*value
	keys   []string
	items  []*value
	// isTuple tells a Go function's several results from a slice.
	isTuple bool
	// ifEmpty holds while a list is empty, because a failed check would have added to it.
	ifEmpty facts
	// tainted says that an argument was stored in it, and stored how often.
	tainted bool
	stored  int

	function *function
	scope    *scope
	file     *ir.File
	self     *value  // a method's receiver
	owner    *object // a method's or instance's class
	tool     *tool   // that a function handles

	class    *class
	module   *module
	pattern  *pattern
	schema   *schema
	resolved []alternative // what a promise was resolved with
	pending  *call         // the call that made a decorator, or a partial function
}

type objectKind uint8

const (
	externalObject objectKind = iota
	listObject
	recordObject
	functionObject
	classObject
	instanceObject
	moduleObject
	patternObject
	schemaObject
	decoratorObject
	resolverObject
)

// Limits on an object.
const (
	maxItems      = 1024
	maxNameLength = 120
)

// anyKey holds what was stored under keys that are not known.
const anyKey = hole

func is(kind objectKind) func(*object) bool { return func(o *object) bool { return o.kind == kind } }

func (o *object) same(other *object) bool {
	return o == other || o.kind == functionObject && o.function == other.function && o.scope == other.scope && o.self == other.self
}

func (in *interpreter) newObject(kind objectKind) *object {
	return &object{id: in.nextID(), kind: kind}
}

func (in *interpreter) newList(items ...*value) *value {
	list := in.newObject(listObject)
	in.steps += len(items) / 8
	list.items, list.tainted = items, slices.ContainsFunc(items, (*value).isTainted)
	return &value{objects: []*object{list}}
}

func (in *interpreter) newPair(key, v *value) *value {
	pair := in.newList(key, v)
	pair.objects[0].isTuple = true
	return pair
}

// external stands for something of a library's, by the name that rules know it by.
func (in *interpreter) external(name string) *value {
	if len(name) > maxNameLength {
		return unknown
	}
	language := in.rules()
	if alias, ok := language.Aliases[name]; ok {
		name = alias
	}
	if text, ok := language.Constants[name]; ok {
		return textValue(text)
	}
	if in.externals[name] == nil {
		o := in.newObject(externalObject)
		o.name = name
		in.externals[name] = &value{objects: []*object{o}}
	}
	return in.externals[name]
}

func (o *object) put(key string, v *value) {
	if o.fields == nil {
		o.fields = map[string]*value{}
	}
	old := o.fields[key]
	if old == nil {
		o.keys = append(o.keys, key)
	}
	o.fields[key] = join(old, v)
	o.tainted = o.tainted || v.isTainted()
}

// store changes an object that others may already hold.
func (in *interpreter) store(o *object, key string, v *value) {
	if o.kind == externalObject || o.kind > moduleObject {
		return
	}
	if v.isTainted() {
		v = v.under(in.facts)
		in.stores++
		o.stored++
		if in.arguments != nil {
			old, items, tainted := o.fields[key], o.items, o.tainted
			in.restore = append(in.restore, func() {
				if o.items, o.tainted = items, tainted; o.fields[key] != nil {
					o.fields[key] = cmp.Or(old, unknown)
				}
			})
		}
	}
	switch {
	case o.kind != listObject:
		o.put(key, v)
	case len(o.items) < maxItems:
		o.items, o.tainted = append(slices.Clip(o.items), v), o.tainted || v.isTainted()
	}
}

func (o *object) members() []*value {
	if o.kind == listObject {
		return o.items
	}
	members := make([]*value, len(o.keys))
	for i, key := range o.keys {
		members[i] = o.fields[key]
	}
	return members
}
