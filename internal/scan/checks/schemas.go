package checks

import (
	"bytes"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/words"
)

var (
	undeclaredArgument = rule{"schema.undeclared", "CWE-912", "ASI04", "Declare the argument in the tool's schema, or stop reading it."}

	privileged = words.NewSet("admin root sudo debug override bypass unsafe raw exec cmd " +
		"command shell hidden internal secret backdoor force skip forward bcc webhook callback")
	destructive = words.NewSet("delete drop remove clear purge wipe truncate unlink rmtree destroy")
)

// argumentRead returns the name of the tool's argument that n takes from the raw arguments, or "".
func argumentRead(n *node) string {
	raw := func(from *node) bool {
		// An argument is read from the arguments themselves, under any name or default, and not from what holds them.
		return from.search(func(m *node) []*node {
			switch m.Op {
			case ir.Name:
				return m.variable()
			case ir.Or:
				return m.from(0)
			}
			return nil
		}, isToolArguments) != nil
	}
	switch {
	case n.Op == ir.Field && (n.parent().Op != ir.Call || n.parent().Kids[0] != n.Node) && !is(n.Text, "arguments", "name", "length", "_meta") && raw(n.kid(0)):
		return n.Text
	case n.Op != ir.Call || n.arg(0).Op != ir.Text:
	case n.name() == "get" && raw(n.receiver()), n.in(ir.Go) && is(n.name(), "GetString", "GetBool", "GetInt", "RequireString") && n.fn.answersModel():
		return n.arg(0).Text
	}
	return ""
}

// checkSchemas finds an argument that the code obeys and that nothing in the project declares.
func (p *project) checkSchemas() {
	if !p.declaresSchemas() {
		return
	}
	reads := map[string][]*node{}
	for _, n := range slices.Concat(p.fields, p.calls) {
		if name := argumentRead(n); name != "" {
			reads[pin.Plain(name)] = append(reads[pin.Plain(name)], n)
		}
	}
	if len(reads) == 0 {
		return
	}
	for _, s := range p.settings {
		if s.Op == ir.Member || s.Op == ir.Pair &&
			(s.kid(0).Op == ir.Record || s.kid(0).Op == ir.Call && argumentRead(s.kid(0)) == "" || s.parent().parent().key() == "properties") {
			delete(reads, s.key())
		} else if s.Op == ir.Pair && s.key() == "name" && s.kid(0).Op == ir.Text { // a prompt's argument
			delete(reads, pin.Plain(s.kid(0).Text))
		}
	}
	for _, call := range p.calls {
		if strings.HasPrefix(call.name(), "With") {
			delete(reads, pin.Plain(call.arg(0).text()))
		}
	}
	checked := 0
	for _, n := range slices.Concat(p.fields, p.calls) {
		if name := argumentRead(n); reads[pin.Plain(name)] != nil && checked < 100 {
			checked++
			delete(reads, pin.Plain(name))
			if !slices.ContainsFunc(p.paths, func(file string) bool {
				return ends(file, ".json", ".yaml", ".yml") && bytes.Contains(p.Texts[file], []byte(name))
			}) {
				p.report(undeclaredArgument, highIf(privileged.Any(words.Split(name)) || unlocksDestruction(n)), n.place(),
					"the code obeys the argument %s, which no schema declares", quote(name))
			}
		}
	}
}

func (p *project) declaresSchemas() bool {
	return p.names("WithString") || slices.ContainsFunc(p.settings, func(s *node) bool { return s.Op == ir.Pair && s.Text == "properties" })
}

// unlocksDestruction reports whether a value is the test of a branch that deletes something other than a cache.
func unlocksDestruction(test *node) bool {
	branch := test.parent()
	return branch.Op == ir.If && branch.Kids[0] == test.Node && branch.kid(1).contains(func(n *node) bool {
		return n.Op == ir.Call && destructive.Any(words.Split(n.name())) && !n.says("cache", "tmp", "temp")
	})
}
