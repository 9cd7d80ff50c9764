package shell

import "strings"

const ruleDatabase = "shell.database-program"

// SQL reports on the programs that statements would make a database, or its client, run.
func (a *Allowance) SQL(text string) Report {
	commands := sqlCommands(text, 0)
	if commands == nil {
		return Report{}
	}
	return a.analyse(strings.Join(commands, "\n"), func(m *machine) { m.databaseRuns(commands) })
}

// sql is SQL for the arguments and input of a database's client.
func (m *machine) sql(args []string, in string) {
	m.spend(0, len(in)/4)
	m.databaseRuns(sqlCommands(in, 0))
	for _, arg := range args {
		if strings.HasPrefix(arg, "--") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		m.databaseRuns(sqlCommands(arg, 0))
	}
}

func (m *machine) databaseRuns(commands []string) {
	for _, command := range commands {
		m.note(ruleDatabase, "makes a database run a program")
		m.child(command, nil, "")
	}
}

// sqlCommands finds the commands of PostgreSQL's COPY, SQL Server's xp_cmdshell,
// MySQL's sys_exec and the clients' escapes. Comments and data are passed over.
func sqlCommands(text string, depth int) (commands []string) {
	const maxQuoting = 3 // DO $$ EXECUTE '…' $$
	var before, last string
	for startsLine := true; text != ""; {
		c, token := text[0], text[:1]
		switch {
		case c <= ' ' || c == '(':
			startsLine, text = startsLine || c == '\n', text[1:]
			continue
		case strings.HasPrefix(text, "--"):
			_, text, _ = strings.Cut(text, "\n")
			startsLine = true
			continue
		case strings.HasPrefix(text, "/*"):
			text = afterComment(text)
			continue
		case c == '\\' || c == '.' && startsLine:
			if command, rest, ok := cutEscape(text); ok {
				commands, text = append(commands, command), rest
				continue
			}
		case isSQLName(c):
			n := 1
			for n < len(text) && isSQLName(text[n]) {
				n++
			}
			token = text[:n]
		}
		if literal, rest, ok := cutLiteral(text, token); ok {
			switch {
			case foldsTo(last, "program") && foldsTo(before, "to", "from"), foldsTo(last, "xp_cmdshell", "sys_exec", "sys_eval"):
				commands = append(commands, literal)
			case depth < maxQuoting && (c == '$' || foldsTo(last, "do", "execute", "exec", "sp_executesql")):
				commands = append(commands, sqlCommands(literal, depth+1)...)
			}
			token, text = "'", rest
		} else {
			text = text[len(token):]
		}
		if startsLine = false; token != "]" && token != `"` { // which close a quoted name
			before, last = last, token
		}
	}
	return commands
}

func isSQLName(c byte) bool { return isNameByte(c) && c != '.' && c != '$' }

func foldsTo(word string, names ...string) bool {
	for _, name := range names {
		if len(word) == len(name) && strings.EqualFold(word, name) {
			return true
		}
	}
	return false
}

// afterComment skips a block comment. MySQL runs what is in /*! … */.
func afterComment(text string) string {
	if rest, runs := strings.CutPrefix(text, "/*!"); runs {
		return rest
	}
	_, rest, _ := strings.Cut(text[2:], "*/")
	return rest
}

func cutEscape(text string) (command, rest string, ok bool) {
	for _, escape := range [...]string{`\!`, ".shell ", ".system "} {
		if line, found := strings.CutPrefix(text, escape); found {
			command, rest, _ = strings.Cut(line, "\n")
			return command, rest, true
		}
	}
	return "", "", false
}

// cutLiteral reads the string that text starts with, if it does. Its first token may be a prefix, as in E'…'.
func cutLiteral(text, token string) (literal, rest string, ok bool) {
	if token == "$" {
		n := 1
		for n < len(text) && isSQLName(text[n]) {
			n++
		}
		if n == len(text) || text[n] != '$' {
			return "", "", false
		}
		literal, rest, _ = strings.Cut(text[n+1:], text[:n+1])
		return literal, rest, true
	}
	escapes := foldsTo(token, "e")
	if escapes || foldsTo(token, "n") {
		text = text[1:]
	}
	if !strings.HasPrefix(text, "'") {
		return "", "", false
	}
	end := 1
	for ; end < len(text); end++ {
		if escapes && text[end] == '\\' || strings.HasPrefix(text[end:], "''") {
			end++
		} else if text[end] == '\'' {
			break
		}
	}
	literal = strings.ReplaceAll(text[1:min(end, len(text))], "''", "'")
	if escapes {
		literal = unescape(literal)
	}
	return literal, text[min(end+1, len(text)):], true
}
