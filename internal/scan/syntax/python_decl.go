package syntax

import (
	"strings"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

func (p *python) imports(out []*ir.Node, n *cst.Node) []*ir.Node {
	from := n.Get("module_name")
	fromName := moduleName(from)
	for part := range n.Parts() {
		if part.Is("wildcard_import") {
			out = append(out, p.node(ir.ImportAll, p.with(ir.Import, fromName)))
		}
		if part.Role != "name" {
			continue
		}
		name := moduleName(part)
		local, _, _ := strings.Cut(name, ".")
		if part.Is("aliased_import") {
			name, local = moduleName(part.Get("name")), part.Get("alias").Source()
		} else if from == nil && name != local {
			// "import a.b" binds only a, but runs b too.
			out = append(out, p.with(ir.Import, name))
			name = local
		}
		value := p.with(ir.Import, name)
		if from != nil {
			value = p.with(ir.Field, name, p.with(ir.Import, fromName))
		}
		out = append(out, p.store(p.name(local), value, nil))
	}
	return out
}

// moduleName drops the spaces and line continuations that a dotted name may have.
func moduleName(n *cst.Node) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r == '\\' {
			return -1
		}
		return r
	}, n.Source())
}

func (p *python) definition(out []*ir.Node, n *cst.Node, decorators []*ir.Node) []*ir.Node {
	if n == nil {
		return append(out, decorators...)
	}
	p.line = n.Line
	name := n.Get("name").Source()
	if n.Is("class_definition") {
		// A Class has no place for decorators, so they are only evaluated.
		for _, d := range decorators {
			if hasEffect(d) {
				out = append(out, d)
			}
		}
		return append(out, p.store(p.name(name), p.class(name, n), nil))
	}
	f := &ir.Func{Name: name, Decorators: decorators, Params: p.parameters(n.Get("parameters"))}
	var body []*ir.Node
	f.Doc, body = p.scope(n.Get("body"))
	f.Body = p.node(ir.Block, body...)
	return append(out, p.store(p.name(name), p.lambda(f), nil))
}

// scope lowers the body of a function or class.
func (p *python) scope(n *cst.Node) (doc string, body []*ir.Node) {
	saved := p.outer
	p.outer = map[string]bool{}
	body = p.statement(nil, n)
	p.outer = saved
	if len(body) > 0 && body[0].Op == ir.Text {
		return body[0].Text, body[1:]
	}
	return "", body
}

func (p *python) class(name string, n *cst.Node) *ir.Node {
	bases := p.node(ir.List)
	for part := range n.Get("superclasses").Parts() {
		if !part.Is("keyword_argument") {
			bases.Kids = append(bases.Kids, p.expression(part))
		}
	}
	class := p.with(ir.Class, name, bases)
	doc, body := p.scope(n.Get("body"))
	if doc != "" {
		text := on(n.Get("body").Line, p.with(ir.Text, doc))
		class.Kids = append(class.Kids, on(text.Line, p.with(ir.Member, "__doc__", text, nil)))
	}
	var rest []*ir.Node
	for _, s := range body {
		if s.Op == ir.Declare && s.Kids[0].Op == ir.Name {
			class.Kids = append(class.Kids, on(s.Line, p.with(ir.Member, s.Kids[0].Text, s.Kids[1], s.Kids[2])))
		} else if len(s.Kids) > 0 {
			rest = append(rest, s)
		}
	}
	if rest != nil {
		class.Kids = append(class.Kids, p.initialiser(rest))
	}
	return class
}

func (p *python) parameters(n *cst.Node) []ir.Param {
	var params []ir.Param
	for part := range n.Parts() {
		target := part
		switch part.Kind {
		case "keyword_separator", "positional_separator", "ERROR":
			continue
		case "typed_parameter", "default_parameter", "typed_default_parameter":
			target = part.First()
		}
		param := ir.Param{Type: p.annotation(part.Get("type")), Default: p.optional(part.Get("value"))}
		if target.Is("list_splat_pattern") {
			param.Rest, target = "*", target.First()
		} else if target.Is("dictionary_splat_pattern") {
			param.Rest, target = "**", target.First()
		}
		param.Target = p.target(p.expression(target))
		params = append(params, param)
	}
	return params
}
