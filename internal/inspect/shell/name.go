package shell

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"stockade.example/stockade/internal/inspect/unwrap"
)

const disguised = "disguises the name of a program"

func baseName(file string) string {
	start := len(file)
	for start > 0 && file[start-1] != '/' && file[start-1] != '\\' {
		start--
	}
	return file[start:]
}

func hasGlob(s string) bool { return strings.ContainsAny(s, "*?[") }

// canonical drops what varies between systems: case, .exe, a version, mkfs's type.
func canonical(base string) (string, role) {
	name := strings.TrimSuffix(strings.ToLower(base), ".exe")
	if r := programs()[name]; r != other {
		return name, r
	}
	short := strings.TrimRight(name, "0123456789.")
	if stem, _, _ := strings.Cut(name, "."); stem == "mkfs" || stem == "nc" {
		return stem, programs()[stem]
	}
	if r := programs()[short]; r == interpreter || short == "pip" {
		return short, r
	}
	return name, other
}

// identify names the program in a command's first argument, and reports a disguise.
func (m *machine) identify(word string) (string, role) {
	written := baseName(word)
	base := stripMarks(written)
	folded := baseName(unwrap.Fold(base))
	if hasGlob(base) && strings.Contains(path.Dir(word), "/") && len(word) < 64 {
		if name := globbedProgram(word); name != "" {
			m.severe(ruleObfuscation, disguised)
			return name, programs()[name]
		}
	}
	name, r := canonical(folded)
	if r == other || len(name) < 2 {
		return name, r
	}
	// An honest command spells out, somewhere, the name of each program that it runs.
	if !m.spelled[base] {
		put(&m.spelled, base, true)
		m.spend(0, len(m.source)/64)
		if word != "/bin/sh" && !strings.Contains(m.source, base) {
			if m.unquoted == "" {
				m.unquoted = dropQuotes(m.source)
			}
			m.disguise(m.unquoted, base)
		}
	}
	if folded != base || !strings.Contains(written, base) {
		m.severe(ruleObfuscation, disguised)
	}
	return name, r
}

// disguise reports a name that is not spelled out. Quotation marks alone hide
// nothing from a reader or from us, so the command is then judged by what it does.
func (m *machine) disguise(unquoted, name string) {
	if strings.Contains(unquoted, name) {
		m.note(ruleObfuscation, "breaks up the name of a program with quotes")
	} else {
		m.severe(ruleObfuscation, disguised)
	}
}

// dropQuotes drops quotation marks, with the backslashes that escape them.
func dropQuotes(text string) string {
	kept := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		if c == '\'' || c == '"' {
			kept = bytes.TrimRight(kept, `\`)
		} else {
			kept = append(kept, c)
		}
	}
	return string(kept)
}

// globbedProgram returns a program in a system folder that pattern would match.
func globbedProgram(pattern string) string {
	const candidates = "rm sh bash cat nc curl wget dd base64 python3 perl chmod shred ncat socat crontab"
	for name := range strings.FieldsSeq(candidates) {
		for _, dir := range []string{"/bin/", "/usr/bin/", "/sbin/", "/usr/local/bin/"} {
			if ok, _ := path.Match(pattern, dir+name); ok {
				return strings.TrimSuffix(name, "3")
			}
		}
	}
	return ""
}

// checkSpelling looks for disguises that show only in how the first word is written.
func (m *machine) checkSpelling(word *syntax.Word, argv []string) {
	base := baseName(argv[0])
	if word.Lit() == argv[0] {
		return
	}
	_, r := canonical(base)
	written := m.unit.source(word)
	switch {
	case r != other && splitBraces(word) != nil,
		r != other && containsAny(written, "$IFS", "${IFS") && !containsAny(written, "$(", "`"):
		m.severe(ruleObfuscation, disguised)
	case r != other && !strings.ContainsAny(strings.ReplaceAll(written, "$'", ""), "$`") && !strings.Contains(written, base):
		m.disguise(dropQuotes(written), base)
	case strings.Trim(m.separators(), defaultIFS) != "" && len(word.Parts) == 1:
		p, ok := word.Parts[0].(*syntax.ParamExp)
		if ok && p.Param != nil && slices.ContainsFunc(m.vars[p.Param.Value], func(value string) bool {
			rest, cut := strings.CutPrefix(value, argv[0])
			return cut && rest != "" && !strings.ContainsAny(rest[:1], defaultIFS)
		}) {
			m.severe(ruleObfuscation, "splits a program's name at a separator of its own")
		}
	}
}

// checkOrigin reports running what was downloaded or decoded.
func (m *machine) checkOrigin(o origin) {
	m.report.Runs |= (o & fromForeignFile).taint()
	switch {
	case o&fromSocket != 0:
		m.severe(ruleReverse, "runs commands that come from a network connection")
	case o&fromWeb != 0:
		m.severe(ruleDownloadRun, "runs what it downloads")
	case o&fromDecoder != 0:
		m.severe(ruleObfuscation, "decodes text and runs it")
	}
}
