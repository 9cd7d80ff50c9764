package mcp

import (
	"bytes"
	"net/http"
	"strings"
)

// The headers of Streamable HTTP.
const (
	headerSession   = "Mcp-Session-Id"
	headerRevision  = "Mcp-Protocol-Version"
	headerMethod    = "Mcp-Method"
	headerName      = "Mcp-Name"
	headerParam     = "Mcp-Param-" // and a name
	headerLastEvent = "Last-Event-Id"

	eventStream = "text/event-stream"
)

// families start the methods that only MCP has. A2A shares "tasks/", and everybody has a "ping".
var families = []string{"tools/", "resources/", "prompts/", "notifications/", "completion/complete", "logging/setlevel",
	"sampling/", "elicitation/", "roots/list", methodDiscover, methodListen, "tasks/result"}

// Recognise reports whether a request with this body is MCP, or could be taken for it by a lenient server.
// The body may be only the start of a longer one.
func Recognise(r *http.Request, body []byte) bool {
	has := func(name string) bool { return len(r.Header.Values(name)) > 0 }
	switch r.Method {
	case http.MethodGet:
		// Clients also name their revision when they look for OAuth metadata.
		return has(headerSession) && len(body) == 0 || has(headerRevision) && strings.Contains(r.Header.Get("Accept"), eventStream) || namesMethod(body)
	case http.MethodDelete:
		return has(headerSession) && len(body) == 0 || namesMethod(body)
	case http.MethodPost:
		return has(headerSession) || has(headerMethod) || has(headerRevision) && bytes.Contains(body, []byte(`"jsonrpc"`)) || namesMethod(body)
	}
	return namesMethod(body)
}

// Watch returns a function to be given each part of one body in turn, however long that is.
// It finds MCP, or what could be taken for it, before the message ends. Only in JSON is that possible.
func Watch() func(part []byte) (found, possible bool) {
	var w watcher
	return func(part []byte) (bool, bool) {
		found := w.feed(part)
		return found, !w.other
	}
}

func namesMethod(body []byte) bool {
	var w watcher
	return w.feed(body) || w.rpc && !w.method && w.depth > 0 // the method may lie past what we were shown
}
