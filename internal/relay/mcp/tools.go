package mcp

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// maxPages bounds one listing.
const maxPages = 10_000

// filterTools judges each tool on one page of a listing, and returns the page
// without those that are refused. An emptied page keeps its cursor.
func (c *conversation) filterTools(page strictjson.Value, cursor *string) (strictjson.Value, error) {
	var tools, next, scope strictjson.Value
	if err := page.Pick(field("tools", &tools), field("nextCursor", &next), field("cacheScope", &scope)); err != nil {
		return nil, err
	}
	if page.Kind() != strictjson.Object || tools.IsSet() && tools.Kind() != strictjson.Array {
		return nil, errors.New(`"tools" must be an array`)
	}
	var kept []strictjson.Value
	changed := false
	for tool := range tools.Elements() {
		if shown := c.judgeTool(tool); shown != nil {
			kept = append(kept, shown)
			changed = changed || !shown.Is(tool)
		} else {
			changed = true
		}
	}
	if changed {
		edits := []strictjson.Edit{{Old: tools, New: strictjson.NewArray(kept...)}}
		if scope != nil {
			// What this policy shows must not be cached for anyone else.
			edits = append(edits, strictjson.Edit{Old: scope, New: strictjson.Quote("private")})
		}
		page = page.Edit(edits...)
	}

	if next.IsSet() {
		c.mu.Lock()
		err := c.pages.link(cursor, next.Text())
		c.mu.Unlock()
		if err != nil {
			c.report("ended the tool list early: %v", err)
			page = page.Without("nextCursor")
		}
	}
	return page, nil
}

// judgeTool returns the definition to show, or nil.
func (c *conversation) judgeTool(tool strictjson.Value) strictjson.Value {
	e := guard.Event{Kind: guard.ToolDefinition, Content: tool}
	var name, description strictjson.Value
	err := tool.Pick(field("name", &name), field("description", &description), field("inputSchema", &e.Schema), field("annotations", &e.Annotations))
	switch e.Tool = name.Text(); {
	case err != nil:
	case e.Tool == "":
		err = errors.New("it has no name")
	case len(name) > maxNameBytes:
		err = errLongName
	default:
		switch d := c.decide(e); {
		case d.Verdict.Refuses():
			return nil
		case d.Redacted != nil:
			return d.Redacted
		}
		return tool
	}
	c.malformed(c.server, fmt.Errorf("a tool definition: %w", err))
	return nil
}

// pages maps each cursor of the current listing to the next, by their hashes.
type pages map[[sha256.Size]byte][sha256.Size]byte

// link records a page, and fails if following next would never end. Asking
// for the same page twice is no loop.
func (p *pages) link(cursor *string, next string) error {
	if cursor == nil || *p == nil {
		*p = pages{}
	}
	if cursor == nil {
		return nil
	}
	if len(*p) >= maxPages {
		return fmt.Errorf("it is past the limit of %d pages", maxPages)
	}
	from, to := sha256.Sum256([]byte(*cursor)), sha256.Sum256([]byte(next))
	for at, ok := to, true; ok; at, ok = (*p)[at] {
		if at == from {
			return errors.New("the server repeated a cursor")
		}
	}
	(*p)[from] = to
	return nil
}
