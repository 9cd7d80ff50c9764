package guard

import (
	"fmt"
	"strings"

	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
)

// Describe words a question for a person, wherever it is asked. The arguments
// come last, so that long ones push nothing else out of sight.
func Describe(q session.Question) string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(safetext.Visible(fmt.Sprintf(format, args...)) + "\n") }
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
