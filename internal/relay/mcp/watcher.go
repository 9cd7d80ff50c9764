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
	unfolded          []byte // stands for last until it is needed, as most values never are

	rpc, id, method, named, handshake, versioned bool
}

// feed reports whether what has come so far is MCP.
func (w *watcher) feed(part []byte) bool {
	for i := 0; i < len(part); i++ {
		switch c := part[i]; {
		case w.other:
			return false
		case c == 0:
		case w.inString && !w.escaped && c != '"' && c != '\\':
			i += w.takePlain(part[i:]) - 1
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

// takePlain reads on in a string as far as a byte that needs thought, and returns how far that was.
func (w *watcher) takePlain(part []byte) int {
	n := 0
	for n < len(part) && part[n] != '"' && part[n] != '\\' && part[n] != 0 {
		n++
	}
	w.token = append(w.token, part[:min(n, maxNameBytes+1-len(w.token))]...)
	return n
}

func (w *watcher) lastString() string {
	if len(w.unfolded) > 0 {
		w.last, w.unfolded = folded(w.unfolded), w.unfolded[:0]
	}
	return w.last
}

func (w *watcher) punctuate(c byte) {
	switch c {
	case '{':
		w.depth++
	case '}':
		w.depth--
	case ':':
		if w.depth == 1 {
			w.key = w.lastString()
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
		if w.unfolded, w.token = w.token, w.unfolded; w.key == "method" {
			method := w.lastString()
			w.named = w.named || slices.ContainsFunc(families, func(f string) bool { return strings.HasPrefix(method, f) })
			w.handshake = w.handshake || method == methodInitialize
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
