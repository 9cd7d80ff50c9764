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

// toolsAtOnce bounds the memory that judging a page takes.
const toolsAtOnce = 256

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
	kept, changed := c.judgeTools(tools)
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

// judgeTools returns the definitions to show, and whether they differ from those given.
func (c *conversation) judgeTools(tools strictjson.Value) (kept []strictjson.Value, changed bool) {
	var events []guard.Event
	judge := func() {
		for i, d := range c.Guard.DecidePage(events) {
			c.reportDecision(events[i], d)
			switch {
			case d.Verdict.Refuses():
				changed = true
			case d.Redacted != nil:
				kept, changed = append(kept, d.Redacted), true
			default:
				kept = append(kept, events[i].Content)
			}
		}
		events = events[:0]
	}
	for tool := range tools.Elements() {
		e, err := c.definitionOf(tool)
		if err != nil {
			c.malformed(c.server, fmt.Errorf("a tool definition: %w", err))
			changed = true
		} else if events = append(events, e); len(events) == toolsAtOnce {
			judge()
		}
	}
	judge()
	return kept, changed
}

func (c *conversation) definitionOf(tool strictjson.Value) (guard.Event, error) {
	e := guard.Event{Kind: guard.ToolDefinition, Content: tool, Session: c.Session, Server: c.Server, Identity: c.Identity}
	var name, description strictjson.Value
	err := tool.Pick(field("name", &name), field("description", &description), field("inputSchema", &e.Schema), field("annotations", &e.Annotations))
	switch e.Tool = name.Text(); {
	case err != nil:
	case e.Tool == "":
		err = errors.New("it has no name")
	case len(name) > maxNameBytes:
		err = errLongName
	}
	return e, err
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
