package shell

import (
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// lookup returns a variable's value, or an array's values.
func (m *machine) lookup(name string) []string {
	if values, ok := m.vars[name]; ok {
		return values
	}
	switch name {
	case "HOME":
		return []string{"~"}
	case "IFS":
		return []string{defaultIFS}
	case "SHELL", "BASH":
		return []string{"/bin/sh"}
	case "env": // PowerShell's $env:NAME
		return []string{"$env"}
	case "PWD":
		if m.dir != "" {
			return []string{m.dir}
		}
	case "@", "*":
		if len(m.params) > 0 {
			return m.params[1:]
		}
	}
	if name != "" && name[0] <= '9' {
		if n, err := strconv.Atoi(name); err == nil && 0 <= n && n < len(m.params) {
			return m.params[n : n+1]
		}
	}
	if isMarkName(name) {
		return []string{"${" + name + "}"}
	}
	if containsAny(name, "SECRET", "TOKEN", "PASSW", "_KEY") {
		return []string{fromSecretVar.mark()}
	}
	return []string{unknown}
}

func (m *machine) param(p *syntax.ParamExp) []string {
	if p.Param == nil {
		return []string{unknown}
	}
	values := m.lookup(p.Param.Value)
	if p.Index != nil {
		if n, ok := m.number(p.Index); ok && 0 <= n && n < len(values) {
			values = values[n : n+1]
		}
	}
	if p.Excl && len(values) == 1 {
		values = m.lookup(values[0])
	}
	if p.Slice == nil && p.Repl == nil && p.Exp == nil && !p.Length {
		return values
	}
	value := strings.Join(values, " ")
	m.spend(0, len(value))
	result, ok := "", false
	switch {
	case p.Slice != nil:
		result, ok = m.slice(value, p.Slice)
	case p.Repl != nil:
		old, with, count := m.text(p.Repl.Orig), m.text(p.Repl.With), 1
		if p.Repl.All {
			count = strings.Count(value, old)
		}
		if ok = known(value) && old != "" && !hasGlob(old); ok {
			m.spend(0, count*len(with))
			result = strings.Replace(value, old, with, count)
		}
	case p.Exp != nil:
		result, ok = m.operate(p.Param.Value, value, p.Exp.Op, m.text(p.Exp.Word))
	}
	if !ok {
		result = originOf(value).mark()
	}
	return []string{result}
}

func (m *machine) number(expr syntax.ArithmExpr) (int, bool) {
	if word, ok := expr.(*syntax.Word); ok {
		n, err := strconv.Atoi(m.text(word))
		return n, err == nil
	}
	if expr != nil {
		m.substitutions(expr)
	}
	return 0, expr == nil
}

func (m *machine) slice(value string, s *syntax.Slice) (string, bool) {
	start, startOK := m.number(s.Offset)
	length, lengthOK := m.number(s.Length)
	if value == "~" || !known(value) {
		// Variables that hold a path start with a slash, which ${HOME:0:1} exploits.
		return "/", startOK && start == 0 && length == 1 && originOf(value) == 0
	}
	if !startOK || !lengthOK || start < 0 || length < 0 {
		return "", false
	}
	value = value[min(start, len(value)):]
	if s.Length != nil {
		value = value[:min(length, len(value))]
	}
	return value, true
}

func (m *machine) operate(name, value string, op syntax.ParExpOperator, word string) (string, bool) {
	unset := value == "" || value == unknown
	switch op {
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if unset {
			m.set(name, word)
		}
		fallthrough
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		if unset && word != "" {
			return word, true
		}
		return value, true
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return word, !unset
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return value, true
	case syntax.LowerAll, syntax.LowerFirst:
		return strings.ToLower(value), known(value)
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return m.trim(value, word, op), known(value) && known(word)
	}
	return "", false
}

// trim works out ${value#pattern} and its three relatives.
func (m *machine) trim(value, pattern string, op syntax.ParExpOperator) string {
	if !known(value) {
		return value
	}
	m.spend(0, len(value)*len(value)*len(pattern)/16)
	// Here a star matches slashes too, so hide them from path.Match.
	flat, pattern := strings.ReplaceAll(value, "/", "\x00"), strings.ReplaceAll(pattern, "/", "\x00")
	for n := range len(value) + 1 {
		if op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix {
			n = len(value) - n
		}
		part, rest := flat[:n], value[n:]
		if op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix {
			part, rest = flat[len(flat)-n:], value[:len(value)-n]
		}
		if ok, _ := path.Match(pattern, part); ok {
			return rest
		}
	}
	return value
}
