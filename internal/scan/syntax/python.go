package syntax

import (
	"context"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

// python lowers one Python file.
type python struct {
	*builder
	// outer holds the names that the current function has declared global or nonlocal.
	outer map[string]bool
}

func lowerPython(ctx context.Context, b *builder, source string) (*ir.Node, error) {
	tree, err := cst.Parse(ctx, cst.Python, source)
	if err != nil {
		return nil, err
	}
	b.lose(tree.ErrorLine)
	return (&python{builder: b}).block(tree.Root), nil
}

func (p *python) block(n *cst.Node) *ir.Node { return p.node(ir.Block, p.statement(nil, n)...) }

// statement appends what n lowers to.
func (p *python) statement(out []*ir.Node, n *cst.Node) []*ir.Node {
	if n == nil {
		return out
	}
	outer, ok := p.enter(n.Line)
	if !ok {
		return out
	}
	defer p.leave(outer)
	switch n.Kind {
	case "module", "block", "expression_statement", "ERROR":
		for part := range n.Parts() {
			out = p.statement(out, part)
		}
		return out
	case "else_clause", "finally_clause":
		return p.statement(out, n.Last())
	case "pass_statement", "future_import_statement":
		return out
	case "global_statement", "nonlocal_statement":
		for name := range n.Parts() {
			if p.outer != nil {
				p.outer[name.Text] = true
			}
		}
		return out
	case "import_statement", "import_from_statement":
		return p.imports(out, n)
	case "function_definition", "class_definition":
		return p.definition(out, n, nil)
	case "decorated_definition":
		var decorators []*ir.Node
		for part := range n.Parts() {
			if part.Is("decorator") {
				decorators = append(decorators, p.expression(part.First()))
			}
		}
		return p.definition(out, n.Get("definition"), decorators)
	case "type_alias_statement":
		return append(out, p.store(p.expression(n.First()), p.expression(n.Last()), nil))
	case "return_statement":
		return append(out, p.node(ir.Return, p.optional(n.First())))
	case "raise_statement":
		return append(out, p.node(ir.Throw, p.optional(n.First())))
	case "assert_statement":
		var message *ir.Node
		if n.Last() != n.First() {
			message = p.expression(n.Last())
		}
		return append(out, p.when(p.node(ir.Not, p.expression(n.First())), p.node(ir.Throw, message)))
	case "break_statement":
		return append(out, p.node(ir.Break))
	case "continue_statement":
		return append(out, p.node(ir.Continue))
	case "print_statement", "exec_statement":
		return append(out, p.call(p.name(strings.TrimSuffix(n.Kind, "_statement")), p.expressions(n)...))
	case "if_statement":
		return append(out, p.conditional(n))
	case "for_statement", "while_statement":
		return p.repetition(out, n)
	case "try_statement":
		return append(out, p.try(n))
	case "with_statement":
		out = append(out, p.expressions(n.Find("with_clause"))...)
		return p.statement(out, n.Get("body"))
	case "match_statement":
		return p.match(out, n)
	}
	return append(out, p.expression(n))
}

// store makes a Declare if the target binds a local name, and otherwise an Assign.
func (p *python) store(target, value, declared *ir.Node) *ir.Node {
	target = p.target(target)
	value = storedIn(target, value)
	local, outer := p.binds(target)
	if local != nil && !outer || value == nil {
		return p.node(ir.Declare, target, value, declared)
	}
	assign := p.node(ir.Assign, target, value)
	if local == nil {
		return assign
	}
	// Only some of the names are local, so those are declared first.
	var declares []*ir.Node
	for _, name := range local {
		declares = append(declares, p.declare(name, nil))
	}
	return p.node(ir.Other, append(declares, assign)...)
}

// binds returns the local names of a target, and whether it has others.
func (p *python) binds(target *ir.Node) (local []string, outer bool) {
	switch {
	case target.Op == ir.Name && p.outer[target.Text]:
		return nil, true
	case target.Op == ir.Name:
		return []string{target.Text}, false
	case target.Op == ir.List || target.Op == ir.Spread:
		for _, kid := range target.Kids {
			l, o := p.binds(kid)
			local, outer = append(local, l...), outer || o
		}
	}
	return local, outer
}

func (p *python) conditional(n *cst.Node) *ir.Node {
	branch := func(n *cst.Node) arm {
		return arm{line: n.Line, test: p.expression(n.Get("condition")), body: p.block(n.Get("consequence"))}
	}
	arms := []arm{branch(n)}
	var otherwise *ir.Node
	for part := range n.Parts() {
		if part.Is("elif_clause") {
			arms = append(arms, branch(part))
		} else if part.Is("else_clause") {
			otherwise = p.block(part)
		}
	}
	return p.chain(arms, otherwise)
}

func (p *python) repetition(out []*ir.Node, n *cst.Node) []*ir.Node {
	if n.Is("for_statement") {
		target := p.target(p.expression(n.Get("left")))
		out = append(out, p.node(ir.Loop, target, p.expression(n.Get("right")), p.block(n.Get("body"))))
	} else {
		out = append(out, p.loop(p.statement(p.while(p.expression(n.Get("condition"))), n.Get("body"))))
	}
	if otherwise := n.Get("alternative"); otherwise != nil {
		// A break skips it.
		out = append(out, p.when(p.node(ir.Other), p.statement(nil, otherwise)...))
	}
	return out
}

func (p *python) try(n *cst.Node) *ir.Node {
	body := p.block(n.Get("body"))
	try := p.node(ir.Try, body, nil)
	for part := range n.Parts() {
		switch part.Kind {
		case "else_clause":
			body.Kids = p.statement(body.Kids, part)
		case "finally_clause":
			try.Kids[1] = p.block(part)
		case "except_clause", "except_group_clause":
			try.Kids = append(try.Kids, on(part.Line, p.handler(part)))
		}
	}
	return try
}

func (p *python) handler(clause *cst.Node) *ir.Node {
	var body []*ir.Node
	var name *cst.Node
	caught := clause.First()
	if caught.Is("as_pattern") {
		caught, name = caught.First(), caught.Last()
	}
	if !caught.Is("block") {
		if kinds := p.expression(caught); hasEffect(kinds) {
			body = append(body, kinds)
		}
	}
	if name != nil {
		body = append(body, on(clause.Line, p.store(p.expression(name), p.node(ir.Other), nil)))
	}
	return p.node(ir.Block, p.statement(body, clause.Find("block"))...)
}
