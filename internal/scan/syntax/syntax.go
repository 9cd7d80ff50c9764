// Package syntax lowers Python, JavaScript, TypeScript and Go to the scanner's representation.
//
// Beyond what package ir says, in every language:
//
//   - A function or class definition is a Declare of a Lambda or Class.
//   - Python's "import a.b" is a bare Import of a.b, and then a Declare of a.
//   - What leaves a value as it is vanishes: await, parentheses, casts, & and *.
//   - Try, Declare, If, Return, Member and Loop have all their Kids, with nils. Bodies are Blocks.
//   - And and Or have two Kids. A Slice's bounds, if it has any, follow its first Kid.
//   - Names that the source does not have are $1, $2 and so on. $0 stands for what could not be read.
//   - A Field, and a Call of one, is on the line of the field's name.
//   - The Nodes form a tree, at most a few levels deeper than MaxDepth.
package syntax

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

const (
	// MaxSize is the size in bytes of the largest file that Parse takes.
	MaxSize = 4 << 20
	// MaxDepth is the depth below which Nodes are dropped, and the file marked as partial.
	MaxDepth = 400
)

// LanguageOf returns the language that a file's name suggests, if Parse knows it.
// TypeScript's declaration files have none, since they hold no code.
func LanguageOf(path string) (ir.Language, bool) {
	switch extension(path) {
	case ".py", ".pyw":
		return ir.Python, true
	case ".ts", ".mts", ".cts":
		if extension(path[:strings.LastIndexByte(path, '.')]) != ".d" {
			return ir.JavaScript, true
		}
	case ".js", ".mjs", ".cjs", ".jsx", ".tsx":
		return ir.JavaScript, true
	case ".go":
		return ir.Go, true
	}
	return "", false
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// Parse lowers the UTF-8 source of the file at path. It may be called concurrently.
// After a syntax error it lowers what can be read, and sets Partial.
// Its errors say why nothing could be read, and leave it to the caller to name the file.
func Parse(ctx context.Context, path string, source []byte) (*ir.File, error) {
	language, ok := LanguageOf(path)
	if !ok {
		return nil, errors.New("it is not named as Python, JavaScript, TypeScript or Go")
	}
	if len(source) > MaxSize {
		return nil, fmt.Errorf("it is larger than the %d MiB that can be parsed", MaxSize>>20)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	b := &builder{line: 1, copies: len(source) + 1000}
	var body *ir.Node
	var err error
	switch text := strings.TrimPrefix(string(source), "\ufeff"); language {
	case ir.Python:
		body, err = lowerPython(ctx, b, text)
	case ir.JavaScript:
		body, err = lowerJavaScript(ctx, b, grammarOf(path), text)
	case ir.Go:
		body = lowerGo(b, text)
	}
	if err != nil {
		return nil, err
	}
	b.prune(body, 0)
	return &ir.File{Path: path, Language: language, Body: body, Partial: b.partial}, nil
}

// grammarOf tells the files in which <T>x is a cast from those in which it starts an element.
func grammarOf(path string) cst.Grammar {
	if strings.HasSuffix(extension(path), "ts") {
		return cst.TypeScript
	}
	return cst.TSX
}
