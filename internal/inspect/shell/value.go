package shell

import "strings"

// Values are strings. A part that the text does not determine is a mark, such
// as ${__a}, whose letters record where it came from. A mark is valid shell and
// expands to itself, so origins survive eval and sh -c with no more machinery.
const (
	markOpen = "${__"
	unknown  = markOpen + "a}"
	// decodedTag stands for no text. It precedes text that we decoded ourselves.
	decodedTag = markOpen + "_}"
)

// An origin is a set of places that data came from.
type origin uint16

const (
	fromWeb origin = 1 << iota
	fromSocket
	fromDecoder
	fromCredential
	fromPrivate // a project's .env, or a system file that any user may read
	fromEnviron
	fromSecretVar
	fromShell // the output of a shell that takes commands from its input
	// What earlier calls left in a file.
	fromForeignFile
	fromPrivateFile
)

func (o origin) mark() string {
	if o == 0 {
		return unknown
	}
	name := append(make([]byte, 0, 16), markOpen+"a"...) // room for every letter, on the stack
	for bit := range byte(10) {
		if o&(1<<bit) != 0 {
			name = append(name, 'b'+bit)
		}
	}
	return string(append(name, '}'))
}

// cutMark splits s around its first mark.
func cutMark(s string) (before string, o origin, after string, found bool) {
	for from := 0; ; {
		i := strings.Index(s[from:], markOpen)
		if i < 0 {
			return s, 0, "", false
		}
		start := from + i
		if rest, ok := strings.CutPrefix(s[start:], decodedTag); ok {
			return s[:start], fromDecoder, rest, true
		}
		from, o = start+len(markOpen), 0
		if !strings.HasPrefix(s[from:], "a") {
			continue
		}
		for from++; from < len(s) && 'b' <= s[from] && s[from] <= 'k'; from++ {
			o |= 1 << (s[from] - 'b')
		}
		if strings.HasPrefix(s[from:], "}") {
			return s[:start], o, s[from+1:], true
		}
	}
}

func isMarkName(name string) bool {
	if !strings.HasPrefix(name, "__") {
		return false
	}
	before, _, _, found := cutMark("${" + name + "}")
	return found && before == ""
}

func originOf(values ...string) (all origin) {
	for _, s := range values {
		for s != "" {
			var o origin
			_, o, s, _ = cutMark(s)
			all |= o
		}
	}
	return all
}

// stripMarks returns s as it would be if every undetermined part were empty.
func stripMarks(s string) string {
	if known(s) {
		return s
	}
	var b strings.Builder
	for s != "" {
		var before string
		before, _, s, _ = cutMark(s)
		b.WriteString(before)
	}
	return b.String()
}

func untag(s string) string { return strings.ReplaceAll(s, decodedTag, "") }
func known(s string) bool   { return !strings.Contains(s, markOpen) }

// oneOf reports whether word is in a list separated by spaces.
func oneOf(word, list string) bool {
	if word == "" {
		return false
	}
	for from := 0; ; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
		from = start + 1
	}
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}
