package mcp

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"stockade.example/stockade/internal/strictjson"
)

// The stateless revision copies parts of a request into headers. A gateway may
// act on those, so they must say nothing that the body, which we judge, does not.

const (
	maxMirroredTools = 10_000
	maxMirrors       = 64 // of one tool
)

// A mirror is an argument that a tool's schema wants copied into a header.
type mirror struct {
	header string
	path   []string
}

// noteMirrors reads a page of a tool list.
func (c *conversation) noteMirrors(page strictjson.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for tool := range page.Get("tools").Elements() {
		name, found := tool.Get("name").Text(), findMirrors(nil, tool.Get("inputSchema"), nil)
		if delete(c.mirrors, name); found != nil && len(name) <= maxNameBytes && len(c.mirrors) < maxMirroredTools {
			if c.mirrors == nil {
				c.mirrors = map[string][]mirror{}
			}
			c.mirrors[name] = found
		}
	}
}

func findMirrors(found []mirror, schema strictjson.Value, path []string) []mirror {
	for name, property := range schema.Get("properties").Members() {
		path := append(slices.Clip(path), name)
		if len(found) >= maxMirrors || len(strings.Join(path, "")) > maxNameBytes {
			continue
		}
		if header := property.Get("x-mcp-header").Text(); httpguts.ValidHeaderFieldName(header) && len(header) <= maxNameBytes {
			found = append(found, mirror{http.CanonicalHeaderKey(headerParam + header), path})
		}
		found = findMirrors(found, property, path)
	}
	return found
}

// mirrorsOf returns what each header should copy from a message, which is nil where it has no such part.
func (c *conversation) mirrorsOf(v strictjson.Value) map[string]strictjson.Value {
	method, params := v.Get("method"), v.Get("params")
	parts := map[string]strictjson.Value{headerMethod: method}
	if revision := params.Get("_meta", revisionKey); revision.Kind() == strictjson.String {
		parts[headerRevision] = revision
	}
	switch name := method.Text(); {
	case name == methodRead:
		parts[headerName] = params.Get("uri")
	case name == methodGetPrompt:
		parts[headerName] = params.Get("name")
	case name == methodCallTool:
		parts[headerName] = params.Get("name")
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, m := range c.mirrors[params.Get("name").Text()] {
			parts[m.header] = params.Get("arguments").Get(m.path...)
		}
	case strings.HasPrefix(name, "tasks/") && params.Get("taskId") != nil:
		parts[headerName] = params.Get("taskId")
	}
	return parts
}

// setMirrors gives a stateless request the headers that it needs.
func (c *conversation) setMirrors(h http.Header, v strictjson.Value) {
	for name, part := range c.mirrorsOf(v) {
		if text, ok := headerText(part); ok {
			h.Set(name, wrapHeader(text))
		}
	}
}

func isMirror(header string) bool {
	return header == headerMethod || header == headerName || strings.HasPrefix(header, headerParam)
}

// checkMirrors fails if a header contradicts a message. It returns the headers that
// copy nothing we know of, for inspection. Whether one is missing is for the server to say.
func (c *conversation) checkMirrors(h http.Header, v strictjson.Value) (unknown []strictjson.Member, _ error) {
	parts := c.mirrorsOf(v)
	for _, name := range slices.Sorted(maps.Keys(h)) {
		part, known := parts[name]
		if !known && !isMirror(name) {
			continue
		}
		text, ok := unwrapHeader(h.Get(name))
		switch {
		case len(h[name]) > 1:
			return nil, fmt.Errorf("the header %s is repeated", name)
		case !ok:
			return nil, fmt.Errorf("the header %s is not valid Base64", name)
		case known && !says(text, part), !known && contradicts(name, text, v.Get("params", "arguments")):
			return nil, fmt.Errorf("the header %s does not match the body", name)
		case !known:
			unknown = append(unknown, strictjson.Member{Name: name, Value: strictjson.Quote(text)})
		}
	}
	return unknown, nil
}

// contradicts judges a header without the tool's schema, which another replica may have relayed:
// one that is named after an argument must at least copy some argument.
func contradicts(header, text string, arguments strictjson.Value) bool {
	namesake := false
	for name, value := range arguments.Members() {
		if says(text, value) {
			return false
		}
		namesake = namesake || strings.EqualFold(headerParam+name, header)
	}
	for leaf := range arguments.Leaves() {
		namesake = namesake && (leaf.IsKey || !says(text, leaf.Raw))
	}
	return namesake
}

func says(text string, part strictjson.Value) bool {
	if part.Kind() == strictjson.Number {
		a, errA := strconv.ParseFloat(text, 64)
		b, errB := strconv.ParseFloat(string(part), 64)
		return errA == nil && errB == nil && a == b && len(text) <= len(part)+32
	}
	want, ok := headerText(part)
	return ok && want == text
}

func headerText(part strictjson.Value) (string, bool) {
	switch part.Kind() {
	case strictjson.String:
		return part.Text(), true
	case strictjson.Object, strictjson.Array:
		return "", false
	}
	return string(part), part.IsSet()
}

const wrapStart, wrapEnd = "=?base64?", "?="

func wrapHeader(text string) string {
	if text == strings.TrimSpace(text) && !strings.HasPrefix(text, wrapStart) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	return wrapStart + base64.StdEncoding.EncodeToString([]byte(text)) + wrapEnd
}

func unwrapHeader(value string) (string, bool) {
	rest, starts := strings.CutPrefix(value, wrapStart)
	encoded, ends := strings.CutSuffix(rest, wrapEnd)
	if !starts || !ends {
		return value, true
	}
	text, err := base64.StdEncoding.DecodeString(encoded)
	return string(text), err == nil
}
