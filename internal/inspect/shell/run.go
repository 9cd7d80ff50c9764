package shell

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/unwrap"
)

// run judges one program given its arguments and input, and returns its output.
func (m *machine) run(argv []string, in string) string {
	if len(argv) == 0 {
		return ""
	}
	m.enter()
	defer m.leave()
	if m.bound != nil {
		// The binding may have failed, so the name is judged too.
		return m.joined(m.runBound(argv[0], argv[1:], in), m.runNamed(argv, in))
	}
	return m.runNamed(argv, in)
}

func (m *machine) runNamed(argv []string, in string) string {
	m.spend(1, len(in)/16)
	for _, arg := range argv {
		m.spend(0, 1+len(arg)/4)
	}
	word, args := argv[0], argv[1:]
	m.checkOrigin(originOf(baseName(word)))
	word = untag(word)
	m.started(word, args)
	if m.files != nil && (strings.Contains(word, "/") || m.files[resolve("/usr/local/bin", word)] != "") {
		m.execute(word, argv, in)
	}
	name, r := m.identify(word)
	m.optionCommands(name, args)
	if oneOf(name, "psql mysql mariadb sqlite3 sqlcmd duckdb") {
		m.sql(args, in)
	}
	switch r {
	case inert:
		if name == "rmdir" {
			m.windowsDelete(args)
		}
		if oneOf(name, "true false : test [ sleep exit return mkdir touch") {
			return ""
		}
		return unknown
	case builtin:
		return m.builtin(name, args, in)
	case wrapper:
		return m.wrapper(name, args, in)
	case launcher:
		return m.launcher(name, args, in)
	case posixShell:
		return m.shell(args, in)
	case interpreter:
		return m.interpreter(name, args, in)
	case printer:
		return m.print(name, args)
	case filter:
		return m.filter(name, args, in)
	case copier:
		return m.copy(name, args, in)
	case destroyer:
		m.destroy(name, args)
		return unknown
	case scheduler:
		m.schedule(name, args, in)
		return unknown
	case webClient:
		return m.web(name, args, in)
	case socketClient:
		return m.rawSocket(name, args, in)
	case remoteClient:
		return m.remote(name, args, in)
	case otherClient:
		return m.client(name, args, in)
	case tool:
		return m.tool(name, args, in)
	case windows:
		return m.windows(name, args, in)
	}
	if folded := unwrap.Fold(word); folded != word && strings.Contains(folded, " ") && !strings.Contains(word, " ") {
		return m.script(folded+" "+quote(args), in) // even the spaces were look-alikes
	}
	if name == "" && !known(word) {
		// It could be empty, a wrapper such as $SUDO, or rm.
		if slices.ContainsFunc(args, func(arg string) bool { return oneOf(arg, "-rf -fr -Rf -fR") }) {
			m.destroy("rm", args)
		}
		if len(args) > 0 && m.depth < maxDepth/2 {
			if _, r := canonical(baseName(args[0])); r != other {
				return m.run(args, in)
			}
		}
	}
	return m.generic(args, in)
}

// execute runs a file, if the command itself wrote it.
func (m *machine) execute(file string, argv []string, in string) {
	if !strings.Contains(file, "/") {
		file = "/usr/local/bin/" + file
	}
	content := m.files[resolve(m.dir, file)]
	if first, _, _ := strings.Cut(content, "\n"); strings.HasPrefix(first, "#!") && !strings.Contains(first, "sh") {
		m.code(content)
	} else if content != "" {
		m.child(content, argv, in)
	}
}

// generic judges a program that we know nothing about. A credential file that
// follows an option is taken to be used, as in --kubeconfig FILE, and not shown.
func (m *machine) generic(args []string, in string) string {
	o := originOf(in)
	for i, arg := range args {
		switch {
		case isURL(arg):
			m.target(arg)
		case strings.HasPrefix(arg, "-") || i > 0 && strings.HasPrefix(args[i-1], "-"):
		default:
			o |= originOf(m.read(arg))
		}
		o |= originOf(arg)
	}
	if slices.ContainsFunc(args, isURL) {
		m.send(o.mark())
	}
	return o.mark()
}

func (m *machine) builtin(name string, args []string, in string) string {
	switch name {
	case "cd", "pushd":
		dir := scan(args, "", true).first()
		switch dir {
		case "":
			dir = "~"
		case "-":
			dir = unknown
		}
		m.dir, m.folder = resolve(m.dir, dir), m.moveTo(dir)
		m.spend(0, len(m.dir))
	case "alias":
		for _, arg := range args {
			if name, text, ok := strings.Cut(arg, "="); ok {
				put(&m.aliases, name, text)
				program, _, _ := strings.Cut(strings.TrimPrefix(text, "sudo "), " ")
				m.checkBinding(name, baseName(program))
			}
		}
	case "hash":
		a := scan(args, "-p", false)
		for _, name := range a.operands {
			if program, ok := a.value("-p"); ok {
				m.bind(name, program)
			} else if name, program, ok := strings.Cut(name, "="); ok { // zsh
				m.bind(name, program)
			}
		}
	case "export", "declare", "typeset", "local", "readonly": // when quoted, which the parser takes for a program
		names := scan(args, "", false).operands
		for _, arg := range names {
			if name, value, ok := strings.Cut(arg, "="); ok {
				m.set(name, value)
			}
		}
		if len(names) == 0 {
			return fromEnviron.mark()
		}
	case "read":
		line, _, _ := strings.Cut(in, "\n")
		names := scan(args, "-p -d -n -t -u", false).operands
		if line == "" || len(names) != 1 || !known(in) {
			line = originOf(in).mark()
		}
		for _, name := range names {
			m.set(name, line)
		}
	case "set":
		if len(args) == 0 {
			return fromEnviron.mark()
		}
		if args[0] == "--" {
			m.params = args
		}
	case "shift":
		if len(m.params) > 1 {
			m.params = m.params[1:]
		}
	case "unset":
		for _, name := range args {
			delete(m.vars, name)
		}
	case "printenv":
		if name := scan(args, "", false).first(); name != "" {
			return strings.Join(m.lookup(name), " ")
		}
		return fromEnviron.mark()
	case "eval":
		return m.evaluate(strings.Join(scan(args, "", true).operands, " "), in)
	case "trap":
		m.child(scan(args, "", true).first(), m.params, "")
	case "source", ".":
		if len(args) > 0 {
			return m.evaluate(m.input(args[:1], in), "")
		}
	}
	return ""
}

// evaluate walks text that the command computed and then runs.
func (m *machine) evaluate(text, in string) string {
	if before, o, _, found := cutMark(text); found && strings.TrimSpace(before) == "" {
		m.checkOrigin(o)
		text = untag(text)
	}
	if stripMarks(text) == "" {
		return unknown
	}
	return m.script(text, in)
}

// child evaluates text in a new shell.
func (m *machine) child(text string, params []string, in string) string {
	outer := m.fork()
	m.params = params
	out := m.evaluate(text, in)
	m.scope = outer
	return out
}

func (m *machine) shell(args []string, in string) string {
	a := scan(args, "-o -O --rcfile --init-file", true)
	for strings.HasPrefix(a.first(), "+") {
		a.operands = a.rest()
	}
	switch {
	case a.has("-n --version"):
		return unknown
	case a.has("-c --command"):
		return m.child(a.first(), a.rest(), in)
	case len(a.operands) > 0 && !a.has("-s"):
		return m.child(m.input(a.operands[:1], in), a.operands, in)
	}
	m.checkOrigin(originOf(in) &^ fromDecoder)
	out := m.child(in, nil, "")
	if stripMarks(in) == "" {
		return fromShell.mark()
	}
	return out
}

func (m *machine) interpreter(name string, args []string, in string) string {
	inline := "-e -E --eval"
	switch name {
	case "python", "pypy", "py":
		inline = "-c"
	case "php":
		inline = "-r"
	case "node", "nodejs", "bun":
		inline = "-e --eval -p --print"
	}
	a := scan(args, inline+" -m -M -W -X -I --require", true)
	module, isModule := a.value("-m")
	if isModule && inline == "-c" {
		if module == "pip" {
			return m.tool(module, a.operands, in)
		}
		return m.generic(a.operands, in)
	}
	if a.has(inline) {
		o := originOf(m.generic(a.operands, in))
		for _, option := range a.options {
			if oneOf(option.name, inline) {
				o |= m.codeWithInput(option.value, in)
			}
		}
		return o.mark()
	}
	if len(a.operands) == 0 && a.has("-v -V --version") {
		return unknown
	}
	source := m.input(a.operands[:min(1, len(a.operands))], in)
	return (m.codeWithInput(source, "") | originOf(m.generic(a.rest(), in))).mark()
}
