package syntax

import (
	"slices"
	"strconv"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

// function lowers a function, arrow function or method.
func (j *javascript) function(n *cst.Node) *ir.Node {
	f := &ir.Func{Arrow: n.Is("arrow_function")}
	if name := n.Get("name"); name.Is("identifier") {
		f.Name = name.Text
	}
	if only := n.Get("parameter"); only != nil {
		f.Params = []ir.Param{{Target: j.pattern(only)}}
	}
	var properties []*ir.Node
	for part := range n.Get("parameters").Parts() {
		target := part.Get("pattern")
		if target == nil || target.Is("this") {
			continue
		}
		param := ir.Param{Type: j.annotation(part.Get("type")), Default: j.optional(part.Get("value"))}
		if target.Is("rest_pattern") {
			param.Rest, target = "*", target.First()
		}
		param.Target = j.pattern(target)
		f.Params = append(f.Params, param)
		if target.Is("identifier") && (part.Find("accessibility_modifier") != nil || part.Find("readonly") != nil) {
			properties = append(properties, j.node(ir.Assign, j.with(ir.Field, target.Text, j.name("this")), j.name(target.Text)))
		}
	}
	if body := n.Get("body"); body.Is("statement_block") {
		f.Body = j.block(body)
	} else {
		value := j.expression(body)
		f.Body = j.node(ir.Block, on(value.Line, j.node(ir.Return, value)))
	}
	f.Body.Kids = slices.Insert(f.Body.Kids, 0, properties...)
	return on(n.Line, j.lambda(f))
}

func (j *javascript) decorators(n *cst.Node) []*ir.Node {
	var out []*ir.Node
	for part := range n.Parts() {
		if part.Is("decorator") {
			out = append(out, j.expression(part.First()))
		}
	}
	return out
}

func (j *javascript) class(n *cst.Node) *ir.Node {
	bases := j.node(ir.List)
	if base := n.Find("class_heritage").Find("extends_clause"); base != nil {
		bases.Kids = append(bases.Kids, j.expression(base.First()))
	}
	class := j.with(ir.Class, n.Get("name").Source(), bases)
	var decorators []*ir.Node
	for part := range n.Get("body").Parts() {
		var value, declared *ir.Node
		switch part.Kind {
		case "decorator":
			decorators = append(decorators, j.expression(part.First()))
			continue
		case "class_static_block", "ERROR":
			if !part.Is("ERROR") {
				part = part.Last()
			}
			class.Kids = append(class.Kids, j.initialiser(j.block(part).Kids))
			continue
		case "method_definition":
			value = j.function(part)
		case "public_field_definition":
			value, declared = j.optional(part.Get("value")), j.annotation(part.Get("type"))
		default:
			continue
		}
		if value != nil && value.Op == ir.Lambda {
			value.Func.Decorators = slices.Concat(decorators, j.decorators(part))
		}
		decorators = nil
		name := ""
		if key := j.key(part.Get("name")); key.Op == ir.Text || key.Op == ir.Number {
			name = key.Text
		} else if hasEffect(key) {
			class.Kids = append(class.Kids, j.initialiser([]*ir.Node{key}))
		}
		class.Kids = append(class.Kids, on(part.Line, j.with(ir.Member, name, called(name, value), declared)))
	}
	return class
}

func (j *javascript) enum(body *cst.Node) *ir.Node {
	record := j.node(ir.Record)
	next := 0
	for part := range body.Parts() {
		name, value := part, j.with(ir.Number, strconv.Itoa(next))
		if part.Is("enum_assignment") {
			name, value = part.Get("name"), j.expression(part.Get("value"))
		}
		if number, err := strconv.Atoi(value.Text); err == nil {
			next = number + 1
		}
		record.Kids = append(record.Kids, j.pair(j.key(name), value))
	}
	return record
}

// annotation lowers a TypeScript type that is a name, perhaps with arguments or made optional. Any other is nil.
func (j *javascript) annotation(n *cst.Node) *ir.Node {
	for n != nil {
		switch n.Kind {
		case "type_identifier", "predefined_type":
			return on(n.Line, j.name(n.Text))
		case "nested_type_identifier":
			return j.expression(n)
		case "type_annotation", "parenthesized_type", "generic_type":
			n = n.First()
		case "union_type":
			if last := n.Last().Source(); last != "null" && last != "undefined" {
				return nil
			}
			n = n.First()
		default:
			return nil
		}
	}
	return nil
}

// pattern lowers the target of a declaration or assignment.
func (j *javascript) pattern(n *cst.Node) *ir.Node {
	if n == nil {
		return j.name(unreadable)
	}
	outer, ok := j.enter(n.Line)
	if !ok {
		return j.name(unreadable)
	}
	defer j.leave(outer)
	switch n.Kind {
	case "array_pattern":
		list := j.node(ir.List)
		for _, kid := range n.Kids {
			if kid.Is(",") {
				list.Kids = append(list.Kids, j.name(j.fresh()))
			} else if kid.Named {
				list.Kids = append(list.Kids, j.element(kid))
			}
		}
		return list
	case "object_pattern":
		record := j.node(ir.Record)
		for part := range n.Parts() {
			var entry *ir.Node
			switch part.Kind {
			case "pair_pattern":
				entry = j.pair(j.key(part.Get("key")), j.defaulted(part.Get("value")))
			case "object_assignment_pattern":
				entry = j.pair(j.key(part.Get("left")), j.defaulted(part))
			case "rest_pattern":
				entry = j.element(part)
			default:
				entry = j.pair(j.key(part), j.pattern(part))
			}
			record.Kids = append(record.Kids, entry)
		}
		return record
	}
	return j.target(j.expression(n))
}

// element lowers a target inside another.
func (j *javascript) element(n *cst.Node) *ir.Node {
	if n.Is("rest_pattern") {
		return j.node(ir.Spread, j.pattern(n.First()))
	}
	return j.defaulted(n)
}

func (j *javascript) defaulted(n *cst.Node) *ir.Node {
	if n.Is("assignment_pattern") || n.Is("object_assignment_pattern") {
		return j.node(ir.Default, j.pattern(n.Get("left")), j.expression(n.Get("right")))
	}
	return j.pattern(n)
}
