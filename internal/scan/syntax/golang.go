package syntax

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// golang lowers one Go file.
type golang struct {
	*builder
	file *token.File
	// skipped is the number of lines before the piece of source that file describes.
	skipped int32
	// results are the current function's named results.
	results []string
}

func lowerGo(b *builder, source string) *ir.Node {
	// The file's sections, in the order in which they are put.
	var imports, types, funcs, values []*ir.Node
	add := func(g *golang, file *ast.File) {
		for _, declaration := range file.Decls {
			b.line = g.lineOf(declaration.Pos())
			switch d := declaration.(type) {
			case *ast.FuncDecl:
				funcs = append(funcs, g.funcDecl(d))
			case *ast.GenDecl:
				switch d.Tok {
				case token.IMPORT:
					imports = g.specs(imports, d)
				case token.TYPE:
					types = g.specs(types, d)
				default:
					values = g.specs(values, d)
				}
			}
		}
	}
	if g, file, ok := parseGo(b, source, 0); ok {
		add(g, file)
	} else {
		// After an error the parser may skip all the rest, so each function gets a new start.
		lines := 0
		for i, piece := range strings.Split(source, "\nfunc ") {
			if i > 0 {
				piece = "package p; func " + piece
			}
			g, file, _ = parseGo(b, piece, int32(lines))
			add(g, file)
			lines += strings.Count(piece, "\n") + 1
		}
	}
	return on(1, b.node(ir.Block, slices.Concat(imports, types, funcs, values)...))
}

// parseGo parses source that follows so many lines, and reports whether it has no errors.
func parseGo(b *builder, source string, skipped int32) (*golang, *ast.File, bool) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution|parser.AllErrors)
	g := &golang{builder: b, skipped: skipped}
	for f := range files.Iterate {
		g.file = f
	}
	if problems, ok := errors.AsType[scanner.ErrorList](err); ok {
		for _, problem := range problems {
			b.lose(int(g.lineOf(g.file.Pos(problem.Pos.Offset))))
		}
	}
	return g, file, err == nil
}

// lineOf ignores //line comments, with which a file could send its findings elsewhere.
func (g *golang) lineOf(pos token.Pos) int32 {
	return g.skipped + max(1, int32(g.file.PositionFor(pos, false).Line))
}

func (g *golang) specs(out []*ir.Node, d *ast.GenDecl) []*ir.Node {
	for _, spec := range d.Specs {
		g.line = g.lineOf(spec.Pos())
		switch s := spec.(type) {
		case *ast.ImportSpec:
			module := g.with(ir.Import, unquote(s.Path))
			switch {
			case s.Name == nil:
				out = append(out, g.declare(packageName(module.Text), module))
			case s.Name.Name == ".":
				out = append(out, g.node(ir.ImportAll, module))
			default:
				out = append(out, g.declare(s.Name.Name, module))
			}
		case *ast.TypeSpec:
			out = append(out, g.declare(s.Name.Name, g.class(s.Name.Name, s.Type)))
		case *ast.ValueSpec:
			out = g.values(out, s, d.Tok)
		}
	}
	return out
}

// packageName guesses the name of the package at an import path.
func packageName(importPath string) string {
	isVersion := func(s string) bool {
		return len(s) > 1 && s[0] == 'v' && strings.Trim(s[1:], "0123456789") == ""
	}
	dir, name := path.Split(importPath)
	if dir != "" && isVersion(name) {
		name = path.Base(dir)
	}
	if base, suffix, ok := strings.Cut(name, "."); ok && (isVersion(suffix) || suffix == "go") {
		name = base
	}
	return strings.TrimSuffix(strings.TrimPrefix(name, "go-"), "-go")
}

func unquote(literal *ast.BasicLit) string {
	text, err := strconv.Unquote(literal.Value)
	if err != nil {
		return literal.Value
	}
	return text
}

func (g *golang) values(out []*ir.Node, s *ast.ValueSpec, keyword token.Token) []*ir.Node {
	declared := g.typeOf(s.Type)
	if len(s.Values) == 1 && len(s.Names) > 1 {
		targets := g.node(ir.List)
		for _, name := range s.Names {
			targets.Kids = append(targets.Kids, g.name(name.Name))
		}
		return append(out, g.node(ir.Declare, targets, g.expression(s.Values[0]), nil))
	}
	for i, name := range s.Names {
		var value *ir.Node
		if i < len(s.Values) {
			value = called(name.Name, g.expression(s.Values[i]))
		} else if keyword == token.CONST {
			value = g.node(ir.Other) // counts on from iota
		}
		out = append(out, g.node(ir.Declare, g.name(name.Name), value, g.shared(declared, i)))
	}
	return out
}

// shared gives the ith of several names their common type.
func (g *golang) shared(declared *ir.Node, i int) *ir.Node {
	if i == 0 {
		return declared
	}
	return g.again(declared)
}

func (g *golang) class(name string, underlying ast.Expr) *ir.Node {
	bases := g.node(ir.List)
	class := g.with(ir.Class, name, bases)
	structure, ok := underlying.(*ast.StructType)
	if !ok {
		if base := g.typeOf(underlying); base != nil {
			bases.Kids = append(bases.Kids, base)
		}
		return class
	}
	for _, field := range structure.Fields.List {
		declared := g.typeOf(field.Type)
		if len(field.Names) == 0 && declared != nil {
			bases.Kids = append(bases.Kids, declared)
		}
		for i, name := range field.Names {
			line := g.lineOf(name.Pos())
			var tag *ir.Node
			if field.Tag != nil {
				tag = on(line, g.with(ir.Text, unquote(field.Tag)))
			}
			class.Kids = append(class.Kids, on(line, g.with(ir.Member, name.Name, tag, g.shared(declared, i))))
		}
	}
	return class
}

func (g *golang) funcDecl(d *ast.FuncDecl) *ir.Node {
	lambda := called(d.Name.Name, g.function(d.Type, d.Body))
	receivers := g.parameters(d.Recv)
	if len(receivers) == 0 {
		return g.declare(d.Name.Name, lambda)
	}
	lambda.Func.Params = slices.Insert(lambda.Func.Params, 0, receivers[0])
	lambda.Func.Receiver = unreadable
	if declared := receivers[0].Type; declared != nil && declared.Op == ir.Name {
		lambda.Func.Receiver = declared.Text
	}
	return lambda
}

func (g *golang) function(signature *ast.FuncType, body *ast.BlockStmt) *ir.Node {
	inner := &golang{builder: g.builder, file: g.file, skipped: g.skipped}
	var statements []*ir.Node
	for _, result := range g.parameters(signature.Results) {
		if name := result.Target.Text; name != "_" {
			inner.results = append(inner.results, name)
			statements = append(statements, g.node(ir.Declare, result.Target, nil, result.Type))
		} else {
			inner.results = append(inner.results, "")
		}
	}
	if body != nil {
		statements = inner.statements(statements, body.List)
	}
	return g.lambda(&ir.Func{Params: g.parameters(signature.Params), Body: g.node(ir.Block, statements...)})
}

func (g *golang) parameters(fields *ast.FieldList) []ir.Param {
	if fields == nil {
		return nil
	}
	var params []ir.Param
	for _, field := range fields.List {
		declared, rest := g.typeOf(field.Type), ""
		if _, ok := field.Type.(*ast.Ellipsis); ok {
			rest = "*"
		}
		if len(field.Names) == 0 {
			params = append(params, ir.Param{Target: g.name("_"), Type: declared, Rest: rest})
		}
		for i, name := range field.Names {
			params = append(params, ir.Param{Target: g.name(name.Name), Type: g.shared(declared, i), Rest: rest})
		}
	}
	return params
}

// typeOf lowers a type, without its pointers and type arguments. It is nil for channels, functions and the like.
func (g *golang) typeOf(e ast.Expr) *ir.Node {
	outer, ok := g.enter(g.line)
	if !ok {
		return nil
	}
	defer g.leave(outer)
	container := func(name string, element ast.Expr) *ir.Node {
		declared := g.typeOf(element)
		if declared == nil {
			declared = g.name("any")
		}
		return g.node(ir.Index, g.name(name), declared)
	}
	switch t := e.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		return g.expression(t)
	case *ast.StarExpr:
		return g.typeOf(t.X)
	case *ast.ParenExpr:
		return g.typeOf(t.X)
	case *ast.IndexExpr:
		return g.typeOf(t.X)
	case *ast.IndexListExpr:
		return g.typeOf(t.X)
	case *ast.ArrayType:
		return container("list", t.Elt)
	case *ast.Ellipsis:
		return container("list", t.Elt)
	case *ast.MapType:
		return container("map", t.Value)
	case *ast.InterfaceType:
		return g.name("any")
	case *ast.StructType:
		return g.class("", t)
	}
	return nil
}
