package checks

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// isEnviron reports whether n is the whole environment.
func (n *node) isEnviron() bool {
	switch n.name() {
	case "env", "environ", "Environ":
		return is(n.path(), "process.env", "os.environ", "os.Environ", "Bun.env", "Deno.env")
	}
	return false
}

// variableRead returns the name of the environment variable that n reads, or "".
func (n *node) variableRead() string {
	switch {
	case n.Op == ir.Field && n.kid(0).isEnviron() && n.parent().kid(0).Node == n.Node && n.parent().Op == ir.Call:
	case n.Op == ir.Field && n.kid(0).isEnviron():
		return n.Text
	case n.Op != ir.Call || n.arg(0).Op != ir.Text:
	case n.name() == "get" && n.receiver().isEnviron(), has(n.key(), "env") && n.arg(0).Text == strings.ToUpper(n.arg(0).Text):
		return n.arg(0).Text
	}
	return ""
}

// defaults returns the strings that n may be when the operator sets nothing. Booleans and numbers are spelt out.
func (n *node) defaults() []string {
	left := maxSteps
	return n.evaluate(&left, 0)
}

// text returns the first of the defaults, or unknown.
func (n *node) text() string {
	if all := n.defaults(); len(all) > 0 {
		return all[0]
	}
	return unknown
}

func (n *node) evaluate(left *int, depth int) []string {
	if *left--; *left < 0 || depth > 12 {
		return nil
	}
	each := func(nodes ...*node) (all []string) {
		for _, m := range nodes {
			all = append(all, m.evaluate(left, depth+1)...)
		}
		return all[:min(len(all), maxSources)]
	}
	first := func(m *node) string { return append(each(m), unknown)[0] }
	switch n.Op {
	case ir.Text, ir.Number:
		return []string{n.Text}
	case ir.True:
		return []string{"true"}
	case ir.False:
		return []string{"false"}
	case ir.Or:
		for _, kid := range n.from(0) {
			if all := slices.DeleteFunc(each(kid), func(s string) bool { return s == "" }); len(all) > 0 {
				return all
			}
		}
		return nil
	case ir.Cond:
		return each(n.from(1)...)
	case ir.List:
		return each(n.from(0)...)
	case ir.Make:
		return each(n.kid(1))
	case ir.Concat:
		var b strings.Builder
		for _, kid := range n.from(0) {
			b.WriteString(first(kid))
		}
		return []string{b.String()}
	case ir.Call:
		switch key := n.key(); {
		case n.variableRead() != "", key == "get" && n.arg(0).Op == ir.Text && n.arg(1).exists():
			return each(n.arg(1), n.option("default"))
		case key == "string" && n.arg(2).exists(), key == "bool" && n.arg(2).exists(): // Go's flags
			return each(n.arg(1))
		case is(key, "field", "option") && n.in(ir.Python):
			return each(n.option("default"), n.arg(0))
		case is(key, "str", "string", "dedent", "cleandoc", "trimspace", "url"):
			return each(n.arg(0))
		case is(key, "strip", "trim", "rstrip", "lower", "tolowercase", "split", "format"):
			return each(n.receiver())
		case key == "or" && n.in(ir.Go):
			return each(n.from(1)...)
		case key == "joinhostport":
			return []string{first(n.arg(0)) + ":" + first(n.arg(1))}
		case key == "sprintf":
			parts := strings.Split(first(n.arg(0)), "%")
			for i := 1; i < len(parts); i++ {
				parts[i] = first(n.arg(i)) + parts[i][min(1, len(parts[i])):]
			}
			return []string{strings.Join(parts, "")}
		}
	}
	return each(n.sources()...)
}

// always reports whether n has defaults, and each is one of the choices in some letter case.
func (n *node) always(choices ...string) bool {
	all := n.defaults()
	return len(all) > 0 && !slices.ContainsFunc(all, func(s string) bool { return !is(strings.ToLower(s), choices...) })
}
