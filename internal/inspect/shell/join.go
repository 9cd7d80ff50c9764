package shell

import (
	"slices"
	"strings"
)

// Code can put a command, or the name of the function that runs it, together from pieces.

// functionTag precedes a value that stands for the function of that name.
const functionTag = "\x00."

// A list is a pair of square brackets, whose items lie among the values of the call around it.
type list struct {
	start       int
	open, joins bool
}

// gathers reports whether a value that is left out would change the meaning of the others.
func (f *frame) gathers() bool { return f.joins || f.list.open || f.separator != nil }

func (f *frame) openList() { f.list, f.joins = list{len(f.values), true, f.joins}, false }

// closeList reads what follows a closing bracket: a call, as in x["exec"](…), or a join.
func (s *snippet) closeList(rest string) string {
	top := &s.stack[len(s.stack)-1]
	l := top.list
	if top.list = (list{}); !l.open || l.start >= len(top.values) {
		return rest
	}
	items, value := top.values[l.start:], ""
	after, reversed := strings.CutPrefix(rest, ".reverse()")
	switch after, joined := strings.CutPrefix(after, ".join("); {
	case strings.HasPrefix(rest, "(") && len(items) == 1:
		value = functionTag + items[0]
	case joined && after != "" && isQuote(after[0]):
		if reversed {
			slices.Reverse(items)
		}
		value, rest = cutString(after)
		value, rest = s.join(items, value), strings.TrimPrefix(rest, ")")
	default:
		return rest
	}
	top.values, top.joins = top.values[:l.start], l.joins
	top.add(value)
	return rest
}

func (s *snippet) join(items []string, separator string) string {
	s.spend(0, len(items)*len(separator))
	joined := strings.Join(items, separator)
	s.spend(0, len(joined))
	return joined
}

// literal takes a string, with what Python can do to one in place, and returns the text after it.
func (s *snippet) literal(value, rest string) string {
	if after, ok := strings.CutPrefix(rest, ".join("); ok {
		s.openCall("")
		s.stack[len(s.stack)-1].separator = &value
		return after
	}
	if after, ok := strings.CutPrefix(rest, "[::-1]"); ok && known(value) {
		runes := []rune(value)
		slices.Reverse(runes)
		value, rest = string(runes), after
	}
	top := &s.stack[len(s.stack)-1]
	top.add(value)
	next := strings.TrimLeft(rest, " ")
	top.joins = next != "" && isQuote(next[0]) // neighbours are one string
	return rest
}

// callee takes the function that the last value stands for, if it does.
func (f *frame) callee() string {
	last := len(f.values) - 1
	if last < 0 || !strings.HasPrefix(f.values[last], functionTag) {
		return ""
	}
	name := f.values[last][1:]
	f.values = f.values[:last]
	return name
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }
