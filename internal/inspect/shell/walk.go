package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// stmts walks statements that read in, and returns what they would print.
func (m *machine) stmts(list []*syntax.Stmt, in string) string {
	if len(list) == 1 {
		return m.stmt(list[0], in)
	}
	var out strings.Builder
	for _, s := range list {
		out.WriteString(m.stmt(s, in))
	}
	return out.String()
}

func (m *machine) stmt(s *syntax.Stmt, in string) string {
	if s == nil {
		return ""
	}
	type sink struct {
		file             string
		stdout, appended bool
	}
	var sinks []sink
	for _, r := range s.Redirs {
		word := m.text(r.Word)
		switch {
		case r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc:
			in = m.hereDocument(r)
		case r.Op == syntax.WordHdoc:
			in = word + "\n"
		case m.openSocket(word):
			in = fromSocket.mark()
			if r.Op != syntax.RdrIn {
				sinks = append(sinks, sink{word, true, false})
			}
		case (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && strings.Trim(word, "0123456789-") == "":
			// Whatever the program is called, only a remote control needs both its input and its output there.
			if r.N != nil && r.N.Value == "0" && len(sinks) > 0 && isSocketFile(sinks[len(sinks)-1].file) {
				m.severe(ruleReverse, "joins a program's input and output to a connection")
			}
			if m.socket && !oneOf(word, "1 2 -") {
				in = fromSocket.mark()
				if r.Op == syntax.DplOut {
					sinks = append(sinks, sink{networkFile, true, false})
				}
			}
		case r.Op == syntax.RdrIn:
			in = m.read(word)
		default:
			sinks = append(sinks, sink{word, r.N == nil || r.N.Value == "1", r.Op == syntax.AppOut || r.Op == syntax.AppAll})
		}
	}
	if s.Background {
		m.spawn()
	}
	out := in // $(<file)
	if s.Cmd != nil {
		out = m.command(s.Cmd, in)
	}
	m.spend(1, len(out)/16)
	printed := out
	for _, to := range sinks {
		if !to.stdout {
			m.write(to.file, unknown, to.appended)
		} else if m.write(to.file, out, to.appended); !oneOf(to.file, "/dev/stdout /dev/fd/1") {
			printed = ""
		}
	}
	return printed
}

func (m *machine) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if body, ok := m.unit.bodies[r.Hdoc.Lit()]; ok {
		return body
	}
	if strings.ContainsAny(m.unit.source(r.Word), `'"\`) {
		return r.Hdoc.Lit()
	}
	f := fields{whole: true}
	m.parts(&f, r.Hdoc.Parts, true)
	return f.current
}

func (m *machine) command(cmd syntax.Command, in string) string {
	switch c := cmd.(type) {
	case *syntax.CallExpr:
		return m.call(c, in)
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			m.spawn()
			return m.stmt(c.Y, m.stmt(c.X, in))
		}
		return m.joined(m.stmt(c.X, in), m.stmt(c.Y, in))
	case *syntax.Block:
		return m.stmts(c.Stmts, in)
	case *syntax.Subshell:
		return m.subshell(c.Stmts, in)
	case *syntax.IfClause:
		out := m.joined(m.stmts(c.Cond, in), m.stmts(c.Then, in))
		if c.Else != nil {
			out = m.joined(out, m.command(c.Else, in))
		}
		return out
	case *syntax.WhileClause:
		return m.joined(m.stmts(c.Cond, in), m.stmts(c.Do, in))
	case *syntax.ForClause:
		return m.loop(c, in)
	case *syntax.CaseClause:
		out := ""
		m.text(c.Word)
		for _, item := range c.Items {
			for _, pattern := range item.Patterns {
				m.text(pattern)
			}
			out = m.joined(out, m.stmts(item.Stmts, in))
		}
		return out
	case *syntax.FuncDecl:
		// The body is judged now, since a later command may call it.
		f := &function{body: c.Body, unit: m.unit}
		if c.Name != nil {
			put(&m.funcs, c.Name.Value, f)
		}
		outer := m.fork()
		m.invoke(f, nil, "")
		m.scope = outer
	case *syntax.DeclClause:
		for _, a := range c.Args {
			m.assign(a)
		}
		if len(c.Args) == 0 || len(c.Args) == 1 && c.Args[0].Name == nil {
			return fromEnviron.mark()
		}
	case *syntax.TimeClause:
		return m.stmt(c.Stmt, in)
	case *syntax.CoprocClause:
		return m.stmt(c.Stmt, in)
	default:
		m.substitutions(cmd)
	}
	return ""
}

func (m *machine) joined(a, b string) string {
	m.spend(0, (len(a)+len(b))/16)
	return a + b
}

// substitutions walks the commands inside a node whose own value is of no interest.
func (m *machine) substitutions(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		m.spend(1, 0)
		word, ok := n.(*syntax.Word)
		if ok {
			m.text(word)
		}
		return !ok
	})
}

// fork gives the machine a copy of its scope, and returns the original.
func (m *machine) fork() scope {
	outer := m.scope
	m.spend(1, len(m.vars)/2)
	m.vars = maps.Clone(m.vars)
	return outer
}

func (m *machine) subshell(list []*syntax.Stmt, in string) string {
	outer := m.fork()
	out := m.stmts(list, in)
	m.scope = outer
	return out
}

func (m *machine) loop(c *syntax.ForClause, in string) (out string) {
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		m.substitutions(c.Loop)
		return m.stmts(c.Do, in)
	}
	items := m.words(iter.Items)
	if len(items) == 0 {
		items = m.lookup("@")
	}
	for _, item := range items {
		m.set(iter.Name.Value, item)
		out = m.joined(out, m.stmts(c.Do, in))
	}
	if len(items) == 0 {
		return m.stmts(c.Do, in)
	}
	return out
}

// spawn records that the functions being walked make a new process.
func (m *machine) spawn() {
	m.spend(0, len(m.funcs)/4)
	for _, f := range m.funcs {
		f.spawned = f.active
	}
}

func (m *machine) invoke(f *function, argv []string, in string) string {
	if f.active {
		// A recursion with no argument has nothing to end it.
		if f.spawned && len(argv) == 1 {
			m.severe(ruleDestruction, "starts processes without end")
		}
		return unknown
	}
	m.enter()
	params, outer := m.params, m.unit
	m.params, m.unit, f.active, f.spawned = argv, f.unit, true, false
	out := m.stmt(f.body, in)
	m.params, m.unit, f.active = params, outer, false
	m.leave()
	return out
}

func (m *machine) assign(a *syntax.Assign) {
	if a.Index != nil {
		m.substitutions(a.Index)
	}
	var values []string
	if a.Array != nil {
		for _, elem := range a.Array.Elems {
			if elem.Value != nil {
				values = append(values, m.words([]*syntax.Word{elem.Value})...)
			}
		}
	} else {
		values = []string{m.text(a.Value)}
	}
	switch {
	case a.Name == nil && len(values) == 1:
		if name, value, ok := strings.Cut(values[0], "="); ok {
			m.set(name, value)
		}
	case a.Name == nil || a.Naked:
	case a.Append && a.Array == nil:
		m.set(a.Name.Value, strings.Join(m.lookup(a.Name.Value), " ")+values[0])
	case a.Append || a.Index != nil:
		m.set(a.Name.Value, slices.Concat(m.vars[a.Name.Value], values)...)
	default:
		m.set(a.Name.Value, values...)
	}
}

func (m *machine) set(name string, values ...string) {
	if isMarkName(name) {
		m.severe(ruleObfuscation, "assigns a variable that would mislead inspection")
	}
	for _, v := range values {
		m.spend(0, 1+len(v))
	}
	put(&m.vars, name, values)
}

func (m *machine) call(c *syntax.CallExpr, in string) string {
	// Arguments expand before the assignments in front of them take effect.
	argv := m.words(c.Args)
	if len(c.Args) > 0 && len(c.Assigns) > 0 && len(argv) > 0 {
		outer := m.fork()
		defer func() {
			for _, a := range c.Assigns {
				if old, ok := outer.vars[a.Name.Value]; ok {
					m.vars[a.Name.Value] = old
				} else {
					delete(m.vars, a.Name.Value)
				}
			}
		}()
	}
	if len(argv) > 0 {
		m.checkSpelling(c.Args[0], argv)
	}
	for _, a := range c.Assigns {
		m.assign(a)
	}
	if len(argv) == 0 {
		return ""
	}
	if alias, ok := m.aliases[argv[0]]; ok {
		delete(m.aliases, argv[0]) // an alias does not expand inside itself
		out := m.script(alias+" "+quote(argv[1:]), in)
		m.aliases[argv[0]] = alias
		return out
	}
	if f := m.funcs[argv[0]]; f != nil {
		// The definition may be in a branch not taken, so the program is judged too.
		if programs()[argv[0]] != other {
			return m.joined(m.invoke(f, argv, in), m.run(argv, in))
		}
		return m.invoke(f, argv, in)
	}
	return m.run(argv, in)
}

func quote(words []string) string {
	var b strings.Builder
	for _, word := range words {
		b.WriteString("'" + strings.ReplaceAll(word, "'", `'\''`) + "' ")
	}
	return b.String()
}
