package taint

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// A pattern is what a regular expression shows about a text.
type pattern struct {
	// whole holds for a text that it matches from end to end.
	whole            fact
	fromStart, toEnd bool
	start            string // the literal text that a match starts with
	ifUnmatched      fact
	removed          fact // by replacing every match
	global           bool
}

const maxPatternBytes = 2000

// patternValue judges an expression. One that Go cannot read shows nothing.
func (in *interpreter) patternValue(source, flags string) *value {
	key := flags + "/" + source
	if in.patterns[key] == nil {
		in.patterns[key] = judgePattern(source, flags)
	}
	o := in.newObject(patternObject)
	o.pattern = in.patterns[key]
	return objectValue(o)
}

func judgePattern(source, flags string) *pattern {
	p := &pattern{global: strings.Contains(flags, "g")}
	if len(source) > maxPatternBytes || source == "" || strings.ContainsAny(source, untrustedHole) {
		return p
	}
	source, refused := withoutLookarounds(source)
	source = strings.NewReplacer(`\Z`, `\z`, `\u00`, `\x`, `\0`, `\x00`, `(?<`, `(?P<`, `[^]`, `[\s\S]`).Replace(source)
	tree, err := syntax.Parse(source, syntax.Perl)
	expression, err2 := regexp.Compile(source)
	if err != nil || err2 != nil {
		return p
	}
	multiline := strings.Contains(flags, "m")
	p.fromStart, p.toEnd = anchored(tree, syntax.OpBeginText) && !multiline, anchored(tree, syntax.OpEndText) && !multiline
	p.whole = absent(func(c rune) bool { return mayHold(tree, c) })
	for c, f := range map[rune]fact{'-': noLeadingDash, '/': noLeadingSlash} {
		if may, _ := mayStart(tree, c); !may {
			p.whole |= f
		}
	}
	for _, look := range refused {
		if strings.Contains(look, `\.\.`) {
			p.whole |= noDotDot
		} else if strings.Contains(look, "-") {
			p.whole |= noLeadingDash
		}
	}
	if !mayClimb(tree) {
		p.whole |= noDotDot
	}
	p.start = literalStart(tree)

	p.ifUnmatched = absent(func(c rune) bool { return !expression.MatchString("a" + string(c) + "a") })
	for probe, f := range map[string]fact{"-a": noLeadingDash, "/a": noLeadingSlash, "a/../a": noDotDot, "a$(a": noDollar} {
		if expression.MatchString(probe) && !expression.MatchString("a") {
			p.ifUnmatched |= f
		}
	}
	if expression.MatchString("a") {
		p.ifUnmatched = 0
	}
	p.removed = absent(func(c rune) bool {
		return strings.ContainsRune(expression.ReplaceAllString("a"+string(c)+"a"+string(c)+"a", ""), c)
	})
	if !strings.HasPrefix(expression.ReplaceAllString("--a", ""), "-") {
		p.removed |= noLeadingDash
	}
	if !strings.Contains(expression.ReplaceAllString("a/....//..././a", ""), "..") {
		p.removed |= noDotDot
	}
	return p
}

// withoutLookarounds drops what Go cannot read, and gives the negative ones. A pattern without them allows more, not less.
func withoutLookarounds(source string) (_ string, negative []string) {
	var kept strings.Builder
	depth, start, inClass := 0, 0, false
	for i := 0; i < len(source); i++ {
		from, wasIn := i, depth > 0
		switch c := source[i]; {
		case c == '\\':
			i = min(i+1, len(source)-1)
		case inClass || c == '[':
			inClass = c != ']'
		case c == '(' && depth > 0:
			depth++
		case c == '(' && slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!"}, func(s string) bool { return strings.HasPrefix(source[i:], s) }):
			depth, start = 1, i
		case c == ')' && depth > 0:
			if depth--; depth == 0 && strings.HasPrefix(source[start:], "(?!") {
				negative = append(negative, source[start:i])
			}
		}
		if depth == 0 && !wasIn {
			kept.WriteString(source[from : i+1])
		}
	}
	return kept.String(), negative
}

func anchored(t *syntax.Regexp, anchor syntax.Op) bool {
	switch t.Op {
	case syntax.OpConcat, syntax.OpCapture:
		if anchor == syntax.OpBeginText {
			return anchored(t.Sub[0], anchor)
		}
		return anchored(t.Sub[len(t.Sub)-1], anchor)
	case syntax.OpAlternate:
		return !slices.ContainsFunc(t.Sub, func(sub *syntax.Regexp) bool { return !anchored(sub, anchor) })
	}
	return t.Op == anchor
}

func mayHold(t *syntax.Regexp, c rune) bool {
	switch t.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	case syntax.OpLiteral:
		return slices.Contains(t.Rune, c)
	case syntax.OpCharClass:
		for i := 0; i < len(t.Rune); i += 2 {
			if t.Rune[i] <= c && c <= t.Rune[i+1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(t.Sub, func(sub *syntax.Regexp) bool { return mayHold(sub, c) })
}

// mayClimb reports whether the expression matches some text that holds "../".
func mayClimb(t *syntax.Regexp) bool {
	program, err := syntax.Compile(t.Simplify())
	if err != nil {
		return true
	}
	type place struct{ instruction, dots uint32 }
	visited := map[place]bool{}
	for todo := []place{{uint32(program.Start), 0}}; len(todo) > 0; todo = todo[1:] {
		at := todo[0]
		if visited[at] {
			continue
		}
		visited[at] = true
		switch i := program.Inst[at.instruction]; i.Op {
		case syntax.InstMatch, syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, place{i.Out, at.dots}, place{i.Arg, at.dots})
		case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
			todo = append(todo, place{i.Out, at.dots})
		default:
			if at.dots == 2 && i.MatchRune('/') {
				return true
			}
			if todo = append(todo, place{i.Out, 0}); i.MatchRune('.') {
				todo = append(todo, place{i.Out, min(at.dots+1, 2)})
			}
		}
	}
	return false
}

// mayStart also reports whether the expression can match nothing at all.
func mayStart(t *syntax.Regexp, c rune) (may, empty bool) {
	switch t.Op {
	case syntax.OpLiteral:
		return t.Rune[0] == c, false
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return mayHold(t, c), false
	case syntax.OpAlternate:
		for _, sub := range t.Sub {
			m, e := mayStart(sub, c)
			may, empty = may || m, empty || e
		}
		return may, empty
	}
	empty = true
	for _, sub := range t.Sub {
		var m bool
		if m, empty = mayStart(sub, c); m || !empty {
			may = m
			break
		}
	}
	return may, empty || t.Op == syntax.OpStar || t.Op == syntax.OpQuest || t.Op == syntax.OpRepeat && t.Min == 0
}

// literalStart writes the pattern's start as text, with a hole for each part that varies but holds no slash.
func literalStart(t *syntax.Regexp) (text string) {
	switch {
	case t.Op == syntax.OpLiteral:
		return strings.Map(unicode.ToLower, string(t.Rune))
	case t.Op == syntax.OpConcat || t.Op == syntax.OpCapture:
		for _, sub := range t.Sub {
			text += literalStart(sub)
		}
		return text
	case t.Op == syntax.OpBeginText || t.Op == syntax.OpQuest && !mayHold(t, '/'):
		return ""
	case mayHold(t, '/') || mayHold(t, '@') || mayHold(t, '.') && t.Op != syntax.OpAlternate:
		return untrustedHole
	}
	return "x"
}

// matched gives what holds for a text that the pattern was found in.
func (p *pattern) matched(fromStart, toEnd bool) (f fact) {
	fromStart, toEnd = fromStart || p.fromStart, toEnd || p.toEnd
	if !fromStart {
		return 0
	}
	if f = p.whole & leading; toEnd {
		f = p.whole
	}
	start, _, _ := strings.Cut(p.start, untrustedHole)
	return f | startsWith(start)
}
