package shell

import (
	"slices"
	"strings"
)

func (m *machine) wrapper(name string, args []string, in string) string {
	valued, skip := "", 0
	switch name {
	case "sudo", "doas", "pkexec":
		valued = "-u -g -h -p -C -D -R -T -U --user --group"
	case "env":
		valued = "-u -C -S --unset --chdir --split-string"
	case "timeout":
		valued, skip = "-s -k --signal --kill-after", 1
	case "chroot", "taskset", "chrt":
		skip = 1
	case "nice", "ionice":
		valued = "-n -c --adjustment"
	case "exec":
		valued = "-a"
	case "stdbuf", "strace", "ltrace":
		valued = "-i -o -e"
	case "time", "nsenter", "wsl":
		valued = "-f -o -t -d -u"
	}
	a := scan(args, valued, true)
	argv := a.operands[min(skip, len(a.operands)):]
	for len(argv) > 0 && (argv[0] == "-" || strings.IndexByte(argv[0], '=') > 0 && argv[0][0] != '/') {
		if name, value, ok := strings.Cut(argv[0], "="); ok {
			m.set(name, value)
		}
		argv = argv[1:]
	}
	switch text, split := a.value("-S --split-string"); {
	case name == "env" && split:
		return m.child(text+" "+quote(argv), nil, in)
	case name == "env" && len(argv) == 0:
		return fromEnviron.mark()
	case name == "command" && a.has("-v -V"):
		return m.print("which", argv)
	case name == "sudo" && len(argv) == 0 && a.has("-s -i"):
		return m.shell(nil, in)
	}
	return m.run(argv, in)
}

func (m *machine) launcher(name string, args []string, in string) string {
	switch name {
	case "xargs":
		a := scan(args, "-I -n -P -L -d -s -E -a --max-args --max-procs --delimiter", true)
		if len(a.operands) == 0 {
			return in
		}
		if in == "" {
			in = unknown
		}
		m.spend(0, len(in))
		if slot, ok := a.value("-I"); ok && slot != "" {
			out := ""
			for line := range strings.Lines(in) {
				out = m.joined(out, m.run(m.fill(a.operands, slot, strings.TrimSpace(line)), ""))
			}
			return out
		}
		return m.run(slices.Concat(a.operands, strings.Fields(in)), "")
	case "find":
		return m.find(args)
	case "watch":
		return m.child(strings.Join(scan(args, "-n --interval", true).operands, " "), nil, in)
	}
	if text, ok := scan(args, "-c --command", false).value("-c --command"); ok {
		return m.child(text, nil, in)
	}
	switch a := scan(args, "-u -w", true); name {
	case "flock":
		return m.run(a.rest(), in)
	case "runuser":
		return m.run(a.operands, in)
	}
	return m.shell(nil, in)
}

// fill replaces slot, such as {}, in each argument.
func (m *machine) fill(argv []string, slot, value string) []string {
	filled := make([]string, len(argv))
	for i, arg := range argv {
		m.spend(1, len(arg)+strings.Count(arg, slot)*len(value))
		filled[i] = strings.ReplaceAll(arg, slot, value)
	}
	return filled
}

func (m *machine) find(args []string) (out string) {
	for len(args) > 0 && oneOf(args[0], "-H -L -P") {
		args = args[1:]
	}
	n := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || oneOf(arg, "( !") })
	if n < 0 {
		n = len(args)
	}
	roots, tests := args[:n], args[n:]
	if n == 0 {
		roots = []string{"."}
	}
	// With a test, only some unknown files deep below each root are found.
	found := "/*"
	for i, test := range tests {
		if oneOf(test, "-name -iname") && i+1 < len(tests) && tests[i+1] != "*" {
			found = "/" + unknown + "/" + unknown + "/" + unknown + "/" + tests[i+1]
		} else if found == "/*" && oneOf(test, "-path -ipath -regex -mtime -mmin -atime -newer -size -empty -user -perm") {
			found = strings.Repeat("/"+unknown, 4)
		}
	}
	for _, root := range roots {
		file, prints := root+found, true
		if found != "/*" && resolve(m.dir, root) == "/" {
			file = unknown + found
		}
		m.spend(len(tests), len(file))
		for i := 0; i < len(tests); i++ {
			if tests[i] == "-delete" {
				m.delete(file, true)
			} else if oneOf(tests[i], "-exec -execdir -ok -okdir") {
				start := i + 1
				for i < len(tests) && !oneOf(tests[i], "; +") {
					i++
				}
				argv := m.fill(tests[start:i], "{}", file)
				if len(argv) > 0 && baseName(argv[0]) == "rm" {
					argv = append(argv, "-r") // find does the recursing
				}
				out, prints = m.joined(out, m.run(argv, "")), false
			}
		}
		if prints {
			out = m.joined(out, file+"\n")
		}
	}
	return out
}
