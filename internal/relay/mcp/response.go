package mcp

import (
	"cmp"
	"strings"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/strictjson"
)

// Bounds on what a conversation remembers.
const (
	maxTasks = 10_000
	maxRoots = 64
)

// response handles the response m to the request r.
func (c *conversation) response(from *side, m message, r *request) outcome {
	root, body := m.body()
	e := guard.Event{Kind: guard.ClientMessage, Tool: cmp.Or(r.tool, r.method), Content: body, Root: root}
	if from == c.server {
		e.Kind, e.Cause = responseKind(r, m), r.cause
		e.Handshake = e.Kind == guard.Instructions && (r.method == methodInitialize || r.method == methodDiscover)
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
		return forward(refusal(r, d))
	}
	if r.id != nil && idKey(r.id) != idKey(m.id) {
		edits = append(edits, strictjson.Edit{Old: m.id, New: r.id})
	}
	c.learn(from, r, m.result)
	return forward(m.raw.Edit(edits...))
}

// responseKind says in what voice a server's response reaches the model.
func responseKind(r *request, m message) guard.Kind {
	switch {
	case r.method == methodGetPrompt && m.result.IsSet():
		return guard.Prompt
	case r.tool != "" || r.method == methodRead:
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
	case from == c.server && r.method == methodCallTool:
		for name, value := range result.Members() {
			switch name {
			case "task":
				c.setTaskTool(value.Get("taskId"), r.tool)
			case "taskId": // the stateless revision's form
				c.setTaskTool(value, r.tool)
			}
		}
	}
}

func (c *conversation) setRevision(handshake strictjson.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.revision = handshake.Get("protocolVersion").Text()
}

func (c *conversation) setTaskTool(id strictjson.Value, tool string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.tasks) >= maxTasks {
		clear(c.tasks) // their results are still inspected, without the tool's name
	}
	if len(id) <= maxIDBytes {
		c.tasks[id.Text()] = tool
	}
}

// taskTool returns the tool whose deferred result a request asks for, if any.
func (c *conversation) taskTool(params strictjson.Value) string {
	id := params.Get("taskId")
	if id == nil {
		return ""
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tasks[id.Text()]
}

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
