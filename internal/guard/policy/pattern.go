package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Rules name these two requests as if they were tools.
const (
	ResourceRequest = "resources/read"
	PromptRequest   = "prompts/get"
)

// A pattern is TOOL or SERVER/TOOL, each part a glob. TOOL may be a request's name.
type pattern struct{ text, server, tool string }

func parsePattern(text string) (pattern, error) {
	p := pattern{text: text, server: "*", tool: text}
	if i := indexUnescaped(text, "/"); i >= 0 && !p.isRequest() {
		p.server, p.tool = text[:i], text[i+1:]
	}
	switch _, err := path.Match(text, ""); {
	case text == "":
		return p, errors.New("an empty pattern matches nothing")
	case err != nil:
		return p, fmt.Errorf("%q is not a valid glob", text)
	case p.server == "" || p.tool == "" || strings.TrimSpace(text) != text:
		return p, fmt.Errorf("%q matches nothing: write TOOL or SERVER/TOOL", text)
	case slices.Contains([]string{"resources/*", "resources/subscribe", "resources/list", "prompts/*", "prompts/list"}, text):
		return p, fmt.Errorf("%q matches no request: write %s, which covers subscriptions too, or %s", text, ResourceRequest, PromptRequest)
	case indexUnescaped(text, "{},|") >= 0:
		return p, fmt.Errorf("%q matches nothing: for several names write a list, as in [a, b]", text)
	}
	return p, nil
}

// indexUnescaped is strings.IndexAny, passing over what follows a backslash.
func indexUnescaped(text, chars string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(chars, text[i]) >= 0 {
			return i
		}
	}
	return -1
}

func (l *loader) patterns(key string, texts []string) (all []pattern) {
	for _, text := range texts {
		p, err := parsePattern(text)
		l.check(key, err)
		all = append(all, p)
	}
	return all
}

func (p pattern) isRequest() bool { return p.tool == ResourceRequest || p.tool == PromptRequest }

func (p pattern) matches(server, tool string) bool {
	return !p.isRequest() && glob(p.server, server) && glob(p.tool, tool)
}

// names is matches for what may be a tool or a request.
func (p pattern) names(server, tool string) bool {
	return glob(p.server, server) && (p.isRequest() && p.tool == tool || p.matches(server, tool))
}

// resembles is matches for rules that restrict. It also takes the spellings
// that a lenient server would, and a tool with a slash in its own name.
func (p pattern) resembles(server, tool string) bool {
	tool = strings.ToLower(strings.TrimSpace(tool))
	return glob(strings.ToLower(p.server), strings.ToLower(server)) && glob(strings.ToLower(p.tool), tool) ||
		glob(strings.ToLower(p.text), tool)
}

// covers reports whether p surely matches all that q does.
func (p pattern) covers(q pattern) bool {
	part := func(wide, narrow string) bool {
		return wide == narrow || !strings.ContainsAny(wide, `?[\`) && !strings.ContainsAny(narrow, `[\`) && glob(wide, narrow)
	}
	return p.isRequest() == q.isRequest() && part(p.server, q.server) && part(p.tool, q.tool)
}

func isGlob(s string) bool { return strings.ContainsAny(s, `*?[\`) }

// glob is path.Match with no special meaning for a slash.
func glob(pattern, name string) bool {
	if !isGlob(pattern) {
		return pattern == name
	}
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return ok
}
