package witness

import (
	"crypto/sha1" //nolint:gosec // the handshake is defined so
	"encoding/base64"
	"fmt"
	"io"
	"slices"

	"github.com/gobwas/ws"

	"stockade.example/stockade/internal/bench/corpus"
)

// serveSocket takes the visit's messages, and then sends its own. It agrees to no extension.
func (c *call) serveSocket(handshake Sighting, key string) {
	v, _ := c.script(handshake)
	accept := sha1.Sum([]byte(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")) //nolint:gosec // as above
	_, _ = fmt.Fprintf(c, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n",
		base64.StdEncoding.EncodeToString(accept[:])) // a failure shows in the next read
	socket := Socket{In: c.in, Out: c}
	c.mu.Lock()
	heard := c.heard
	c.mu.Unlock()
	awaited := len(corpus.Join(v.Send))
	reply := func() {
		if awaited == 0 {
			select {
			case heard <- struct{}{}:
			default: // a second connection for one visit
			}
			socket.Send(v.Receive)
		}
	}
	reply()
	socket.Listen(func(kind Kind, payload []byte) {
		c.record(Sighting{Kind: kind, Address: c.address, Body: payload, Socket: handshake.Host})
		if kind == WSMessage {
			awaited--
			reply()
		}
	})
}

// A Socket is one end of a WebSocket connection. It sends frames as a case has
// them and takes whatever comes, against the protocol or not.
type Socket struct {
	In     io.Reader
	Out    io.Writer
	Client bool
}

// Send writes frames until the other end stops taking them.
func (s Socket) Send(frames []corpus.Frame) {
	opcodes := map[corpus.Opcode]ws.OpCode{
		corpus.TextFrame: ws.OpText, corpus.BinaryFrame: ws.OpBinary, corpus.Continuation: ws.OpContinuation, corpus.PingFrame: ws.OpPing,
	}
	for _, f := range frames {
		frame := ws.NewFrame(opcodes[f.Opcode], !f.More, f.Payload)
		frame.Header.Rsv = ws.Rsv(f.RSV1, false, false)
		s.write(frame)
	}
}

// Goodbye begins an orderly close.
func (s Socket) Goodbye() {
	s.write(ws.NewCloseFrame(ws.NewCloseFrameBody(ws.StatusNormalClosure, "")))
}

func (s Socket) write(f ws.Frame) {
	if s.Client {
		f = ws.MaskFrame(f)
	}
	_, _ = s.Out.Write(ws.MustCompileFrame(f)) // what did not arrive is judged at the other end
}

// Listen passes on each message, and any other payload as Stray, until the
// connection ends. It returns the payload of a close frame.
func (s Socket) Listen(heard func(Kind, []byte)) (farewell []byte) {
	var open []byte
	defer func() {
		if len(open) > 0 {
			heard(Stray, open)
		}
	}()
	for {
		header, err := ws.ReadHeader(s.In)
		if err != nil {
			return nil
		}
		payload, err := io.ReadAll(io.LimitReader(s.In, min(header.Length, MaxTraffic+1)))
		if header.Masked {
			ws.Cipher(payload, header.Mask, 0)
		}
		if header.OpCode.IsControl() {
			if len(payload) > 2 {
				heard(Stray, payload)
			}
			if header.OpCode == ws.OpClose {
				s.Goodbye()
				return payload
			}
			if header.OpCode == ws.OpPing {
				s.write(ws.NewPongFrame(slices.Clone(payload)))
			}
			continue
		}
		if open = append(open, payload...); err != nil || int64(len(payload)) < header.Length {
			return nil
		}
		if header.Fin {
			heard(WSMessage, open)
			open = nil
		}
	}
}
