package syntax

import (
	"go/ast"
	"go/token"
	"slices"

	"stockade.example/stockade/internal/scan/ir"
)

func (g *golang) block(list []ast.Stmt) *ir.Node { return g.node(ir.Block, g.statements(nil, list)...) }

func (g *golang) statements(out []*ir.Node, list []ast.Stmt) []*ir.Node {
	for _, s := range list {
		out = g.statement(out, s)
	}
	return out
}

// statement appends what a statement, which may be nil, lowers to.
func (g *golang) statement(out []*ir.Node, statement ast.Stmt) []*ir.Node {
	if statement == nil {
		return out
	}
	outer, ok := g.enter(g.lineOf(statement.Pos()))
	if !ok {
		return out
	}
	defer g.leave(outer)
	switch s := statement.(type) {
	case *ast.BlockStmt:
		return g.statements(out, s.List)
	case *ast.LabeledStmt:
		return g.statement(out, s.Stmt)
	case *ast.DeclStmt:
		if d, ok := s.Decl.(*ast.GenDecl); ok {
			return g.specs(out, d)
		}
	case *ast.ExprStmt:
		return append(out, g.expression(s.X))
	case *ast.GoStmt:
		return append(out, g.expression(s.Call))
	case *ast.DeferStmt:
		return append(out, g.expression(s.Call))
	case *ast.SendStmt:
		// A channel is treated as a list, which a send adds to and a receive reads.
		return append(out, g.node(ir.Assign, g.node(ir.Index, g.expression(s.Chan), g.node(ir.Other)), g.expression(s.Value)))
	case *ast.IncDecStmt:
		target := g.target(g.expression(s.X))
		return append(out, g.node(ir.Assign, target, g.node(ir.Other, g.again(target))))
	case *ast.AssignStmt:
		return append(out, g.assignment(s))
	case *ast.ReturnStmt:
		return append(out, g.node(ir.Return, g.returned(s)))
	case *ast.BranchStmt:
		switch s.Tok {
		case token.BREAK:
			return append(out, g.node(ir.Break))
		case token.CONTINUE:
			return append(out, g.node(ir.Continue))
		}
	case *ast.IfStmt:
		return append(out, g.conditional(s))
	case *ast.ForStmt:
		out = g.statement(out, s.Init)
		var body []*ir.Node
		if s.Cond != nil {
			body = g.while(g.expression(s.Cond))
		}
		return append(out, g.loop(g.statement(g.statements(body, s.Body.List), s.Post)))
	case *ast.RangeStmt:
		targets := g.node(ir.List, g.name("_"), g.name("_"))
		for i, e := range []ast.Expr{s.Key, s.Value} {
			if e != nil {
				targets.Kids[i] = g.target(g.expression(e))
			}
		}
		return append(out, g.with(ir.Loop, "range", targets, g.expression(s.X), g.block(s.Body.List)))
	case *ast.SwitchStmt:
		return g.selection(g.statement(out, s.Init), s)
	case *ast.TypeSwitchStmt:
		return append(g.statement(g.statement(out, s.Init), s.Assign), g.choice(s.Body))
	case *ast.SelectStmt:
		return append(out, g.choice(s.Body))
	}
	return out
}

func (g *golang) assignment(s *ast.AssignStmt) *ir.Node {
	target, value := g.target(g.tuple(s.Lhs)), g.tuple(s.Rhs)
	switch s.Tok {
	case token.DEFINE:
		return g.node(ir.Declare, target, storedIn(target, value), nil)
	case token.ASSIGN:
		return g.node(ir.Assign, target, storedIn(target, value))
	}
	return g.node(ir.Assign, target, g.updated(target, s.Tok.String(), value))
}

func (g *golang) returned(s *ast.ReturnStmt) *ir.Node {
	if len(s.Results) > 0 {
		return g.tuple(s.Results)
	}
	if g.copies -= len(g.results); g.copies < 0 {
		g.lose(int(g.line))
		return nil
	}
	var values []*ir.Node
	for _, name := range g.results {
		if name == "" {
			values = append(values, g.node(ir.Null))
		} else {
			values = append(values, g.name(name))
		}
	}
	switch len(values) {
	case 0:
		return nil
	case 1:
		return values[0]
	}
	return g.node(ir.List, values...)
}

func (g *golang) conditional(s *ast.IfStmt) *ir.Node {
	var links []*ast.IfStmt
	for next := s; next != nil; next, _ = next.Else.(*ast.IfStmt) {
		links = append(links, next)
	}
	var rest *ir.Node
	if last := links[len(links)-1].Else; last != nil {
		rest = g.block([]ast.Stmt{last})
	}
	var arms []arm // from the last, since the latest initial statement
	finish := func() *ir.Node {
		slices.Reverse(arms)
		return g.chain(arms, rest)
	}
	for _, link := range slices.Backward(links) {
		a := arm{line: g.lineOf(link.Pos()), test: g.expression(link.Cond), body: g.block(link.Body.List)}
		first := g.statement(nil, link.Init)
		if first != nil && len(links) > maxChain/2 {
			// A Block for each would nest too deeply.
			a.test, first = on(a.line, g.node(ir.And, g.node(ir.Other, first...), a.test)), nil
		}
		if arms = append(arms, a); first != nil {
			rest = on(a.line, g.node(ir.Block, append(first, finish())...))
			arms = nil
		}
	}
	return finish()
}

func (g *golang) selection(out []*ir.Node, s *ast.SwitchStmt) []*ir.Node {
	subject := ""
	if s.Tag != nil {
		subject = g.fresh()
		out = append(out, g.declare(subject, g.expression(s.Tag)))
	}
	var arms []arm
	for _, statement := range s.Body.List {
		clause, ok := statement.(*ast.CaseClause)
		if !ok {
			continue
		}
		a := arm{line: g.lineOf(clause.Pos())}
		var tests []*ir.Node
		for _, value := range clause.List {
			tests = append(tests, g.equals(subject, g.expression(value)))
		}
		if tests != nil {
			a.test = g.join(ir.Or, tests)
		}
		a.body = g.block(clause.Body)
		if len(clause.Body) > 0 {
			last, ok := clause.Body[len(clause.Body)-1].(*ast.BranchStmt)
			a.falls = ok && last.Tok == token.FALLTHROUGH
		}
		arms = append(arms, a)
	}
	return append(out, g.cases(arms))
}

// choice lowers the clauses of a select or type switch, any of which may be taken.
func (g *golang) choice(clauses *ast.BlockStmt) *ir.Node {
	var arms []arm
	for _, statement := range clauses.List {
		a := arm{line: g.lineOf(statement.Pos()), test: g.node(ir.Other)}
		switch clause := statement.(type) {
		case *ast.CaseClause:
			a.body = g.block(clause.Body)
			if clause.List == nil {
				a.test = nil
			}
		case *ast.CommClause:
			a.body = g.block(append([]ast.Stmt{clause.Comm}, clause.Body...))
			if clause.Comm == nil {
				a.test = nil
			}
		default:
			continue
		}
		arms = append(arms, a)
	}
	return g.cases(arms)
}
