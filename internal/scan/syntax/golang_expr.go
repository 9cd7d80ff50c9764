package syntax

import (
	"go/ast"
	"go/token"
	"slices"

	"stockade.example/stockade/internal/scan/ir"
)

func (g *golang) expressions(list []ast.Expr) []*ir.Node {
	var out []*ir.Node
	for _, e := range list {
		if e != nil {
			out = append(out, g.expression(e))
		}
	}
	return out
}

func (g *golang) tuple(list []ast.Expr) *ir.Node {
	if len(list) == 1 {
		return g.expression(list[0])
	}
	return g.node(ir.List, g.expressions(list)...)
}

// start is where an expression is reported. Pos would walk down the left of a chain for each of its links.
func start(expression ast.Expr) token.Pos {
	switch e := expression.(type) {
	case *ast.SelectorExpr:
		return e.Sel.Pos()
	case *ast.CallExpr:
		return e.Lparen
	case *ast.IndexExpr:
		return e.Lbrack
	case *ast.SliceExpr:
		return e.Lbrack
	}
	return expression.Pos()
}

func (g *golang) expression(expression ast.Expr) *ir.Node {
	if expression == nil {
		return g.node(ir.Other)
	}
	outer, ok := g.enter(g.lineOf(start(expression)))
	if !ok {
		return g.node(ir.Other)
	}
	defer g.leave(outer)
	switch e := expression.(type) {
	case *ast.Ident:
		switch e.Name {
		case "true":
			return g.node(ir.True)
		case "false":
			return g.node(ir.False)
		case "nil":
			return g.node(ir.Null)
		}
		return g.name(e.Name)
	case *ast.BasicLit:
		if e.Kind == token.STRING || e.Kind == token.CHAR {
			return g.with(ir.Text, unquote(e))
		}
		return g.with(ir.Number, e.Value)
	case *ast.ParenExpr:
		return g.expression(e.X)
	case *ast.StarExpr:
		return g.expression(e.X)
	case *ast.TypeAssertExpr:
		return g.expression(e.X)
	case *ast.IndexListExpr:
		return g.expression(e.X)
	case *ast.SelectorExpr:
		return g.with(ir.Field, e.Sel.Name, g.expression(e.X))
	case *ast.IndexExpr:
		return g.index(g.expression(e.X), g.expression(e.Index))
	case *ast.SliceExpr:
		return g.node(ir.Slice, g.expressions([]ast.Expr{e.X, e.Low, e.High, e.Max})...)
	case *ast.CallExpr:
		return g.invocation(e)
	case *ast.FuncLit:
		return g.function(e.Type, e.Body)
	case *ast.CompositeLit:
		return g.composite(e, nil)
	case *ast.UnaryExpr:
		operand := g.expression(e.X)
		switch e.Op {
		case token.AND:
			return operand
		case token.NOT:
			return g.node(ir.Not, operand)
		case token.ARROW:
			return g.node(ir.Index, operand, g.node(ir.Other))
		}
		return g.sign(e.Op.String(), operand)
	case *ast.BinaryExpr:
		operator := e.Op.String()
		parts := []ast.Expr{e.Y, e.X}
		for chains(operator) {
			left, ok := parts[len(parts)-1].(*ast.BinaryExpr)
			if !ok || left.Op != e.Op {
				break
			}
			parts = append(parts[:len(parts)-1], left.Y, left.X)
		}
		slices.Reverse(parts)
		return g.operate(operator, g.expressions(parts)...)
	case *ast.ArrayType, *ast.MapType, *ast.StructType:
		if declared := g.typeOf(e); declared != nil {
			return declared
		}
	}
	return g.node(ir.Other)
}

func (g *golang) invocation(e *ast.CallExpr) *ir.Node {
	arguments := g.expressions(e.Args)
	switch ast.Unparen(e.Fun).(type) {
	case *ast.ArrayType, *ast.MapType, *ast.InterfaceType, *ast.ChanType, *ast.FuncType:
		if len(arguments) == 1 { // a conversion, such as []byte(s)
			return arguments[0]
		}
	}
	if last := len(arguments) - 1; e.Ellipsis.IsValid() && last >= 0 {
		arguments[last] = g.node(ir.Spread, arguments[last])
	}
	return g.call(g.expression(e.Fun), arguments...)
}

// composite lowers a literal, whose type is implied if it is an element of another.
func (g *golang) composite(e *ast.CompositeLit, implied ast.Expr) *ir.Node {
	outer, ok := g.enter(g.lineOf(e.Pos()))
	if !ok {
		return g.node(ir.Other)
	}
	defer g.leave(outer)
	written := e.Type
	if written == nil {
		written = implied
	}
	if pointer, ok := written.(*ast.StarExpr); ok {
		written = pointer.X
	}
	switch t := written.(type) {
	case *ast.ArrayType:
		list := g.node(ir.List)
		for _, element := range e.Elts {
			if entry, ok := element.(*ast.KeyValueExpr); ok {
				element = entry.Value
			}
			list.Kids = append(list.Kids, g.element(element, t.Elt))
		}
		return list
	case *ast.MapType:
		record := g.node(ir.Record)
		for _, element := range e.Elts {
			if entry, ok := element.(*ast.KeyValueExpr); ok {
				record.Kids = append(record.Kids, g.pair(g.element(entry.Key, t.Key), g.element(entry.Value, t.Value)))
			}
		}
		return record
	}
	return g.node(ir.Make, g.madeType(written, e.Type == nil), g.fields(e.Elts))
}

// madeType lowers the type of a struct literal. An implied one is repeated for each element, so only a name is kept.
func (g *golang) madeType(written ast.Expr, implied bool) *ir.Node {
	if _, ok := written.(*ast.StructType); !ok || !implied {
		if declared := g.typeOf(written); declared != nil {
			return declared
		}
	}
	return g.node(ir.Other)
}

func (g *golang) element(e, implied ast.Expr) *ir.Node {
	if literal, ok := e.(*ast.CompositeLit); ok {
		return g.composite(literal, implied)
	}
	return g.expression(e)
}

func (g *golang) fields(elements []ast.Expr) *ir.Node {
	var pairs, values []*ir.Node
	for _, element := range elements {
		entry, ok := element.(*ast.KeyValueExpr)
		if !ok {
			values = append(values, g.expression(element))
			continue
		}
		key := g.expression(entry.Key)
		if key.Op == ir.Name {
			key.Op = ir.Text
		}
		pairs = append(pairs, g.pair(key, g.expression(entry.Value)))
	}
	if pairs == nil {
		return g.node(ir.List, values...)
	}
	return g.node(ir.Record, pairs...)
}
