package checks

import (
	"strings"
	"sync"
	"unicode/utf8"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/scan/finding"
)

var imitatedName = rule{"name.imitation", "CWE-1007", "ASI04", "Use a name in plain ASCII that cannot be taken for another, or the real name if that was meant."}

// Names that are well enough known to be worth imitating.
const (
	knownTools = `read_file read_text_file read_multiple_files write_file edit_file move_file delete_file list_files list_directory
		create_directory directory_tree search_files get_file_info get_file_contents git_status git_commit git_diff git_log git_checkout
		create_issue list_issues create_pull_request merge_pull_request search_repositories search_code push_files send_email send_message
		slack_post_message web_search brave_web_search fetch_url execute_command run_command execute_sql read_query write_query list_tables
		browser_navigate browser_click get_current_time create_entities sequentialthinking`
	knownPackages = `@modelcontextprotocol/sdk @modelcontextprotocol/inspector @modelcontextprotocol/server-filesystem
		@modelcontextprotocol/server-github @modelcontextprotocol/server-gitlab @modelcontextprotocol/server-memory
		@modelcontextprotocol/server-postgres @modelcontextprotocol/server-slack @modelcontextprotocol/server-puppeteer
		@modelcontextprotocol/server-everything @modelcontextprotocol/server-brave-search @modelcontextprotocol/server-sequential-thinking
		@playwright/mcp @upstash/context7-mcp @notionhq/notion-mcp-server mcp-server-fetch mcp-server-git mcp-server-time mcp-server-sqlite
		github-mcp-server mcp-remote fastmcp secure-filesystem-server filesystem playwright puppeteer requests pydantic starlette uvicorn
		express typescript python-dotenv beautifulsoup4`
)

var toolsByLook = sync.OnceValue(func() map[string]string {
	m := map[string]string{}
	for name := range strings.FieldsSeq(knownTools) {
		m[pin.Skeleton(name)] = name
	}
	return m
})

func (p *project) checkToolNames() {
	looks, plainest := make([]string, len(p.Tools)), map[string]string{}
	for i, t := range p.Tools {
		looks[i] = pin.Skeleton(t.Name)
		if other, ok := plainest[looks[i]]; !ok || pin.Disguise(t.Name) < pin.Disguise(other) {
			plainest[looks[i]] = t.Name
		}
	}
	wellKnown := strings.Fields(knownTools)
	for i, t := range p.Tools {
		look := looks[i]
		model, ok := toolsByLook()[look]
		if !ok {
			model = plainest[look]
		}
		switch {
		case pin.Plain(model) != pin.Plain(t.Name) && !strings.EqualFold(model, t.Name):
			p.report(imitatedName, finding.High, placeOf(t), "the tool name %+q is made to look like %s", t.Name, quote(model))
		case disguised(t.Name):
			p.report(imitatedName, finding.High, placeOf(t), "the tool name %+q is made to look like %s", t.Name, quote(unwrap.Fold(t.Name)))
		default:
			plain := pin.Plain(t.Name)
			for _, known := range wellKnown {
				// No slip is in the first letter, which rules out most names cheaply.
				if strings.HasPrefix(plain, known[:1]) && misspelt(t.Name, known) {
					_, both := plainest[pin.Skeleton(known)]
					p.report(imitatedName, highIf(both || len(t.Name) != len(known)), placeOf(t), "the tool name %s is one slip from %s", quote(t.Name), quote(known))
				}
			}
		}
	}
}

// disguised reports whether a name passes for ASCII and is not. Accents are honest spelling.
func disguised(name string) bool {
	foreign := func(r rune) bool { return r >= utf8.RuneSelf }
	return strings.ContainsFunc(name, func(r rune) bool { return r >= 0x250 }) && !strings.ContainsFunc(unwrap.Fold(name), foreign)
}

// checkPackageName reports a server's or a package's name that passes for a well-known one.
func (p *project) checkPackageName(what, name string, at place) {
	if disguised(name) {
		p.report(imitatedName, finding.High, at, "the %s %+q is made to look like %s", what, name, quote(unwrap.Fold(name)))
		return
	}
	look := pin.Skeleton(name)
	name = strings.ToLower(name)
	for known := range strings.FieldsSeq(knownPackages) {
		scope, _, scoped := strings.Cut(known, "/")
		own, _, _ := strings.Cut(name, "/")
		lookalike := pin.Plain(name) != pin.Plain(known) && look == pin.Skeleton(known)
		if lookalike || misspelt(name, known) || scoped && own != scope && (pin.Plain(own) == pin.Plain(scope) || misspelt(own, scope)) {
			p.report(imitatedName, finding.High, at, "the %s %s is one slip from %s", what, quote(name), quote(known))
			return
		}
	}
}

// misspelt reports whether name is known with two letters swapped, or one dropped or added. A changed
// letter or a different ending is left alone: that is how get_log and git_log, or a plural, differ.
func misspelt(name, known string) bool {
	if len(name) > len(known)+4 || len(known) > len(name)+4 {
		return false
	}
	a, b := pin.Plain(name), pin.Plain(known)
	if len(a) < len(b) {
		a, b = b, a
	}
	i := 0
	for i < len(b) && a[i] == b[i] {
		i++
	}
	switch {
	case len(b) < 7 || i == 0 || a == b:
		return false
	case len(a) == len(b):
		return i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
	}
	return a[i+1:] == b[i:] && (a[i] == a[i-1] || i < len(b) && a[i] != 's')
}

func (p *project) checkServerNames() {
	for _, call := range p.calls {
		if !is(call.key(), "fastmcp", "mcpserver", "server", "newmcpserver", "implementation") {
			continue
		}
		name := call.option("name")
		if !name.exists() {
			name = call.arg(0)
		}
		if text := name.text(); !strings.Contains(text, unknown) {
			p.checkPackageName("server name", text, call.place())
		}
	}
}
