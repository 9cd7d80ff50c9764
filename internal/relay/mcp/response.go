package mcp

import (
	"cmp"
	"strings"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/strictjson"
)

// maxRoots bounds the folders that a conversation remembers.
const maxRoots = 64

// response handles the response m to the request r.
func (c *conversation) response(from *side, m message, r *request) outcome {
	root, body := m.body()
	e := guard.Event{Kind: guard.ClientMessage, Tool: cmp.Or(r.tool, r.method), Content: body, Root: root}
	var questions []strictjson.Value
	if from == c.server {
		e.Kind, e.Cause = responseKind(r, m), r.cause
		e.Handshake = e.Kind == guard.Instructions && (r.method == methodInitialize || r.method == methodDiscover)
		var err error
		if questions, err = c.serverQuestions(m); err != nil {
			return forward(errorReply(r.id, codeInternal, c.malformed(from, err)))
		}
	}
	if from == c.server && r.method == methodListTools && m.result.IsSet() {
		page, err := c.filterTools(m.result, r.cursor)
		if err != nil {
			return forward(errorReply(r.id, codeInternal, c.malformed(from, err)))
		}
		e.Content, e.Skip = page, []strictjson.Value{page.Get("tools")} // each has been judged by itself
		e.EndsListing = !page.Get("nextCursor").IsSet()
	}
	edits, d := c.judge(from, m, e)
	if d.Verdict.Refuses() {
		return forward(c.notRun(r, d.Explain()))
	}
	if r.id != nil && idKey(r.id) != idKey(m.id) {
		edits = append(edits, strictjson.Edit{Old: m.id, New: r.id})
	}
	c.learn(from, r, m.result)
	if len(questions) > 0 {
		return forward(c.labelled(m.raw.Edit(edits...)))
	}
	return forward(m.raw.Edit(edits...))
}

// responseKind says in what voice a server's response reaches the model.
func responseKind(r *request, m message) guard.Kind {
	switch {
	case r.method == methodGetPrompt && m.result.IsSet():
		return guard.Prompt
	case r.tool != "" || r.method == methodRead || r.unseen && r.method == "":
		return guard.ToolResult
	case m.result.IsSet() && (r.method == methodInitialize || r.method == methodDiscover || strings.HasSuffix(r.method, "/list")):
		return guard.Instructions
	}
	return guard.ServerMessage
}

// learn keeps what a result says about the conversation.
func (c *conversation) learn(from *side, r *request, result strictjson.Value) {
	switch {
	case from == c.client && r.method == methodListRoots:
		c.mu.Lock()
		defer c.mu.Unlock()
		c.roots = rootFolders(result)
	case from == c.server && r.method == methodInitialize:
		c.setRevision(result)
	case from == c.server && r.method == methodListTools && c.mirrored:
		c.noteMirrors(result)
	case from == c.server && canPause(r.method):
		c.noteUnfinished(r, result)
	}
}

func (c *conversation) setRevision(handshake strictjson.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.revision = shortRevision(handshake.Get("protocolVersion").Text())
}

// shortRevision bounds what each of a listener's many conversations keeps.
func shortRevision(name string) string { return strings.Clone(name[:min(len(name), 64)]) }

// rootFolders reads the result of roots/list.
func rootFolders(result strictjson.Value) []string {
	var folders []string
	for root := range result.Get("roots").Elements() {
		uri := root.Get("uri").Text()
		if path, err := policy.FileURIPath(uri); err == nil && len(folders) < maxRoots {
			folders = append(folders, path)
		}
	}
	return folders
}
