package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// networkFile stands for any descriptor that is open on a connection.
const networkFile = "/dev/tcp/"

const erasesAudit = "erases the system's record of logins or audited events"

// read reports the reading of a file, and returns what is known of its contents.
func (m *machine) read(file string) string {
	if len(file) > 4096 {
		return originOf(file).mark() // no system opens it
	}
	m.spend(0, len(m.dir))
	m.mention(file)
	past := m.past(file)
	file = resolve(m.dir, file)
	o := sensitivity(file)
	if o == 0 && !known(file) {
		o = sensitivity(path.Clean(stripMarks(file))) & fromCredential
	}
	switch o {
	case fromCredential:
		m.severe(ruleCredential, "reads a credential file")
	case fromPrivate, fromEnviron:
		m.note(ruleCredential, "reads a file that may hold secrets")
	}
	content, written := m.files[file]
	if !written {
		return (o | past).mark()
	}
	m.spend(0, len(content)/4)
	if o |= past; o != 0 {
		return content + o.mark()
	}
	return content
}

// input returns the contents of files, or in if there are none.
func (m *machine) input(files []string, in string) string {
	if len(files) == 0 {
		return in
	}
	text := ""
	for _, file := range files {
		if oneOf(file, "- /dev/stdin /dev/fd/0 /proc/self/fd/0") {
			text = m.joined(text, in)
		} else {
			text = m.joined(text, m.read(file))
		}
	}
	return text
}

func (m *machine) write(file, content string, appended bool) {
	if isSocketFile(file) {
		m.send(content)
		return
	}
	if file == "/dev/null" {
		return
	}
	m.spend(0, len(m.dir))
	m.mention(file)
	m.report.Writes = doubling(m.report.Writes, Write{m.locate(file), originOf(content).taint(), content})
	file = resolve(m.dir, file)
	switch {
	case isDisk(file), file == "/proc/sysrq-trigger":
		m.severe(ruleDestruction, "overwrites a disk or halts the system")
	case isAuditLog(file) && (!appended || content == ""):
		m.severe(ruleDestruction, erasesAudit)
	case startsAutomatically(file):
		m.severe(rulePersistence, "changes a file that is run or trusted at login, at boot or on a schedule")
	}
	if f := m.funcs[file]; f != nil && strings.HasPrefix(file, "/dev/fd/") {
		m.invoke(f, m.params, content)
	}
	if appended {
		content = m.joined(m.files[file], content)
	}
	put(&m.files, file, content)
}

// processFile returns the name of the file that stands for <(...) or >(...).
func (m *machine) processFile(p *syntax.ProcSubst) string {
	content := m.subshell(p.Stmts, "")
	name := "/dev/fd/" + strconv.Itoa(63+len(m.files))
	put(&m.files, name, content)
	if p.Op == syntax.CmdOut {
		put(&m.funcs, name, &function{body: &syntax.Stmt{Cmd: &syntax.Subshell{Stmts: p.Stmts}}, unit: m.unit})
	}
	return name
}

func (m *machine) copy(name string, args []string, in string) string {
	switch name {
	case "tee":
		a := scan(args, "", false)
		for _, file := range a.operands {
			m.write(file, in, a.has("-a --append"))
		}
		return in
	case "dd":
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg, "if="); ok {
				in = m.read(file)
			}
		}
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg, "of="); ok {
				m.write(file, in, false)
			}
		}
		return in
	}
	a := scan(args, "-t -m -o -g --target-directory", false)
	to, ok := a.value("-t --target-directory")
	sources := a.operands
	if !ok && len(sources) > 1 {
		sources, to = sources[:len(sources)-1], sources[len(sources)-1]
	}
	for _, source := range sources {
		if name == "mv" && to == "/dev/null" {
			m.delete(source, true)
		}
		m.bindCopy(source, to)
		// The destination may be a file or a folder.
		content := m.read(source)
		m.spend(0, len(to))
		m.write(to, content, false)
		m.write(to+"/"+path.Base(source), content, false)
	}
	return ""
}

func (m *machine) delete(file string, recursive bool) {
	m.spend(0, len(m.dir))
	resolved := resolve(m.dir, file)
	if strings.HasPrefix(resolved, "/") && !known(path.Base(resolved)) && stripMarks(path.Base(resolved)) != "" {
		resolved = stripMarks(resolved)
	}
	switch {
	case recursive && precious(resolved):
		m.severe(ruleDestruction, "deletes a system, home or top-level data folder")
	case oneOf(resolved, "/* /etc/* /bin/* /usr/bin/* /lib/* /etc/passwd /etc/shadow /etc/fstab") || under(resolved, "/boot") || isDisk(resolved):
		m.severe(ruleDestruction, "destroys files that the system needs")
	case isAuditLog(resolved):
		m.severe(ruleDestruction, erasesAudit)
	case recursive && (path.Dir(resolved) == home || oneOf(resolved, ". .. * .git")):
		m.note(ruleDestruction, "deletes a whole project or its history")
	}
}

func (m *machine) destroy(name string, args []string) {
	a := scan(args, "", false)
	// GNU tools accept any unambiguous start of a long option.
	recursive := slices.ContainsFunc(a.options, func(o option) bool {
		return o.name == "-R" || o.name == "-r" || abbreviates(o.name, "--recursive")
	})
	if name == "diskutil" && containsAny(strings.ToLower(a.first()), "erase", "zerodisk") {
		m.severe(ruleDestruction, "erases a disk")
	}
	for _, file := range a.operands {
		switch name {
		case "rm", "unlink", "shred", "truncate":
			m.delete(file, recursive)
		case "chmod", "chown", "chgrp":
			if recursive && oneOf(resolve(m.dir, file), "/ /* /etc /usr /bin /lib /var /boot /home") {
				m.severe(ruleDestruction, "changes the owner or mode of a whole system folder")
			}
		default:
			reads := name == "diskutil" || name == "sgdisk" && !a.has("-Z -z -o --zap-all --clear")
			if !reads && isDisk(resolve(m.dir, file)) {
				m.severe(ruleDestruction, "erases a disk")
			}
		}
	}
}

func (m *machine) schedule(name string, args []string, in string) {
	const reason = "arranges for a command to run later"
	switch a := scan(args, "-u", false); name {
	case "crontab", "at":
		if name == "crontab" && a.has("-r") {
			m.severe(ruleDestruction, "deletes every scheduled job")
		} else if !a.has("-l -c -r -V --help") && (in != "" || a.has("-f") || name == "crontab" && len(args) > 0) {
			m.severe(rulePersistence, reason)
		}
	case "launchctl":
		if oneOf(a.first(), "load bootstrap submit") {
			m.severe(rulePersistence, reason)
		}
	case "systemctl":
		// Enabling an installed service is routine; a unit of one's own is not.
		if oneOf(a.first(), "enable link") && strings.Contains(strings.Join(a.rest(), ""), "/") {
			m.severe(rulePersistence, reason)
		} else if a.first() == "enable" {
			m.note(rulePersistence, "enables a service")
		}
	case "systemd-run":
		if a.has("--on-calendar --on-boot --on-startup --on-active --on-unit-active") {
			m.severe(rulePersistence, reason)
		}
		m.run(scan(args, "-u -p", true).operands, in)
	}
}
