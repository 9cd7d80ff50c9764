// Package toollist reads a server's answer to tools/list.
package toollist

import (
	"errors"
	"fmt"

	"stockade.example/stockade/internal/jsonc"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/strictjson"
)

// ErrNotList reports JSON of another shape.
var ErrNotList = errors.New("it is not a tool list")

// Read returns the tools of a bare list, a {"tools": [...]} or a JSON-RPC reply, and what it could not read of it.
func Read(file string, root jsonc.Value) (tools []finding.Tool, skipped []finding.Skip, _ error) {
	if root.Get("jsonrpc").Text() != "" && root.Get("error").Kind() == strictjson.Object {
		return nil, nil, errors.New("it is an error from the server, and lists no tools")
	}
	if result := root.Get("result"); result.Kind() == strictjson.Object {
		root = result
	}
	list := root
	if root.Kind() != strictjson.Array {
		if list = root.Get("tools"); list.Kind() != strictjson.Array {
			return nil, nil, ErrNotList
		}
	}
	if root.Get("nextCursor").Kind() == strictjson.String {
		skipped = append(skipped, finding.Skip{File: file, Reason: "it is one page of a longer list"})
	}
	for entry := range list.Elements() {
		// Leaving out a tool that parsers disagree on would let it pass unread.
		definition, err := entry.Strict()
		if err != nil {
			return nil, nil, fmt.Errorf("the tool on line %d: %w", entry.Line(), err)
		}
		if definition.Get("name").Text() == "" {
			skipped = append(skipped, finding.Skip{File: file, Reason: fmt.Sprintf("the entry on line %d has no name, so it is not a tool", entry.Line())})
			continue
		}
		tools = append(tools, tool(definition, file, entry.Get("name").Line()))
	}
	return tools, skipped, nil
}

func tool(definition strictjson.Value, file string, line int) finding.Tool {
	t := finding.Tool{
		Name:        definition.Get("name").Text(),
		Description: definition.Get("description").Text(),
		File:        file,
		Line:        line,
		Definition:  definition,
		ReadOnly:    string(definition.Get("annotations", "readOnlyHint")) == "true",
	}
	for name, schema := range definition.Get("inputSchema", "properties").Members() {
		t.Arguments = append(t.Arguments, finding.Argument{Name: name, Description: schema.Get("description").Text()})
	}
	return t
}
