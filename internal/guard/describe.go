package guard

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
)

// Describe words a question for a person, wherever it is asked. The arguments
// come last, so that long ones push nothing else out of sight.
func Describe(q session.Question) string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(visible(fmt.Sprintf(format, args...)) + "\n") }
	line("Request %s: %s", q.ID, session.Origin{Server: q.Server, Tool: q.Tool}.Name())
	for _, g := range q.Grounds {
		line("Why: %s (rule %s)", g.Reason, g.Rule)
	}
	if q.Abridged {
		line("Abridged: the call holds more than is shown here, and an approval covers all of it.")
	}
	arguments := strictjson.Value(q.Arguments)
	if arguments.Kind() != strictjson.Object || string(arguments) == "{}" {
		line("Arguments: %s", arguments)
		return b.String()
	}
	line("Arguments:")
	for name, value := range arguments.Members() {
		line("  %s: %s", strictjson.Quote(name), value)
	}
	return b.String()
}

// visible also spells out the letters, marks and spaces that draw nothing.
func visible(text string) string {
	var b strings.Builder
	for _, r := range safetext.Line(text) {
		if r > unicode.MaxASCII && unicode.In(r, unicode.Zs, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
