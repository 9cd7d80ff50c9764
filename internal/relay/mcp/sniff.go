package mcp

import "stockade.example/stockade/internal/strictjson"

// A sniffer picks what it can from a frame that is broken or too large to
// hold, so that whoever waits on it can be told. Nothing that it reads is forwarded.
type sniffer struct {
	id                  strictjson.Value
	isRPC, call, answer bool
	// prefixed means that text came before the JSON, and foreign that it has a key which no message has.
	prefixed, foreign bool

	depth             int
	inString, escaped bool
	key               string // the top-level member that is being read
	token             []byte // the top-level key or id so far
}

func sniff(frame []byte) *sniffer {
	s := new(sniffer)
	s.feed(frame)
	s.endMember()
	return s
}

// settled reports whether reading on could add nothing.
func (s *sniffer) settled() bool { return s.id != nil && (s.call || s.answer) }

// protocol reports whether the frame was meant as a message, and is not a line of a log.
func (s *sniffer) protocol() bool { return !s.prefixed && (s.isRPC || s.settled() && !s.foreign) }

func (s *sniffer) feed(data []byte) {
	for _, c := range data {
		switch {
		case s.inString:
			s.inString = s.escaped || c != '"'
			s.escaped = !s.escaped && c == '\\'
			s.keep(c)
		case s.depth == 0:
			if c == '{' {
				s.depth++
			} else if c > ' ' && c != '[' && !s.isRPC {
				s.prefixed = true
			}
		case c == '{' || c == '[':
			s.depth++
		case c == '}' || c == ']':
			if s.depth--; s.depth == 0 {
				s.endMember()
			}
		case s.depth == 1 && c == ':':
			s.endKey()
		case s.depth == 1 && c == ',':
			if s.endMember(); s.settled() && s.isRPC {
				return
			}
		default:
			s.inString = c == '"'
			s.keep(c)
		}
	}
}

func (s *sniffer) keep(c byte) {
	if s.depth == 1 && len(s.token) <= maxIDBytes {
		s.token = append(s.token, c)
	}
}

func (s *sniffer) endKey() {
	key, _ := strictjson.Parse(s.token)
	s.key, s.token = key.Text(), nil
	switch s.key {
	case "jsonrpc":
		s.isRPC = true
	case "method":
		s.call = true
	case "result", "error":
		s.answer = true
	case "id", "params":
	default:
		s.foreign = true
	}
}

func (s *sniffer) endMember() {
	if s.key == "id" && s.id == nil && len(s.token) <= maxIDBytes {
		if id, _ := strictjson.Parse(s.token); id.Kind() == strictjson.String || id.Kind() == strictjson.Number {
			s.id = id
		}
	}
	s.key, s.token = "", nil
}
