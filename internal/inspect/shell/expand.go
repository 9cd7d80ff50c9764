package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// fields collects the arguments that words expand to. The expand package
// cannot do this for us: it has no undetermined values and no bound on its work.
type fields struct {
	done    []string
	current string
	started bool // current is an argument even if empty
	whole   bool // no splitting, as in an assignment
}

func (f *fields) flush() {
	if f.started {
		f.done = append(f.done, f.current)
	}
	f.current, f.started = "", false
}

func (m *machine) emit(f *fields, s string) {
	m.spend(0, len(s)+len(f.current)/32)
	f.current += s
	f.started = true
}

// emitValues adds the result of an expansion, split at $IFS unless it is quoted.
func (m *machine) emitValues(f *fields, values []string, quoted bool) {
	for i, value := range values {
		if i > 0 && f.whole {
			m.emit(f, " ")
		} else if i > 0 {
			f.flush()
		}
		m.spend(1, 0)
		if quoted || f.whole {
			m.emit(f, value)
			continue
		}
		separators := m.separators()
		for value != "" {
			m.spend(1, len(separators))
			end := strings.IndexAny(value, separators)
			if end < 0 {
				m.emit(f, value)
				break
			}
			if end > 0 {
				m.emit(f, value[:end])
			}
			f.flush()
			value = value[end+1:]
		}
	}
}

const defaultIFS = " \t\n"

func (m *machine) separators() string {
	if ifs := m.vars["IFS"]; len(ifs) == 1 && known(ifs[0]) {
		return ifs[0]
	}
	return defaultIFS
}

// text expands a word without splitting it.
func (m *machine) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	f := fields{whole: true}
	m.parts(&f, word.Parts, false)
	return f.current
}

func (m *machine) words(words []*syntax.Word) []string {
	f := fields{done: make([]string, 0, len(words))}
	for _, word := range words {
		split := splitBraces(word)
		if split == nil {
			m.parts(&f, word.Parts, false)
			f.flush()
			continue
		}
		for variant, err := range expand.BracesSeq(nil, split) {
			if err != nil {
				panic(bound("expands to too much to inspect"))
			}
			m.parts(&f, variant.Parts, false)
			f.flush()
		}
	}
	return f.done
}

// splitBraces returns a copy of word with its brace expansions parsed, or nil if it has none.
func splitBraces(word *syntax.Word) *syntax.Word {
	opens := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opens += strings.Count(lit.Value, "{")
		}
	}
	if opens == 0 {
		return nil
	}
	if opens > 64 {
		panic(bound("expands to too much to inspect"))
	}
	split := &syntax.Word{Parts: word.Parts}
	syntax.SplitBraces(split)
	found := false
	for _, part := range split.Parts {
		if brace, ok := part.(*syntax.BraceExp); ok {
			found = true
			// The ends of a range of numbers stand for all of it.
			if brace.Sequence && strings.Trim(brace.Elems[0].Lit(), "-0123456789") == "" {
				brace.Sequence, brace.Elems = false, brace.Elems[:2]
			}
		}
	}
	if !found {
		return nil
	}
	return split
}

func (m *machine) parts(f *fields, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		m.spend(1, 0)
		switch p := part.(type) {
		case *syntax.Lit:
			m.emit(f, unquote(f.current, p.Value, quoted))
		case *syntax.SglQuoted:
			if p.Dollar {
				text, _, _ := strings.Cut(unescape(p.Value), "\x00")
				m.emit(f, text)
			} else {
				m.emit(f, p.Value)
			}
		case *syntax.DblQuoted:
			f.started = f.started || len(p.Parts) == 0
			m.parts(f, p.Parts, true)
		case *syntax.ParamExp:
			m.emitValues(f, m.param(p), quoted)
		case *syntax.CmdSubst:
			m.emitValues(f, []string{strings.TrimRight(m.subshell(p.Stmts, ""), "\n")}, quoted)
		case *syntax.ProcSubst:
			m.emit(f, m.processFile(p))
		case *syntax.ArithmExp:
			if p.X != nil {
				m.substitutions(p.X)
			}
			m.emit(f, unknown)
		default:
			m.emit(f, "*") // an extended glob
		}
	}
}

// unquote removes a literal's backslashes, except those of a Windows path.
func unquote(before, s string, quoted bool) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	if !quoted && (before == "" && windowsPath(s) || before == "$env") {
		return s
	}
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("$`\"\\", s[i+1]) >= 0) {
			i++
		}
		b.WriteByte(s[i])
	}
	return b.String()
}
