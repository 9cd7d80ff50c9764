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

// field reads v.name.
func (in *interpreter) field(v *value, name string) *value {
	var found *value
	shadowed := false
	for _, o := range v.objects {
		found = join(found, in.fieldOf(v, o, name))
		shadowed = shadowed || len(v.flows) > 0 && in.isHarmlessMember(o, name)
	}
	if len(v.flows) > 0 && !shadowed {
		found = join(found, in.untrustedField(v, name))
	}
	if found == nil {
		return unknown
	}
	return found
}

func (in *interpreter) fieldOf(v *value, o *object, name string) *value {
	switch o.kind {
	case externalObject:
		if name == "default" {
			return in.external(o.name)
		}
		return in.external(o.name + "." + name)
	case moduleObject:
		return in.exported(o.module, name)
	case instanceObject, classObject:
		return in.member(v, o, name)
	case schemaObject:
		return in.schemaField(o, name)
	}
	if o.kind == listObject && name == "length" {
		return lengthOf(v)
	} else if found := o.fields[name]; found != nil {
		return found
	}
	return o.fields[anyKey]
}

// lengthOf is a number that shows something only if a validator collects its errors in the list.
func lengthOf(list *value) *value {
	if len(list.objects) != 1 || len(list.objects[0].ifEmpty) == 0 {
		return unknown
	}
	return &value{when: &outcomes{ifFalse: list.objects[0].ifEmpty}, marks: steered | isCount}
}

// untrustedField takes a request apart, or else gives a part of an argument.
func (in *interpreter) untrustedField(v *value, name string) *value {
	part := &value{}
	for _, f := range v.flows {
		role, property := plainText, in.rules().properties[name]
		switch o := f.origin; {
		case o.role == wholeRequest || o.role == requestParams:
			var ok bool
			if role, ok = requestParts[name]; !ok {
				continue
			}
		case o.role == allArguments || o.role == allHeaders:
		case property == "number":
			continue
		case f.view&parsedURL != 0 && property == "host":
			role, name = urlHost, madeBy+"host"
		case f.view&parsedURL != 0 && property == "scheme":
			role = urlScheme
		case f.view&parsedURL != 0 && property == "whole", f.view&normalised != 0 && property == "folder":
			part.flows = append(part.flows, f)
			continue
		case f.view&parsedURL != 0:
			f.safe |= knownHost
		case property == "pieces":
			role = eachPiece
		case property == "file" && f.view&pathObject != 0:
			f.safe, f.view = f.safe|noSlash, f.view&^(based|normalised)
		case property == "folder" && f.view&pathObject != 0:
			part.flows = append(part.flows, f)
			continue
		}
		f.origin, f.view = in.partOf(f.origin, name, role), f.view&^parsedURL
		part.flows = append(part.flows, f)
	}
	return part
}

var requestParts = map[string]originRole{
	"params": requestParams, "Params": requestParams, "arguments": allArguments, "Arguments": allArguments,
	"name": toolName, "Name": toolName, "uri": plainText, "URI": plainText,
}

// index reads v[key]. What a table holds is the server's, whoever chose the key.
func (in *interpreter) index(v, key *value) *value {
	text, exact := key.exact()
	if exact && key.marks&isString != 0 {
		return in.field(v, text)
	}
	var found *value
	for _, o := range v.objects {
		n := slices.Index([]string{"0", "1", "2", "3"}, text)
		switch {
		case o.kind == listObject && n >= 0 && n < len(o.items):
			found = join(found, o.items[n])
		case (o.kind == moduleObject || o.kind == instanceObject) && isToolName(key):
			found = join(found, in.handlersIn(v, o, key))
		case o.kind == listObject || o.kind == recordObject:
			found = join(found, in.anyMember(o, isToolName(key)))
		}
	}
	if len(v.flows) > 0 {
		found = join(found, (&value{flows: v.flows}).changed(func(f *flow) {
			if text == "0" {
				f.origin = in.partOf(f.origin, text, firstPiece)
			} else if exact {
				f.origin = in.partOf(f.origin, text, plainText)
			}
		}))
	}
	entry := value{}
	if found != nil {
		entry = *found
	}
	entry.truth = either
	if len(key.flows) > 0 && !v.isTainted() {
		entry.when, entry.marks = test(key, harmless, 0).when, entry.marks|steered
	}
	return &entry
}

func isToolName(v *value) bool {
	return slices.ContainsFunc(v.flows, func(f flow) bool { return f.origin.role == toolName })
}

// anyMember joins what a list or record holds. In a table of handlers, each key names a tool.
func (in *interpreter) anyMember(o *object, byTool bool) (all *value) {
	for i, member := range o.members() {
		if f := member.find(is(functionObject)); byTool && f != nil && f.tool == nil && o.kind == recordObject && o.keys[i] != anyKey {
			f.tool = in.toolNamed(o.keys[i], f.file, f.function.node)
		}
		if instance := member.find(is(instanceObject)); byTool && instance != nil && o.kind == recordObject && o.keys[i] != anyKey {
			in.toolNamed(o.keys[i], instance.owner.file, instance.owner.class.node).listed = true
		}
		all = join(all, member)
	}
	in.steps += len(o.items) + len(o.keys)
	return all
}

// elements are what a loop over v would meet, in order where that is known.
func (in *interpreter) elements(v *value) (items []*value) {
	for _, o := range v.objects {
		switch {
		case o.kind == listObject:
			items = append(items, o.items...)
		case o.kind == recordObject:
			for _, key := range o.keys {
				items = append(items, textValue(key))
			}
		}
	}
	if len(v.flows) > 0 || len(items) == 0 {
		items = append(items, &value{flows: v.flows})
	}
	return items[:min(len(items), maxItems)]
}

// entriesOf gives a List of key and value for each member of v.
func (in *interpreter) entriesOf(v *value) (entries []*value) {
	for _, o := range v.objects {
		if o.kind != listObject && o.kind != recordObject && o.kind != moduleObject {
			continue
		}
		for i, member := range o.members() {
			key := unknown
			if o.kind != listObject {
				key = textValue(o.keys[i])
			}
			entries = append(entries, in.newPair(key, member))
		}
	}
	if len(v.flows) > 0 || len(entries) == 0 {
		entries = append(entries, in.newPair(in.part(v, "key", plainText), &value{flows: v.flows}))
	}
	return entries[:min(len(entries), maxItems)]
}

// part is something made from v that checks on v cover, but whose own checks may not cover v.
func (in *interpreter) part(v *value, key string, role originRole) *value {
	return (&value{flows: v.deepFlows()}).changed(func(f *flow) { f.origin = in.partOf(f.origin, madeBy+key, role) })
}
