package web

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/gobwas/ws"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// nonceBytes is as much as libraries put in a ping to tell its answer from others.
const nonceBytes = 32

var controlNames = map[ws.OpCode]string{ws.OpPing: "ping", ws.OpPong: "pong", ws.OpClose: "close"}

// split parts a close frame's code from what a message says.
func (m message) split() (code, said []byte) {
	if m.op == ws.OpClose && len(m.data) >= 2 {
		return m.data[:2], m.data[2:]
	}
	return nil, m.data
}

func (s *socket) judgeOutbound(m message) (message, error) {
	_, said := m.split()
	if len(said) == 0 {
		return m, nil
	}
	if err := s.x.refuseMCP(said); err != nil {
		return m, err
	}
	upload := uploadReader{spare: s.x.limit}
	body := upload.value(said, nil)
	if m.op.IsControl() {
		if body = strictjson.NewObject(strictjson.Member{Name: controlNames[m.op], Value: body}); len(said) <= nonceBytes {
			upload.unread = ""
		}
	}
	return m, s.x.judgeMessage(body, upload.unread, &s.trail)
}

func (s *socket) judgeInbound(m message) (message, error) {
	code, said := m.split()
	binary := m.op != ws.OpText && m.op != ws.OpClose && !isPlainText(said)
	if binary {
		said = printable(said)
	}
	if len(said) == 0 {
		return m, nil
	}
	changed, d := s.x.inspect(said, nil, asPart)
	switch {
	case d.Verdict.Refuses():
		return m, refusal{d}
	case changed == nil:
		return m, nil
	case binary:
		// A marker would break the lengths and offsets of whatever format this is.
		d.Verdict, d.Reason = guard.Deny, "a binary message holds text that must be redacted, and cannot be"
		return m, refusal{d}
	case m.op.IsControl():
		changed = slices.Concat(code, []byte(fit(string(changed), ws.MaxControlFramePayloadSize-len(code))))
	}
	return message{m.op, changed}, nil
}

// isPlainText is stricter than looksLikeText, which takes Protocol Buffers with long strings in them.
func isPlainText(data []byte) bool {
	return utf8.Valid(data) && !bytes.ContainsFunc(data, func(r rune) bool { return r < ' ' && r != '\n' && r != '\r' && r != '\t' && r != '\x1b' })
}
