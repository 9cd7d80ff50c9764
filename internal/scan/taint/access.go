package taint

import (
	"slices"

	"stockade.example/stockade/internal/scan/ir"
)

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
		switch o.kind {
		case listObject:
			items = append(items, o.items...)
		case recordObject:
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

// requestHeaders knows an incoming request by its usual names, since its type is seldom written.
func (in *interpreter) requestHeaders(n *ir.Node, holder *value) *value {
	r, named := in.rules(), n.Kids[0]
	switch {
	case r.properties[n.Text] == "headers" && (holder.marks&isRequest != 0 || (named.Op == ir.Name || named.Op == ir.Field) && r.requests[named.Text]):
		return in.headerSource(n)
	case n.Text == "requestInfo":
		return &value{marks: isRequest}
	}
	return nil
}

func (in *interpreter) headerSource(n *ir.Node) *value {
	if in.headers[n] == nil {
		in.headers[n] = in.newOrigin("headers", allHeaders)
	}
	return in.source(in.headers[n], n, "the request is read here")
}

func (in *interpreter) source(o *origin, n *ir.Node, note string) *value {
	return &value{flows: []flow{{origin: o, trail: &trail{Step: in.step(n, note)}}}}
}
