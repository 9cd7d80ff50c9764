package syntax

import (
	"context"
	"slices"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

// javascript lowers one JavaScript or TypeScript file.
type javascript struct {
	*builder
	// hoisted and exported are what goes at the top and at the end of the current Block.
	hoisted, exported []*ir.Node
}

func lowerJavaScript(ctx context.Context, b *builder, grammar cst.Grammar, source string) (*ir.Node, error) {
	tree, err := cst.Parse(ctx, grammar, source)
	if err != nil {
		return nil, err
	}
	b.lose(tree.ErrorLine)
	return (&javascript{builder: b}).block(tree.Root), nil
}

func (j *javascript) block(n *cst.Node) *ir.Node {
	inner := javascript{builder: j.builder}
	body := inner.statement(nil, n)
	if inner.hoisted != nil || inner.exported != nil {
		body = slices.Concat(inner.hoisted, body, inner.exported)
	}
	return j.node(ir.Block, body...)
}

// statement appends what n lowers to.
func (j *javascript) statement(out []*ir.Node, n *cst.Node) []*ir.Node {
	if n == nil {
		return out
	}
	outer, ok := j.enter(n.Line)
	if !ok {
		return out
	}
	defer j.leave(outer)
	switch n.Kind {
	case "program", "statement_block", "expression_statement", "sequence_expression", "else_clause",
		"lexical_declaration", "variable_declaration", "ERROR":
		for part := range n.Parts() {
			out = j.statement(out, part)
		}
		return out
	case "empty_statement", "debugger_statement", "hash_bang_line", "interface_declaration",
		"type_alias_declaration", "ambient_declaration", "function_signature":
		return out
	case "internal_module", "module", "finally_clause":
		return j.statement(out, n.Get("body"))
	case "import_statement":
		j.imports(n)
		return out
	case "import_alias":
		return append(out, j.declare(n.First().Source(), j.expression(n.Last())))
	case "export_statement":
		return j.export(out, n)
	case "variable_declarator":
		target := j.pattern(n.Get("name"))
		return append(out, j.node(ir.Declare, target, storedIn(target, j.optional(n.Get("value"))), j.annotation(n.Get("type"))))
	case "function_declaration", "generator_function_declaration":
		j.hoisted = append(j.hoisted, j.declare(n.Get("name").Source(), j.function(n)))
		return out
	case "class_declaration", "abstract_class_declaration":
		return append(append(out, j.decorators(n)...), j.declare(n.Get("name").Source(), j.class(n)))
	case "enum_declaration":
		return append(out, j.declare(n.Get("name").Source(), j.enum(n.Get("body"))))
	case "return_statement":
		return append(out, j.node(ir.Return, j.optional(n.First())))
	case "throw_statement":
		return append(out, j.node(ir.Throw, j.optional(n.First())))
	case "break_statement":
		return append(out, j.node(ir.Break))
	case "continue_statement":
		return append(out, j.node(ir.Continue))
	case "labeled_statement":
		body := n.Get("body")
		if body.Is("statement_block") || body.Is("if_statement") || body.Is("try_statement") {
			// Like a switch, it runs once and can be broken out of.
			return append(out, j.with(ir.Loop, "switch", nil, nil, j.block(body)))
		}
		return j.statement(out, body)
	case "with_statement":
		return j.statement(append(out, j.expression(n.Get("object"))), n.Get("body"))
	case "if_statement":
		return append(out, j.conditional(n))
	case "switch_statement":
		return j.selection(out, n)
	case "for_statement", "for_in_statement", "while_statement", "do_statement":
		return j.repetition(out, n)
	case "try_statement":
		return append(out, j.try(n))
	}
	return append(out, j.expression(n))
}

func (j *javascript) module(source *cst.Node) *ir.Node {
	return j.with(ir.Import, j.expression(source).Text)
}

func (j *javascript) imports(n *cst.Node) {
	if clause := n.Find("import_require_clause"); clause != nil {
		j.hoisted = append(j.hoisted, j.declare(clause.First().Source(), j.module(clause.Last())))
		return
	}
	module := j.module(n.Get("source"))
	before := len(j.hoisted)
	for part := range n.Find("import_clause").Parts() {
		switch part.Kind {
		case "identifier":
			j.hoisted = append(j.hoisted, j.declare(part.Text, j.with(ir.Field, "default", j.again(module))))
		case "namespace_import":
			j.hoisted = append(j.hoisted, j.declare(part.First().Source(), j.again(module)))
		case "named_imports":
			j.hoisted = j.specifiers(j.hoisted, part, module)
		}
	}
	if len(j.hoisted) == before {
		j.hoisted = append(j.hoisted, module)
	}
}

// specifiers lowers {a as b}, whose names come from the module or, if that is nil, from this file.
func (j *javascript) specifiers(out []*ir.Node, n *cst.Node, module *ir.Node) []*ir.Node {
	for part := range n.Parts() {
		if part.Get("name") == nil {
			continue
		}
		name := j.key(part.Get("name")).Text
		alias := name
		if part.Get("alias") != nil {
			alias = j.key(part.Get("alias")).Text
		}
		if module != nil {
			out = append(out, j.declare(alias, j.with(ir.Field, name, j.again(module))))
		} else if alias != name {
			out = append(out, j.declare(alias, j.name(name)))
		}
	}
	return out
}

func (j *javascript) export(out []*ir.Node, n *cst.Node) []*ir.Node {
	out = append(out, j.decorators(n)...)
	if declaration := n.Get("declaration"); declaration != nil {
		out = j.statement(out, declaration)
		isType := declaration.Is("interface_declaration") || declaration.Is("function_signature")
		if n.Find("default") != nil && !isType {
			out = append(out, j.declare("default", j.name(declaration.Get("name").Source())))
		}
		return out
	}
	if value := n.Get("value"); value != nil {
		return append(out, j.declare("default", called("default", j.expression(value))))
	}
	var module *ir.Node
	if source := n.Get("source"); source != nil {
		module = j.module(source)
	}
	switch clause, namespace := n.Find("export_clause"), n.Find("namespace_export"); {
	case clause != nil:
		// The names may be defined further down.
		j.exported = j.specifiers(j.exported, clause, module)
	case module != nil && namespace != nil:
		out = append(out, j.declare(j.key(namespace.First()).Text, module))
	case module != nil:
		out = append(out, j.node(ir.ImportAll, module))
	case n.Find("namespace") == nil: // export = value
		out = append(out, j.node(ir.Assign, j.with(ir.Field, "exports", j.name("module")), j.expression(n.Last())))
	}
	return out
}

func (j *javascript) conditional(n *cst.Node) *ir.Node {
	var arms []arm
	for ; n.Is("if_statement"); n = n.Get("alternative").First() {
		arms = append(arms, arm{line: n.Line, test: j.expression(n.Get("condition")), body: j.block(n.Get("consequence"))})
	}
	if n == nil {
		return j.chain(arms, nil)
	}
	return j.chain(arms, j.block(n))
}

func (j *javascript) selection(out []*ir.Node, n *cst.Node) []*ir.Node {
	subject := ""
	if value := j.expression(n.Get("value")); value.Op != ir.True {
		subject = j.fresh()
		out = append(out, j.declare(subject, value))
	}
	var arms []arm
	for clause := range n.Get("body").Parts() {
		a := arm{line: clause.Line}
		if clause.Is("ERROR") {
			a.test = j.node(ir.Other)
		}
		var body []*ir.Node
		for part := range clause.Parts() {
			if part.Role == "value" {
				a.test = j.equals(subject, j.expression(part))
			} else {
				body = j.statement(body, part)
			}
		}
		a.body = j.node(ir.Block, body...)
		a.falls = !leaves(a.body)
		arms = append(arms, a)
	}
	return append(out, j.cases(arms))
}

func (j *javascript) repetition(out []*ir.Node, n *cst.Node) []*ir.Node {
	if n.Is("for_in_statement") {
		loop := j.node(ir.Loop, j.pattern(n.Get("left")), j.expression(n.Get("right")), j.block(n.Get("body")))
		if n.Get("operator").Is("in") {
			loop.Text = "keys"
		}
		return append(out, loop)
	}
	out = j.statement(out, n.Get("initializer"))
	condition := n.Get("condition")
	if condition.Is("expression_statement") || condition.Is("empty_statement") {
		condition = condition.First()
	}
	test, body := j.while(j.optional(condition)), j.block(n.Get("body")).Kids
	if n.Is("do_statement") {
		return append(out, j.loop(append(body, test...)))
	}
	return append(out, j.loop(j.statement(append(test, body...), n.Get("increment"))))
}

func (j *javascript) try(n *cst.Node) *ir.Node {
	try := j.node(ir.Try, j.block(n.Get("body")), nil)
	if clause := n.Get("handler"); clause != nil {
		handler := on(clause.Line, j.block(clause.Get("body")))
		if caught := clause.Get("parameter"); caught != nil {
			handler.Kids = slices.Insert(handler.Kids, 0, on(clause.Line, j.node(ir.Declare, j.pattern(caught), j.node(ir.Other), nil)))
		}
		try.Kids = append(try.Kids, handler)
	}
	if clause := n.Get("finalizer"); clause != nil {
		try.Kids[1] = j.block(clause)
	}
	return try
}
