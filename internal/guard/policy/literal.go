package policy

import (
	"strconv"
	"strings"
	"unicode"

	"stockade.example/stockade/internal/safetext"
)

// Names from traffic are data. These write them into a policy so that they mean only themselves.

// Literal returns the glob that matches name alone.
func Literal(name string) string { return escape(name, "") }

func escape(name, also string) string {
	var b strings.Builder
	for _, r := range name {
		if strings.ContainsRune(`*?[\`+also, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// ToolPattern returns the match for one tool of one server, or of any server if that has no name.
func ToolPattern(server, tool string) string {
	text := escape(tool, "{},|/")
	if server != "" {
		text = escape(server, "{},|/") + "/" + text
	}
	// A pattern may neither start nor end with a space.
	runes := []rune(text)
	if last := len(runes) - 1; last >= 0 && unicode.IsSpace(runes[last]) {
		text = string(runes[:last]) + "[" + string(runes[last]) + "]"
	}
	if strings.TrimSpace(text) != text {
		text = `\` + text
	}
	// A server called "resources" or "prompts" must not be taken for a request.
	if p, err := parsePattern(text); text != "" && (err != nil || p.isRequest()) {
		text = `\` + text
	}
	return text
}

// RequestPattern returns the match for a server's resources/read or prompts/get.
func RequestPattern(server, request string) string {
	if server == "" {
		return request
	}
	return strings.TrimSuffix(ToolPattern(server, "_"), "_") + request
}

// Quote writes text as a YAML string, with nothing in it that a terminal would act on or hide.
func Quote(text string) string { return safetext.Visible(strconv.Quote(text)) }

// QuoteList writes one string, or a list of several.
func QuoteList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	if len(quoted) == 1 {
		return quoted[0]
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
