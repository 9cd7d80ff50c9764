package mcp

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A watcher looks for one of MCP's methods in a body, in bounded memory. It reads as much
// as any parser might: in any case, with repeated keys, in UTF-16 or UTF-32, and past faults.
type watcher struct {
	begun, other      bool // other means that it is no JSON
	depth             int  // of objects
	inString, escaped bool
	token             []byte // the start of the string that is being read
	key, last         string // the member being read, and the last string, of a message

	rpc, id, method, named, handshake, versioned bool
}

// feed reports whether what has come so far is MCP.
func (w *watcher) feed(part []byte) bool {
	for _, c := range part {
		switch {
		case w.other:
			return false
		case c == 0:
		case w.inString:
			if len(w.token) <= maxNameBytes {
				w.token = append(w.token, c)
			}
			w.inString, w.escaped = w.escaped || c != '"', !w.escaped && c == '\\'
			if !w.inString {
				w.endString()
			}
		case w.begun || c == '{' || c == '[':
			w.begun = true
			w.punctuate(c)
		default:
			w.other = c > ' ' && c < utf8.RuneSelf // the rest may be a byte-order mark
		}
	}
	return (w.rpc || w.id) && (w.named || w.handshake && w.versioned)
}

func (w *watcher) punctuate(c byte) {
	switch c {
	case '{':
		w.depth++
	case '}':
		w.depth--
	case ':':
		if w.depth == 1 {
			w.key = w.last
			w.rpc, w.id, w.method = w.rpc || w.key == "jsonrpc" || w.key == "params", w.id || w.key == "id", w.method || w.key == "method"
		}
	case ',':
		w.key = ""
	case '"':
		w.inString, w.token = true, append(w.token[:0], c)
	}
}

func (w *watcher) endString() {
	switch w.depth {
	case 1:
		if w.last = folded(w.token); w.key == "method" {
			w.named = w.named || slices.ContainsFunc(families, func(f string) bool { return strings.HasPrefix(w.last, f) })
			w.handshake = w.handshake || w.last == methodInitialize
		}
	case 2: // the Language Server Protocol has an initialize too
		w.versioned = w.versioned || folded(w.token) == "protocolversion"
	case 3:
		w.named = w.named || len(w.token) > len(revisionKey) && strings.EqualFold(folded(w.token), revisionKey)
	}
}

// folded returns a short string as a lenient peer would compare it.
func folded(quoted []byte) string {
	if len(quoted) > maxNameBytes {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // what it could read is enough
	return strings.ToLower(strings.ToUpper(strings.Trim(string(text), " \t\r\n\x00")))
}
