package web

import (
	"bytes"
	"context"
	"crypto/rand"
	"time"

	"github.com/gobwas/ws"

	"stockade.example/stockade/internal/safetext"
)

// close tells the client why. The upstream is not helped to learn what gets through.
func (s *socket) close(code ws.StatusCode, reason string) {
	_ = s.send(&s.client, message{ws.OpClose, ws.NewCloseFrameBody(code, fit(reason, ws.MaxControlFramePayloadSize-2))})
	_ = s.send(&s.upstream, message{ws.OpClose, ws.NewCloseFrameBody(code, "")})
}

// fit shortens text to at most size bytes.
func fit(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return safetext.Clip(text, size-len("…"))
}

// send writes a message as one frame, uncompressed, so that a peer gets nothing but what was inspected.
func (s *socket) send(to *peer, m message) error {
	to.writing.Lock()
	defer to.writing.Unlock()
	if to.closed.Load() {
		return nil
	}
	to.closed.Store(m.op == ws.OpClose)
	h := ws.Header{Fin: true, OpCode: m.op, Length: int64(len(m.data)), Masked: to == &s.upstream}
	if h.Masked {
		_, _ = rand.Read(h.Mask[:]) // it never fails
		ws.Cipher(m.data, h.Mask, 0)
	}
	var first bytes.Buffer
	_ = ws.WriteHeader(&first, h) // nor does a buffer
	rest := bytes.NewBuffer(m.data)
	first.Write(rest.Next(16 << 10))
	stalled := time.AfterFunc(2*s.x.Patience, s.cut)
	defer stalled.Stop()
	for part := first.Bytes(); len(part) > 0; part = rest.Next(smallBody) {
		stalled.Reset(2 * s.x.Patience)
		if _, err := to.conn.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// A turn is one direction's place among the large bodies. Others wait for it, so it cannot be kept for long.
type turn struct {
	socket  *socket
	turns   turns
	expires *time.Timer
}

func (t *turn) take() error {
	if t.expires != nil {
		return nil
	}
	select {
	case t.turns <- struct{}{}:
		t.expires = time.AfterFunc(4*t.socket.x.Patience, t.socket.cut)
		return nil
	case <-t.socket.over:
		return context.Canceled
	}
}

func (t *turn) release() {
	if t.expires != nil {
		t.expires.Stop()
		t.expires = nil
		<-t.turns
	}
}
