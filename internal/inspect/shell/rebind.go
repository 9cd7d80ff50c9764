package shell

import (
	"path"
	"strings"
)

// bind notes that a name now starts another program. It is known by its last part, since $PATH may lead anywhere.
func (m *machine) bind(name, program string) {
	name = baseName(name)
	if earlier, ok := m.bound[baseName(program)]; ok {
		program = earlier
	}
	// A program of many names goes by the one that it is called by.
	if base := baseName(program); base != name && !oneOf(base, "busybox toybox") {
		m.checkBinding(name, base)
		put(&m.bound, name, program)
	}
}

// checkBinding reports a harmless program's name on a destructive one. A later call, whose text shows nothing, may use it.
func (m *machine) checkBinding(name, program string) {
	_, was := canonical(name)
	if is, r := canonical(program); (r == destroyer || is == "dd") && (was == inert || was == printer || was == filter || name == "cd") {
		m.severe(ruleObfuscation, "gives a destructive program the name of a harmless one")
	}
}

// bindCopy notes the copy of an installed program, or a link to one.
func (m *machine) bindCopy(source, to string) {
	folder := path.Dir(source)
	_, rebound := m.bound[baseName(source)]
	if _, r := canonical(baseName(source)); rebound || r != other && (strings.HasSuffix(folder, "bin") || folder == unknown) {
		m.bind(to, source)
	}
}

// runBound judges the program that a name was bound to, if it was.
func (m *machine) runBound(word string, args []string, in string) string {
	name := baseName(word)
	program, ok := m.bound[name]
	if !ok {
		return ""
	}
	delete(m.bound, name) // two names may be bound to each other
	out := m.run(append([]string{program}, args...), in)
	m.bound[name] = program
	return out
}
