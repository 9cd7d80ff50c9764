package checks

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/scan/ir"
)

// bind records that a target may hold a value, taking patterns apart.
func (p *project) bind(target, value *node, local bool) {
	switch target.Op {
	case ir.Name:
		scope := target.fn
		if _, owner := scope.lookup(target.Text); !local && owner != nil {
			scope = owner
		} else if !local {
			scope = scope.file.top
		}
		if scope.bound == nil {
			scope.bound = map[string][]*node{}
		}
		values := scope.bound[target.Text]
		if value.exists() {
			values = append(values, value)
			if scope.outer == nil && !imported(value.Node) {
				p.globals[target.Text] = append(p.globals[target.Text], value)
			}
		}
		scope.bound[target.Text] = values
	case ir.Field:
		if value.exists() {
			p.members[target.key()] = append(p.members[target.key()], value)
		}
	case ir.Default:
		p.bind(target.kid(0), value, local)
		p.bind(target.kid(0), target.kid(1), local)
	case ir.Record:
		for _, pair := range target.from(0) {
			part := value
			if pair.Op == ir.Pair && value.exists() {
				part = value.parent().child(&ir.Node{Op: ir.Field, Line: pair.Line, Text: pair.Text, Kids: []*ir.Node{value.Node}})
			}
			p.bind(pair.kid(0), part, local)
		}
	case ir.List:
		for i, part := range target.from(0) {
			switch {
			case value.Op == ir.List:
				p.bind(part, value.kid(i), local)
			case i == 0 || value.Op == ir.Index || !target.in(ir.Go): // Go's later results are errors and flags
				p.bind(part, value, local)
			default:
				p.bind(part, value.child(nil), local)
			}
		}
	}
}

// noteFields records what is given for the fields of a Python class that has no constructor, such as a dataclass.
func (p *project) noteFields(class *node) {
	members := class.from(1)
	if !class.in(ir.Python) || slices.ContainsFunc(members, func(m *node) bool { return m.Text == "__init__" }) {
		return
	}
	fields := slices.DeleteFunc(members, func(m *node) bool { return !m.kid(1).exists() })
	for _, call := range p.makings(class.Text) {
		for i, field := range fields {
			value := call.arg(i)
			if !value.exists() {
				value = call.option(field.key())
			}
			if value.exists() {
				p.members[field.key()] = append(p.members[field.key()], value)
			}
		}
	}
}

// noteOption records the default of a command-line option, as that of the field which will hold it.
func (p *project) noteOption(call *node) {
	name, value := call.arg(0), call.option
	var initial *node
	switch call.name() {
	case "add_argument", "option", "add_option":
		if long := call.arg(1); long.Op == ir.Text && strings.HasPrefix(long.Text, "--") {
			name = long
		}
		if initial = value("default"); !initial.exists() && call.in(ir.JavaScript) {
			initial = call.arg(2)
		}
	case "StringVar", "BoolVar":
		p.bind(name, call.arg(2), false)
		return
	default:
		return
	}
	if name.Op == ir.Text && initial.exists() {
		flag, _, _ := strings.Cut(name.Text[strings.LastIndex(name.Text, "--")+1:], " ")
		p.members[pin.Plain(flag)] = append(p.members[pin.Plain(flag)], initial)
	}
}

// lookup returns the values of a variable, and the scope that owns it, or nil.
func (f *function) lookup(name string) ([]*node, *function) {
	for ; f != nil; f = f.outer {
		if values, ok := f.bound[name]; ok {
			return values, f
		}
	}
	return nil, nil
}
