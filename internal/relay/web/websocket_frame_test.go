package web_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
)

// A wsWire sends frames as they are given, which no well-behaved library would.
type wsWire struct {
	net.Conn
	in *bufio.Reader
}

func wsConnect(w *world) wsWire {
	conn := must(net.Dial("tcp", w.addr))
	w.t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	return wsWire{conn, bufio.NewReader(conn)}
}

func (c wsWire) ask(t testing.TB, line, headers string, status int) wsWire {
	t.Helper()
	fmt.Fprintf(c, "%s HTTP/1.1\r\nHost: chat.example\r\n%s\r\n", line, headers)
	if response := must(http.ReadResponse(c.in, nil)); response.StatusCode != status { //nolint:bodyclose // its body is the connection
		t.Fatalf("%s was answered with %s", line, response.Status)
	}
	return c
}

const wsUpgrade = "Connection: keep-alive, Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"

func wsOpen(w *world, target, headers string) wsWire {
	return wsConnect(w).ask(w.t, "GET /ws?url="+url.QueryEscape(target), wsUpgrade+headers, http.StatusSwitchingProtocols)
}

// play sends frames and then a close, and returns the code and reason of the close that comes back.
func (c wsWire) play(frames ...ws.Frame) (ws.StatusCode, string) {
	for _, f := range append(frames, ws.NewCloseFrame(ws.NewCloseFrameBody(ws.StatusNormalClosure, ""))) {
		_ = ws.WriteFrame(c, ws.MaskFrame(f)) // the read says why
	}
	for {
		if f, err := ws.ReadFrame(c.in); err != nil {
			return ws.StatusAbnormalClosure, err.Error()
		} else if f.Header.OpCode == ws.OpClose {
			return ws.ParseCloseFrameData(f.Payload)
		}
	}
}

func wsFrame(op ws.OpCode, fin bool, data string) ws.Frame { return ws.NewFrame(op, fin, []byte(data)) }

func wsReserved(bits byte, f ws.Frame) ws.Frame {
	f.Header.Rsv = bits
	return f
}

func TestWebSocketFrames(t *testing.T) {
	const rsv1, deflate = 4, "Sec-WebSocket-Extensions: permessage-deflate\r\n"
	text, more, ping := ws.OpText, ws.OpContinuation, ws.OpPing
	packed := func(data string) ws.Frame { return wsReserved(rsv1, wsFrame(text, true, data)) }
	for name, c := range map[string]struct {
		headers string
		frames  []ws.Frame
		code    ws.StatusCode
		heard   []string
	}{
		"fragments around a ping": {"", []ws.Frame{wsFrame(text, false, "he"), wsFrame(ping, true, "\x00\x00\xf1\x9c"), wsFrame(more, true, "llo")}, 1000, []string{"\x00\x00\xf1\x9c", "hello"}},
		"a secret in fragments":   {"", []ws.Frame{wsFrame(text, false, token[:30]), wsFrame(more, true, token[30:])}, 1008, nil},
		"a secret in a ping":      {"", []ws.Frame{wsFrame(ping, true, token)}, 1008, nil},
		"a secret in a pong":      {"", []ws.Frame{wsFrame(ws.OpPong, true, token)}, 1008, nil},
		"a secret in a close":     {"", []ws.Frame{wsFrame(ws.OpClose, true, "\x03\xe8"+token)}, 1008, nil},
		"a secret across pings":   {"", []ws.Frame{wsFrame(ping, true, token[:20]), wsFrame(ping, true, token[20:])}, 1008, []string{token[:20]}},
		"an opaque ping":          {"", []ws.Frame{wsFrame(ping, true, strings.Repeat("\x00\xf1", 50))}, 1008, nil},
		"RSV1 without deflate":    {"", []ws.Frame{packed("hello")}, 1002, nil},
		"RSV2 with deflate":       {deflate, []ws.Frame{wsReserved(2, wsFrame(text, true, "hello"))}, 1002, nil},
		"RSV1 on a ping":          {deflate, []ws.Frame{wsReserved(rsv1, wsFrame(ping, true, "hello"))}, 1002, nil},
		"a stray continuation":    {"", []ws.Frame{wsFrame(more, true, "hello")}, 1002, nil},
		"interleaved messages":    {"", []ws.Frame{wsFrame(text, false, "a"), wsFrame(text, true, "b")}, 1002, nil},
		"half a close code":       {"", []ws.Frame{wsFrame(ws.OpClose, true, "\x03")}, 1002, nil},
		"too many fragments":      {"", append([]ws.Frame{wsFrame(text, false, "")}, slices.Repeat([]ws.Frame{wsFrame(more, false, strings.Repeat("a", 1000))}, 5)...), 1009, nil},
		"not deflate":             {deflate, []ws.Frame{packed("\xff\xff\xff")}, 1007, nil},
		// The examples of RFC 7692, 7.2.3: plain, with a shared window, stored, with a last block, and in two blocks.
		"deflate": {deflate, []ws.Frame{
			packed("\xf2\x48\xcd\xc9\xc9\x07\x00"), packed("\xf2\x00\x11\x00\x00"), packed("\x00\x05\x00\xfa\xffHello\x00"),
			packed("\xf3\x48\xcd\xc9\xc9\x07\x00\x00"), packed("\xf2\x48\x05\x00\x00\x00\xff\xff\xca\xc9\xc9\x07\x00"),
		}, 1000, slices.Repeat([]string{"Hello"}, 5)},
		"a secret after a last block": {deflate, []ws.Frame{packed("\x03\x00" + "\x00\x28\x00\xd7\xff" + token + "\x00")}, 1008, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w, s := wsWorld(t, "limits: {body_bytes: 4096}\ninspection: {opaque_uploads: deny}\n", wsSays(1, "welcome"))
			code, reason := wsOpen(w, wsURL, c.headers).play(c.frames...)
			if heard, _ := s.end(); code != c.code || !slices.Equal(heard, c.heard) {
				t.Errorf("closed with %d %q after %q arrived, want %d after %q", code, reason, heard, c.code, c.heard)
			}
		})
	}
}

func TestWebSocketInAPlainTunnelWithAnEarlyFrame(t *testing.T) {
	w, s := wsWorld(t, "", nil)
	c := wsConnect(w).ask(t, "CONNECT chat.example:80", "", http.StatusOK)
	early := ws.MustCompileFrame(ws.MaskFrame(wsFrame(ws.OpText, true, "early")))
	_, _ = c.Write(slices.Concat([]byte("GET /live HTTP/1.1\r\nHost: chat.example\r\n"+wsUpgrade+"\r\n"), early))
	response := must(http.ReadResponse(c.in, nil)) //nolint:bodyclose // its body is the connection
	if f := must(ws.ReadFrame(c.in)); !bytes.Equal(f.Payload, []byte("early")) || response.Header.Get("Sec-WebSocket-Accept") != "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=" {
		t.Errorf("got %q after %v", f.Payload, response.Header)
	}
	if code, reason := c.play(wsFrame(ws.OpText, true, token)); code != ws.StatusPolicyViolation {
		t.Errorf("closed with %d %q", code, reason)
	}
	if heard, _ := s.end(); len(heard) != 1 {
		t.Errorf("the server heard %q", heard)
	}
}
