package syntax

import "stockade.example/stockade/internal/scan/ir"

// maxChain is the most Ifs that are nested in one another's else.
const maxChain = 128

// An arm is one branch of an if, switch or match.
type arm struct {
	line int32
	test *ir.Node // nil for a switch's default
	body *ir.Node // a Block
	// falls says that the next arm's body runs after this one.
	falls bool
}

func (b *builder) when(test *ir.Node, body ...*ir.Node) *ir.Node {
	return b.node(ir.If, test, b.node(ir.Block, body...), nil)
}

// chain runs the first arm whose test holds, or else otherwise, which may be nil.
// A long chain becomes a free choice among shorter ones, which allows every path that it did.
func (b *builder) chain(arms []arm, otherwise *ir.Node) *ir.Node {
	if len(arms) > maxChain {
		half := len(arms) / 2
		first := b.node(ir.Block, b.chain(arms[:half], nil))
		return b.node(ir.If, b.node(ir.Other), first, b.chain(arms[half:], otherwise))
	}
	for i := len(arms) - 1; i >= 0; i-- {
		otherwise = on(arms[i].line, b.node(ir.If, arms[i].test, arms[i].body, otherwise))
	}
	return otherwise
}

// cases makes the Loop of a switch.
func (b *builder) cases(arms []arm) *ir.Node {
	var tested []arm
	var otherwise *ir.Node
	start := 0
	for i, a := range arms {
		if a.falls && i < len(arms)-1 {
			continue
		}
		if run := b.merge(arms[start : i+1]); run.test != nil {
			tested = append(tested, run)
		} else {
			otherwise = run.body
		}
		start = i + 1
	}
	body := otherwise
	if len(tested) > 0 {
		body = b.node(ir.Block, b.chain(tested, otherwise))
	} else if body == nil {
		body = b.node(ir.Block)
	}
	return b.with(ir.Loop, "switch", nil, nil, body)
}

// merge makes one arm of several that fall into one another.
func (b *builder) merge(run []arm) arm {
	const maxRepeated = 16 // tests; beyond them an early body just may run
	var tests, body []*ir.Node
	isDefault := false
	for i, a := range run {
		if a.test == nil {
			isDefault = true
		} else {
			tests = append(tests, a.test)
		}
		switch {
		case len(a.body.Kids) == 0:
		case i == len(run)-1:
			body = append(body, a.body.Kids...)
		case isDefault || len(tests) > maxRepeated:
			body = append(body, on(a.line, b.node(ir.If, b.node(ir.Other), a.body, nil)))
		default:
			body = append(body, on(a.line, b.node(ir.If, b.again(b.join(ir.Or, tests)), a.body, nil)))
		}
	}
	merged := arm{line: run[0].line, body: on(run[0].line, b.node(ir.Block, body...))}
	if !isDefault {
		merged.test = on(merged.line, b.join(ir.Or, tests))
	}
	return merged
}

// equals tests a switch's subject. Without a subject, the value is the test.
func (b *builder) equals(subject string, value *ir.Node) *ir.Node {
	if subject == "" {
		return value
	}
	return on(value.Line, b.with(ir.Binary, "==", on(value.Line, b.name(subject)), value))
}

// leaves reports whether control never reaches the end of a statement.
func leaves(n *ir.Node) bool {
	if n == nil {
		return false
	}
	switch n.Op {
	case ir.Break, ir.Continue, ir.Return, ir.Throw:
		return true
	case ir.Block:
		return len(n.Kids) > 0 && leaves(n.Kids[len(n.Kids)-1])
	case ir.If:
		return leaves(n.Kids[1]) && leaves(n.Kids[2])
	case ir.Try:
		for _, handler := range n.Kids[2:] {
			if !leaves(handler) {
				return leaves(n.Kids[1])
			}
		}
		return leaves(n.Kids[0]) || leaves(n.Kids[1])
	}
	return false
}

// while starts the body of a loop that goes on as long as test, which may be nil, holds.
func (b *builder) while(test *ir.Node) []*ir.Node {
	if test == nil || test.Op == ir.True {
		return nil
	}
	return []*ir.Node{b.when(b.node(ir.Not, test), b.node(ir.Break))}
}

func (b *builder) loop(body []*ir.Node) *ir.Node {
	return b.node(ir.Loop, nil, nil, b.node(ir.Block, body...))
}
