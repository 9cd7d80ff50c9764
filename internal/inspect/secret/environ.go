package secret

import (
	"bytes"
	"slices"
	"strings"
)

// secretValues returns the values in environ that are worth looking for: those
// of secret variables, and the passwords in URLs. Values that ordinary text
// would hold too, such as "postgres", are left out.
func secretValues(environ []string) [][]byte {
	var values [][]byte
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		value := []byte(strings.TrimSpace(text))
		if at := bytes.Index(value, []byte("://")); at >= 0 {
			p := pass{text: value}
			if p.userInfo(at, at+len("://")); len(p.found) == 0 {
				continue
			}
			value = value[p.found[0].Start:p.found[0].End]
		} else if !secretVariable([]byte(name), value) {
			continue
		}
		word := letters.all(value) && len(value) < 12 && wordy(value)
		if len(value) >= 8 && !word && !stock(value) || len(value) >= 10 && digits.all(value) {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, bytes.Compare)
	return slices.CompactFunc(values, bytes.Equal)
}

// secretVariable judges a variable that is known to be in an environment, so cannot be code.
func secretVariable(name, value []byte) bool {
	r := roleOf(name)
	if r == noRole || len(value) < Shortest || string(name) == "PWD" || locator(value) || filler(value) {
		return false
	}
	if generated(value) {
		return true
	}
	return !placeholder(value) && (r != roleToken || digest(value) || strongChars.count(value) > 0 && len(value) >= 12 && value[0] != '/')
}

// knownValues finds each of values in the text.
func (p *pass) knownValues(values [][]byte) {
	for _, value := range values {
		for at := 0; len(p.text)-at >= len(value); at += len(value) {
			n := bytes.Index(p.text[at:], value)
			if n < 0 {
				break
			}
			at += n
			p.add(newMatch("secret.env-value", Opaque, byValue, at, at+len(value)))
		}
	}
}

// systemVariables are set by shells and systems, and seldom by .env files.
var systemVariables = []string{"PATH", "Path", "HOME", "SHELL", "USER", "LOGNAME", "PWD", "SHLVL", "TERM", "LANG", "HOSTNAME",
	"USERPROFILE", "SystemRoot", "ComSpec", "PATHEXT"}

// environmentDump finds the secret values in the output of env, export -p or
// set, or in a process's environ file.
func (p *pass) environmentDump() {
	system := map[int]bool{}
	var values []Match
	for start := 0; start < len(p.text); {
		end := start
		for end < len(p.text) && p.text[end] != '\n' && p.text[end] != 0 {
			end++
		}
		name, from, to := variable(p.text[start:end])
		value := p.text[start+from : start+to]
		if i := slices.Index(systemVariables, string(name)); i >= 0 && bytes.IndexByte(value, '$') < 0 {
			system[i] = true
		} else if head := value[:min(len(value), judged)]; secretVariable(name, head) && !placeholder(head) && !saysExample(head) && !documented(head) && !stock(head) {
			values = append(values, newMatch("secret.env-dump", Private, byContext, start+from, start+to))
		}
		start = end + 1
	}
	if len(system) >= 2 {
		p.found = append(p.found, values...)
	}
}

// variable splits a line of a dump into a name and the span of its value.
func variable(line []byte) (name []byte, start, end int) {
	for _, command := range [...]string{"declare -x ", "export "} {
		if hasAt(line, 0, command) {
			start = len(command)
		}
	}
	sign := wordChars.skip(line, start, longestName)
	if byteAt(line, sign) != '=' {
		return nil, 0, 0
	}
	name, start, end = line[start:sign], sign+1, len(bytes.TrimRight(line, "\r "))
	if end-start >= 2 && quotes[line[start]] && line[end-1] == line[start] {
		return name, start + 1, end - 1
	}
	return name, start, end
}
