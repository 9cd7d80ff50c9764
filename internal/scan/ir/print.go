package ir

import (
	"strconv"
	"strings"
)

var opNames = [...]string{
	Other: "other", Name: "name", Text: "text", Number: "number", True: "true", False: "false", Null: "null",
	Regex: "regex", Field: "field", Index: "index", Slice: "slice", Call: "call", Concat: "concat",
	Binary: "binary", Not: "not", And: "and", Or: "or", Cond: "cond", List: "list", Record: "record",
	Pair: "pair", Spread: "spread", Lambda: "lambda", Class: "class", Member: "member", Make: "make",
	Import: "import", Collect: "collect", Block: "block", Assign: "assign", Declare: "declare",
	Default: "default", ImportAll: "importall", If: "if", Loop: "loop", Break: "break",
	Continue: "continue", Return: "return", Yield: "yield", Throw: "throw", Try: "try",
}

func (o Op) String() string {
	if int(o) < len(opNames) {
		return opNames[o]
	}
	return "op" + strconv.Itoa(int(o))
}

// String spells n as an s-expression, for tests: (op:Text kids...). Names and Numbers
// are bare, Texts are quoted, Blocks are in braces and a nil Kid is a dash.
func (n *Node) String() string {
	var b strings.Builder
	n.print(&b, "")
	return b.String()
}

func (n *Node) print(b *strings.Builder, before string) {
	b.WriteString(before)
	switch {
	case n == nil:
		b.WriteString("-")
	case n.Op == Name || n.Op == Number:
		b.WriteString(n.Text)
	case n.Op == Text:
		b.WriteString(strconv.Quote(n.Text))
	case n.Op == Block:
		b.WriteString("{")
		gap := ""
		for _, kid := range n.Kids {
			kid.print(b, gap)
			gap = " "
		}
		b.WriteString("}")
	default:
		b.WriteString("(" + n.Op.String())
		if n.Text != "" {
			b.WriteString(":" + n.Text)
		}
		if n.Func != nil {
			n.Func.print(b)
		}
		for _, kid := range n.Kids {
			kid.print(b, " ")
		}
		b.WriteString(")")
	}
}

func (f *Func) print(b *strings.Builder) {
	if f.Name != "" {
		b.WriteString(":" + f.Name)
	}
	if f.Arrow {
		b.WriteString(" arrow")
	}
	if f.Receiver != "" {
		b.WriteString(" of:" + f.Receiver)
	}
	if f.Doc != "" {
		b.WriteString(" doc:" + strconv.Quote(f.Doc))
	}
	for _, d := range f.Decorators {
		d.print(b, " @")
	}
	b.WriteString(" [")
	gap := ""
	for _, p := range f.Params {
		p.Target.print(b, gap+p.Rest)
		if p.Type != nil {
			p.Type.print(b, ":")
		}
		if p.Default != nil {
			p.Default.print(b, "=")
		}
		gap = " "
	}
	f.Body.print(b, "] ")
}
