package mcp

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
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
		return has(headerSession) && len(body) == 0 || has(headerRevision) && strings.Contains(r.Header.Get("Accept"), eventStream)
	case http.MethodDelete:
		return has(headerSession) && len(body) == 0 || namesMethod(body)
	case http.MethodPost:
		return has(headerSession) || has(headerMethod) || has(headerRevision) && bytes.Contains(body, []byte(`"jsonrpc"`)) || namesMethod(body)
	}
	return namesMethod(body)
}

// namesMethod reads as much of a body as any parser might: in any case, with repeated keys, in UTF-16 or UTF-32, and past faults.
func namesMethod(body []byte) bool {
	body = bytes.TrimLeft(body, "\ufeff\xff\xfe\x00 \t\r\n")
	if len(body) == 0 || body[0] != '{' && body[0] != '[' {
		return false
	}
	if bytes.IndexByte(body, 0) >= 0 {
		body = bytes.ReplaceAll(body, []byte{0}, nil)
	}
	var key, last string // the member being read, and the last string, of a message
	var rpc, id, method, named, handshake, versioned bool
	depth := 0
	for i := 0; i < len(body); i++ {
		switch body[i] {
		case '{':
			depth++
		case '}':
			depth--
		case ':':
			if depth == 1 {
				key = last
				rpc, id, method = rpc || key == "jsonrpc" || key == "params", id || key == "id", method || key == "method"
			}
		case ',':
			key = ""
		case '"':
			end := closingQuote(body, i)
			last, i = folded(body[i:end]), end-1
			if depth == 1 && key == "method" {
				named = named || slices.ContainsFunc(families, func(f string) bool { return strings.HasPrefix(last, f) })
				handshake = handshake || last == methodInitialize
			}
			// The Language Server Protocol has an initialize too.
			versioned = versioned || depth == 2 && last == "protocolversion"
			named = named || depth == 3 && last == strings.ToLower(revisionKey)
		}
		if (rpc || id) && (named || handshake && versioned) {
			return true
		}
	}
	return rpc && !method && depth > 0 // the method may lie past what we were shown
}

// closingQuote returns the index after the string that starts at i.
func closingQuote(data []byte, i int) int {
	for i++; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(data)
}

// folded returns a short string as a lenient peer would compare it.
func folded(quoted []byte) string {
	if len(quoted) > maxNameBytes {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // what it could read is enough
	return strings.ToLower(strings.ToUpper(strings.Trim(string(text), " \t\r\n\x00")))
}
