package web_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"stockade.example/stockade/internal/relay/web"
)

const wsURL = "ws://chat.example/live"

// A wsServer is an upstream that keeps what it is sent, and echoes it unless it has a script.
type wsServer struct {
	script func(context.Context, *websocket.Conn)

	mu        sync.Mutex
	handshake *http.Request
	heard     []string
	ended     chan error
}

func wsWorld(t *testing.T, rules string, script func(context.Context, *websocket.Conn), adjust ...func(*web.Config)) (*world, *wsServer) {
	s := &wsServer{script: script, ended: make(chan error, 100)}
	return newWorld(t, rules, s.serve, adjust...), s
}

func (s *wsServer) hear(data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = append(s.heard, string(data))
}

func (s *wsServer) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.handshake = r
	s.mu.Unlock()
	w.Header().Set("X-Room", "blue")
	c, err := websocket.Accept(w, r, &websocket.AcceptOptions{
		Subprotocols: []string{"chat.v2"}, CompressionMode: websocket.CompressionContextTakeover, CompressionThreshold: 1,
		OnPingReceived: func(_ context.Context, data []byte) bool { s.hear(data); return true },
	})
	if err != nil {
		return
	}
	defer c.CloseNow() //nolint:errcheck // the test has what it needs
	c.SetReadLimit(-1)
	if s.script != nil {
		s.script(r.Context(), c)
	}
	for {
		kind, data, err := c.Read(r.Context())
		if err != nil {
			s.ended <- err
			return
		}
		if s.hear(data); s.script == nil {
			_ = c.Write(r.Context(), kind, data)
		}
	}
}

// end waits for a connection to end, and returns all that has arrived.
func (s *wsServer) end() ([]string, error) {
	err := <-s.ended
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.heard, err
}

func wsSays(kind websocket.MessageType, text string) func(context.Context, *websocket.Conn) {
	return func(ctx context.Context, c *websocket.Conn) { _ = c.Write(ctx, kind, []byte(text)) }
}

// A wsClient is an independent implementation, which compresses.
type wsClient struct {
	*websocket.Conn
	t      testing.TB
	header http.Header
}

func wsDial(w *world, target string) wsClient {
	w.t.Helper()
	client := w.client
	if strings.Contains(target, w.addr) {
		client = &http.Client{Transport: &http.Transport{}}
	}
	c, response, err := websocket.Dial(w.t.Context(), target, &websocket.DialOptions{ //nolint:bodyclose // the library does
		HTTPClient: client, Subprotocols: []string{"chat.v1", "chat.v2"}, HTTPHeader: http.Header{"X-Client": {"tester"}},
		CompressionMode: websocket.CompressionContextTakeover, CompressionThreshold: 1,
	})
	if err != nil {
		w.t.Fatal(err)
	}
	c.SetReadLimit(-1)
	w.t.Cleanup(func() { _ = c.CloseNow() })
	return wsClient{c, w.t, response.Header}
}

func (c wsClient) say(kind websocket.MessageType, text string) (string, error) {
	_ = c.Write(c.t.Context(), kind, []byte(text)) // the read says why
	_, data, err := c.Read(c.t.Context())
	return string(data), err
}

func (c wsClient) echoes(kind websocket.MessageType, texts ...string) {
	c.t.Helper()
	for _, text := range texts {
		if got, err := c.say(kind, text); got != text || err != nil {
			c.t.Fatalf("sent %.60q, and got back %.60q, %v", text, got, err)
		}
	}
}

func wsExpectClose(t testing.TB, err error, code websocket.StatusCode, reason string) {
	t.Helper()
	if closed, _ := errors.AsType[websocket.CloseError](err); closed.Code != code || !strings.Contains(closed.Reason, reason) {
		t.Errorf("got %v, want a close with %d and %q", err, code, reason)
	}
}

func wsRecords(w *world) (n int, text string) {
	w.locked(func() { n, text = len(w.records), string(must(json.Marshal(w.records))) })
	return n, text
}

func TestWebSocketPassesByEveryRoute(t *testing.T) {
	for _, route := range []string{wsURL, "wss://chat.example/live", "/ws?url=" + url.QueryEscape("wss://chat.example/live")} {
		w, s := wsWorld(t, "", nil)
		if route[0] == '/' {
			route = "ws://" + w.addr + route
		}
		c := wsDial(w, route)
		// The second of each refers back to the first, once it is compressed.
		line, long := `{"type":"chat","text":"Has anyone seen the build?"}`, strings.Repeat("All work and no play. ", 15_000)
		c.echoes(websocket.MessageText, line, line, "", long, long, line)
		if c.Subprotocol() != "chat.v2" || c.header.Get("X-Room") != "blue" || !strings.Contains(c.header.Get("Sec-WebSocket-Extensions"), "deflate") {
			t.Errorf("%s: the client was answered with %v", route, c.header)
		}
		if err := c.Ping(c.CloseRead(t.Context())); err != nil {
			t.Error(err)
		}
		_ = c.Close(4321, "goodbye")
		heard, err := s.end()
		wsExpectClose(t, err, 4321, "goodbye")
		if len(heard) != 7 || s.handshake.Header.Get("X-Client") != "tester" || s.handshake.URL.Path != "/live" {
			t.Errorf("%s: the server heard %d messages and pings, after %v", route, len(heard), s.handshake)
		}
		if n, text := wsRecords(w); n != 1 {
			t.Errorf("%s: want only the handshake in the log, got %s", route, text)
		}
	}
}

func TestWebSocketHandshakeIsJudged(t *testing.T) {
	w, _ := wsWorld(t, "network: {deny: [bad.example]}\n", nil)
	w.names["inner.example"] = []string{"127.0.0.1"}
	upgrade := []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ=="}
	ask := func(target string, headers ...string) reply {
		return w.do(http.MethodGet, "http://"+w.addr+"/ws?url="+url.QueryEscape(target), "", append(headers, upgrade...)...)
	}
	w.expect(ask("ws://bad.example/"), 403, "address.denied")
	w.expect(ask("wss://inner.example/"), 403, "address.internal")
	w.expect(ask(wsURL+"?note="+token), 403, "secret.github-token")
	w.expect(ask(wsURL, "Sec-WebSocket-Protocol", token), 403, "secret.github-token")
	w.expect(w.do(http.MethodPost, "http://chat.example/", token, upgrade...), 400, "no body")
	if _, dials, _ := w.traffic(); len(dials) > 0 {
		t.Errorf("dialled %v", dials)
	}

	w = newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "http://elsewhere.example/", http.StatusFound)
		case "/odd":
			w.Header().Set("Sec-WebSocket-Extensions", "x-rot13")
			if c, err := websocket.Accept(w, r, nil); err == nil {
				_ = c.CloseNow()
			}
		default:
			http.Error(w, "log in first; offered: "+r.Header.Get("Sec-WebSocket-Extensions")+".", http.StatusUnauthorized)
		}
	})
	w.expect(ask(wsURL, "Sec-WebSocket-Extensions", "x-rot13, permessage-deflate; client_max_window_bits"), 401, "offered: permessage-deflate; client_max_window_bits.")
	w.expect(ask("ws://chat.example/moved"), 502, "redirected")
	w.expect(ask("ws://chat.example/odd"), 502, "extension")
}

func TestWebSocketRefusesSecrets(t *testing.T) {
	for name, messages := range map[string][]string{
		"whole":     {"hello", `{"text":"use ` + token + `"}`},
		"in binary": {"\x00\x00\x01\xfe" + token + "\x00\x80"},
		"split":     {token[:6], token[6:12], token[12:]},
	} {
		t.Run(name, func(t *testing.T) {
			w, s := wsWorld(t, "", nil)
			c, last := wsDial(w, wsURL), len(messages)-1
			c.echoes(websocket.MessageBinary, messages[:last]...)
			_, err := c.say(websocket.MessageBinary, messages[last])
			wsExpectClose(t, err, websocket.StatusPolicyViolation, "secret.github-token")
			heard, err := s.end()
			if wsExpectClose(t, err, websocket.StatusPolicyViolation, ""); len(heard) != last || strings.Contains(err.Error(), "secret") {
				t.Errorf("the server heard %q, and %v", heard, err)
			}
			if _, text := wsRecords(w); !w.recorded("secret.github-token") || strings.Contains(text, token[18:]) {
				t.Errorf("the log holds %s", text)
			}
		})
	}
}

func TestWebSocketKeepsItsURLsSecretOutOfTheLog(t *testing.T) {
	w, _ := wsWorld(t, "exemptions: [{rule: secret.github-token, argument: url, reason: test}]\n", nil)
	c := wsDial(w, wsURL+"?access_token="+token)
	c.echoes(websocket.MessageText, "one", "two")
	c.echoes(websocket.MessageBinary, "\x00\x00\x01")
	if n, text := wsRecords(w); n != 2 || strings.Contains(text, token) {
		t.Errorf("the log holds %s", text)
	}
}

func TestWebSocketOpaqueMessagesFollowThePolicy(t *testing.T) {
	const opaque = "\x00\x00\x9c\x01\xf3\x80"
	w, _ := wsWorld(t, "", nil)
	wsDial(w, wsURL).echoes(websocket.MessageBinary, opaque, opaque, opaque)
	if n, text := wsRecords(w); n != 2 || !w.recorded("body.uninspected") {
		t.Errorf("want the handshake and one warning, got %s", text)
	}
	w, _ = wsWorld(t, "inspection: {opaque_uploads: deny}\n", nil)
	_, err := wsDial(w, wsURL).say(websocket.MessageBinary, opaque)
	wsExpectClose(t, err, websocket.StatusPolicyViolation, "body.uninspected")
}

func TestWebSocketInspectsWhatComesIn(t *testing.T) {
	first := func(rules string, script func(context.Context, *websocket.Conn)) (string, error) {
		w, _ := wsWorld(t, rules, script)
		_, data, err := wsDial(w, wsURL).Read(t.Context())
		return string(data), err
	}
	for _, kind := range []websocket.MessageType{websocket.MessageText, websocket.MessageBinary} {
		got, err := first("", wsSays(kind, fmt.Sprintf(`{"id":7,"key":%q,"note":%q}`, token, order)))
		if err != nil || !json.Valid([]byte(got)) || !strings.HasPrefix(got, `{"id":7,`) || strings.Contains(got, token) || strings.Contains(got, "SSH keys") {
			t.Errorf("got %s, %v", got, err)
		}
	}
	_, err := first("", wsSays(websocket.MessageBinary, "\x0a\x28"+" "+token+"\x10\x01"))
	wsExpectClose(t, err, websocket.StatusPolicyViolation, "secret.github-token")
	_, err = first("", func(_ context.Context, c *websocket.Conn) { _ = c.Close(4000, "your key is "+token) })
	if wsExpectClose(t, err, 4000, "your key is "); strings.Contains(err.Error(), token) {
		t.Error(err)
	}
	_, err = first("limits: {body_bytes: 4096}\n", wsSays(websocket.MessageText, strings.Repeat("a", 4097)))
	wsExpectClose(t, err, websocket.StatusMessageTooBig, "limits.body_bytes")
	if _, err = first("", func(_ context.Context, c *websocket.Conn) { _ = c.CloseNow() }); !errors.Is(err, io.EOF) {
		t.Errorf("an upstream that died showed as %v", err)
	}
}

func TestWebSocketBoundsExpansion(t *testing.T) {
	w, s := wsWorld(t, "limits: {body_bytes: 300000}\n", nil)
	c := wsDial(w, wsURL)
	c.echoes(websocket.MessageText, strings.Repeat("a b ", 75_000))
	_, err := c.say(websocket.MessageText, strings.Repeat("a b ", 2_000_000))
	wsExpectClose(t, err, websocket.StatusMessageTooBig, "limits.body_bytes")
	if heard, _ := s.end(); len(heard) != 1 {
		t.Errorf("%d messages arrived", len(heard))
	}
}

func TestWebSocketToAModelIsNeverChanged(t *testing.T) {
	w, _ := wsWorld(t, "network: {models: [chat.example]}\nlimits: {body_bytes: 4096}\n", nil)
	wsDial(w, wsURL).echoes(websocket.MessageText, token, order, strings.Repeat(order, 100), token)
	if !w.recorded("secret.github-token") {
		t.Error("the secret was not recorded")
	}
}

func TestWebSocketOutlastsSilenceAndEndsWithTheProxy(t *testing.T) {
	const patience = 250 * time.Millisecond
	w, s := wsWorld(t, "", nil, func(c *web.Config) { c.Patience = patience })
	var clients []wsClient
	for range 20 {
		clients = append(clients, wsDial(w, wsURL))
	}
	clients[0].echoes(websocket.MessageText, "before")
	time.Sleep(5 * patience)
	clients[0].echoes(websocket.MessageText, "after")
	for _, c := range clients[10:] {
		_ = c.CloseNow()
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_ = w.proxy.Shutdown(ended)
	_, _, err := clients[0].Read(t.Context())
	wsExpectClose(t, err, websocket.StatusGoingAway, "shutting down")
	for range clients {
		_, _ = s.end()
	}
	for tries := 0; ; tries++ {
		stacks := make([]byte, 1<<22)
		if stacks = stacks[:runtime.Stack(stacks, true)]; !strings.Contains(string(stacks), "web.(*socket)") {
			break
		} else if tries == 500 {
			t.Fatalf("goroutines are left:\n%s", stacks)
		}
		time.Sleep(20 * time.Millisecond)
	}
}
