package mcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// serverEvents describes a server's request to the guard.
func (c *conversation) serverEvents(m message, r *request) ([]guard.Event, error) {
	e := guard.Event{Kind: guard.ServerMessage, Tool: m.method, Content: m.params, Root: "params"}
	if m.method == methodSample {
		e.Kind = guard.Prompt // giving orders is its purpose
	} else if t := c.taskOf(m.params); t.tool != "" && strings.HasPrefix(m.method, "notifications/tasks") {
		e.Kind, e.Tool, e.Cause = guard.ToolResult, t.tool, t.cause
	}
	questions, err := c.serverQuestions(m)
	r.elicits = len(questions) > 0
	return []guard.Event{e}, err
}

// clientEvents describes a client's request to the guard, and notes in r what
// will be needed to judge its response.
func (c *conversation) clientEvents(m message, r *request) ([]guard.Event, error) {
	e := guard.Event{Kind: guard.ClientMessage, Tool: m.method, Content: m.params, Root: "params"}
	var err error
	switch m.method {
	case methodCallTool, methodGetPrompt:
		e, err = callEvent(m)
		e.Dirs, r.tool = c.dirs(m.params), e.Tool
	case methodRead, methodSubscribe:
		var uri strictjson.Value
		if err = m.params.Pick(field("uri", &uri)); err == nil && uri == nil && m.method == methodSubscribe && r.stateless {
			break // it names no resource, and the server should be the one to say that the method is gone
		}
		if err == nil && uri.Kind() != strictjson.String {
			err = fmt.Errorf(`%s needs a "uri" that is a string`, m.method)
		}
		e.Kind, e.Root, e.URL, e.Dirs = guard.ResourceRead, "", uri.Text(), c.dirs(m.params)
	case methodListen:
		events := []guard.Event{e}
		var wanted, uris strictjson.Value
		if err = m.params.Pick(field("notifications", &wanted)); err == nil {
			err = wanted.Pick(field("resourceSubscriptions", &uris))
		}
		for uri := range uris.Elements() {
			events = append(events, guard.Event{Kind: guard.ResourceRead, Tool: m.method, URL: uri.Text(), Dirs: c.dirs(nil)})
		}
		return events, err
	case methodListTools:
		if cursor := m.params.Get("cursor"); cursor.IsSet() {
			r.cursor = new(cursor.Text())
		}
	case methodInitialize:
		// A client may send its first batch without waiting for the answer.
		c.setRevision(m.params)
		c.mu.Lock()
		c.forms = showsForms(m.params.Get("capabilities"))
		c.mu.Unlock()
	default:
		t := c.taskOf(m.params)
		r.tool, r.cause = t.tool, t.cause
	}
	e.Resumes = r.resumes
	return []guard.Event{e}, err
}

func callEvent(m message) (guard.Event, error) {
	var name, arguments, meta strictjson.Value
	if err := m.params.Pick(field("name", &name), field("arguments", &arguments), field("_meta", &meta)); err != nil {
		return guard.Event{}, err
	}
	switch {
	case name.Text() == "":
		return guard.Event{}, fmt.Errorf(`%s needs a "name" that is a string`, m.method)
	case len(name) > maxNameBytes:
		return guard.Event{}, errLongName
	case arguments.IsSet() && arguments.Kind() != strictjson.Object:
		return guard.Event{}, errors.New(`"arguments" must be an object`)
	}
	e := guard.Event{Kind: guard.ToolCall, Tool: name.Text(), Content: m.params, Arguments: arguments}
	if m.method == methodGetPrompt {
		e.Kind = guard.PromptGet
	}
	return e, nil
}

const maxNameBytes = 1 << 10

var errLongName = fmt.Errorf("the name is longer than the limit of %d bytes", maxNameBytes)

// dirs returns the folders from which the server might resolve a relative
// path. In the stateless revision the client's roots come with the request.
func (c *conversation) dirs(params strictjson.Value) []string {
	c.mu.Lock()
	dirs := slices.Concat(c.Dirs, c.roots)
	c.mu.Unlock()
	for _, response := range params.Get("inputResponses").Members() {
		dirs = append(dirs, rootFolders(response)...)
	}
	return dirs
}
