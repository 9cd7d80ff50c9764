package mcp

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"stockade.example/stockade/internal/lines"
	"stockade.example/stockade/internal/strictjson"
)

// A stream writes whole lines to one side, from any goroutine.
type stream struct {
	mu sync.Mutex
	w  io.Writer
}

func (s *stream) write(line []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A side that has gone is noticed by its reader or by its exit.
	_, _ = s.w.Write(line)
}

func (s *stream) send(messages []strictjson.Value) {
	for _, m := range messages {
		s.write(append(m[:len(m):len(m)], '\n'))
	}
}

// A frame is one line, or what could be learned of one that was too long.
type frame struct {
	line    []byte
	tooLong error
	sniffed *sniffer
}

// readFrames passes each line that is not blank to handle, until in ends.
func readFrames(in io.Reader, limit int, handle func(frame)) {
	reader := lines.NewReader(in, limit)
	for {
		line, err := reader.Next()
		switch {
		case errors.As(err, new(lines.TooLongError)):
			// The id may come last, as the TypeScript SDK writes it.
			s := new(sniffer)
			for part := line; len(part) > 0; part = reader.Rest() {
				if s.feed(part); s.settled() {
					break
				}
			}
			handle(frame{line, err, s})
		case err != nil:
			return
		default:
			if line = bytes.TrimPrefix(line, []byte("\ufeff")); len(bytes.TrimSpace(line)) > 0 {
				handle(frame{line: line})
			}
		}
	}
}

// relay handles one frame, sends on what passes, and returns any replies to the sender.
func (c *conversation) relay(from *side, f frame, to *stream) []strictjson.Value {
	if f.tooLong != nil {
		out := c.unreadable(from, f.line, f.sniffed, codeInvalid, f.tooLong)
		to.send(out.onward)
		return out.back
	}
	body := bytes.Trim(f.line, " \t\r\n")
	out := c.frame(from, body)
	flatten(out.onward)
	if len(out.onward) == 1 && out.onward[0].Is(body) && isPlainLine(f.line, body) {
		to.write(f.line)
	} else {
		to.send(out.onward)
	}
	return out.back
}

// flatten takes out carriage returns. Python ends a line at a bare one, and would read
// what follows as a message that we never saw. In valid JSON it can only be white space.
func flatten(messages []strictjson.Value) {
	for _, m := range messages {
		for i := bytes.IndexByte(m, '\r'); i >= 0; i = bytes.IndexByte(m, '\r') {
			m[i] = ' '
			m = m[i:]
		}
	}
}

// isPlainLine reports whether line is complete, with no CR but the one that may end it.
func isPlainLine(line, body []byte) bool {
	text, complete := bytes.CutSuffix(line, []byte("\n"))
	text = bytes.TrimSuffix(text, []byte("\r"))
	return complete && (len(text) == len(body) || bytes.IndexByte(text, '\r') < 0)
}
