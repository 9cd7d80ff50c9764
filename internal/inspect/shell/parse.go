package shell

import (
	"errors"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// A unit is the text of one parsed script.
type unit struct {
	text   string
	bodies map[string]string // here-documents lifted out of text, by placeholder
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// A shallowReader stops the parser, which recurses without limit, when its
// stack is deep. The parser reads 1 KiB at a time, so it cannot overshoot far.
type shallowReader struct{ strings.Reader }

func (r *shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 1000
	var frame [1]uintptr
	if r.Size()-int64(r.Len()) >= 512 && runtime.Callers(maxFrames, frame[:]) > 0 {
		panic(bound("is nested too deeply to inspect"))
	}
	return r.Reader.Read(p)
}

// errorSteps is the cost of a syntax error, with the second reading that follows it.
const errorSteps = 8

// parse returns the statements before the first syntax error, and that error.
func (m *machine) parse(text string) (stmts []*syntax.Stmt, err error) {
	err = m.parseEach(text, func(s *syntax.Stmt) { stmts = append(stmts, s) })
	return stmts, err
}

// parseEach hands over each statement as it is read, which can be before the body of its here-document.
func (m *machine) parseEach(text string, take func(*syntax.Stmt)) (err error) {
	m.spend(1, len(text))
	parser := parsers.Get().(*syntax.Parser)
	var reader shallowReader
	reader.Reset(text)
	for stmt, failure := range parser.StmtsSeq(&reader) {
		if failure != nil {
			err = failure
		} else if err == nil {
			m.spend(1, 0)
			take(stmt)
		}
	}
	parsers.Put(parser)
	if err != nil {
		m.spend(errorSteps, 0)
	}
	return err
}

// script walks text as shell source, and returns its output.
func (m *machine) script(text, in string) string {
	m.enter()
	outer := m.unit
	defer func() { m.unit = outer; m.leave() }()
	m.spend(0, len(text))
	m.unit = &unit{text: text}
	if len(text) > maxSyntax {
		m.unit = lift(text)
	}
	var out strings.Builder
	last := 0 // where the last statement starts
	err := m.statements(func(s *syntax.Stmt) {
		last = int(s.Pos().Offset())
		out.WriteString(m.stmt(s, in))
	})
	if err != nil {
		// The last statement may have been cut short by the error.
		m.salvage(m.unit.text[min(last, len(m.unit.text)):], in)
	}
	return out.String()
}

// statements walks the current unit up to its first syntax error. A tree takes
// many times the size of its text, so it is kept whole only for here-documents.
func (m *machine) statements(walk func(*syntax.Stmt)) error {
	u := m.unit
	// A continued line or a NUL, which the parser skips, can stand between the two signs of the operator.
	if !containsAny(u.text, "<<", "<\\", "<\x00") {
		return m.parseEach(u.text, walk)
	}
	stmts, err := m.parse(u.text)
	if end, ok := missingDelimiter(err); ok {
		// Shells end such a here-document at the end of the text.
		u.text += "\n" + end + "\n"
		stmts, err = m.parse(u.text)
	}
	u.verify(stmts)
	for _, s := range stmts {
		walk(s)
	}
	return err
}

func missingDelimiter(err error) (string, bool) {
	if err == nil {
		return "", false
	}
	var failure syntax.ParseError
	if !errors.As(err, &failure) {
		return "", false
	}
	end, ok := strings.CutPrefix(failure.Text, "unclosed here-document ")
	return strings.Trim(end, "`'\""), ok
}

// salvage reads text that is not Bash, since another shell may accept it: line
// by line, and then in pieces between operators.
func (m *machine) salvage(text, in string) {
	// A backslash continues a line in most shells, and ends a folder's name in Windows.
	for line := range strings.Lines(strings.ReplaceAll(text, " \\\n", " ")) {
		if m.try(line, in) {
			continue
		}
		m.powerShellLine(line)
		for piece := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&(){}", r) }) {
			if !m.try(piece, in) {
				words := strings.Fields(strings.ReplaceAll(strings.ReplaceAll(piece, `"`, ""), "'", ""))
				for len(words) > 0 && syntax.IsKeyword(words[0]) {
					words = words[1:]
				}
				m.run(words, in)
			}
		}
	}
}

func (m *machine) try(text, in string) bool {
	if strings.Trim(text, " \t\n") == "" {
		return true
	}
	stmts, err := m.parse(text)
	if err == nil {
		m.unit = &unit{text: text}
		m.stmts(stmts, in)
	}
	return err == nil
}

// lift takes long here-documents that run nothing out of a long script, so that
// a tight limit can hold for what the parser sees. It only guesses where they
// are: verify checks the guess.
func lift(text string) *unit {
	u := &unit{}
	var kept strings.Builder
	for text != "" && kept.Len() <= maxSyntax {
		line, rest, _ := strings.Cut(text, "\n")
		kept.WriteString(line[:min(len(line), maxSyntax)] + "\n")
		text = rest
		_, word, found := strings.Cut(line, "<<")
		word = strings.TrimLeft(strings.TrimPrefix(word, "-"), " \t")
		if i := strings.IndexAny(word, " \t;|&<>)"); i >= 0 {
			word = word[:i]
		}
		end := strings.Trim(word, `'"\`)
		if !found || end == "" {
			continue
		}
		size := 0
		for line := range strings.Lines(text) {
			if strings.TrimLeft(strings.TrimSuffix(line, "\n"), "\t") == end {
				break
			}
			size += len(line)
		}
		body := text[:size]
		text = text[size:]
		if size > 1024 && (end != word || !containsAny(body, "$(", "`", "\\\n")) {
			name := "\x01" + strconv.Itoa(len(u.bodies)) + "\n"
			put(&u.bodies, name, body)
			body = name
		}
		kept.WriteString(body[:min(len(body), maxSyntax)])
	}
	if kept.Len() > maxSyntax {
		panic(tooLong)
	}
	u.text = kept.String()
	if strings.Count(u.text, "\x01") != len(u.bodies) && len(u.bodies) > 0 {
		panic(tooLong) // a forged placeholder
	}
	return u
}

const tooLong = bound("has over 128 KiB outside plain here-documents")

// verify checks that the parser took each lifted text for a whole here-document.
func (u *unit) verify(stmts []*syntax.Stmt) {
	missing := len(u.bodies)
	if missing == 0 {
		return
	}
	for _, stmt := range stmts {
		for node := range syntax.Preorder(stmt) {
			r, ok := node.(*syntax.Redirect)
			if !ok || r.Hdoc == nil || u.bodies[r.Hdoc.Lit()] == "" {
				continue
			}
			// The parser's delimiter must be ours, or the body may have ended sooner.
			after := u.text[min(int(r.Hdoc.Pos().Offset())+len(r.Hdoc.Lit()), len(u.text)):]
			end, _, _ := strings.Cut(after, "\n")
			if word := u.source(r.Word); strings.TrimLeft(end, "\t") == strings.Trim(word, `'"\`) &&
				strings.Count(u.line(r), "<<") == 1 {
				missing--
			}
		}
	}
	if missing != 0 {
		panic(tooLong)
	}
}

func (u *unit) source(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(u.text))
	return u.text[min(int(node.Pos().Offset()), end):end]
}

// line returns the line on which a node starts.
func (u *unit) line(node syntax.Node) string {
	at := min(int(node.Pos().Offset()), len(u.text))
	line, _, _ := strings.Cut(u.text[strings.LastIndexByte(u.text[:at], '\n')+1:], "\n")
	return line
}
