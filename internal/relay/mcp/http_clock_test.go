package mcp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"stockade.example/stockade/internal/serve"
	"stockade.example/stockade/internal/strictjson"
)

// A fakeServer is a transport that reaches no network.
type fakeServer func(*http.Request) *http.Response

func (f fakeServer) RoundTrip(r *http.Request) (*http.Response, error) { return f(r), nil }

// echo answers any request at once, in session "one".
func echo(r *http.Request) *http.Response {
	res := madeReply(http.StatusOK, io.NopCloser(strings.NewReader(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":"2025-11-25"}}`, bodyOf(r).Get("id")))))
	res.Header.Set(headerSession, "one")
	return res
}

// A caller is a client of an HTTP relay in a bubble.
type caller struct {
	*bubble
	relay  *HTTP
	target Target
}

func (b *bubble) caller(server fakeServer) caller {
	sign := func(texts ...string) ([]byte, error) { return []byte(digest(texts...))[:sha256.Size], nil }
	relay := NewHTTP(HTTPConfig{Guard: b.guard, MessageBytes: func() int { return 1 << 20 }, Sign: sign, Diagnostics: io.Discard})
	return caller{b, relay, Target{URL: &url.URL{Scheme: "http", Host: "localhost"}, Session: "agent", Server: "s", Transport: server}}
}

func rpc(ctx context.Context, session, members string) *http.Request {
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "https://Tools.Example/mcp", strings.NewReader(`{"jsonrpc":"2.0",`+members+`}`))
	if r.Header.Set("Accept", eventStream); session != "" {
		r.Header.Set(headerSession, session)
	}
	return r
}

func (c caller) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	go c.relay.Serve(w, r, c.target)
	synctest.Wait()
	return w
}

func (c caller) post(session, members string) *httptest.ResponseRecorder {
	return c.serve(rpc(c.t.Context(), session, members))
}

func (c caller) expect(w *httptest.ResponseRecorder, status int, part string) {
	c.t.Helper()
	if synctest.Wait(); w.Code != status || !strings.Contains(w.Body.String(), part) {
		c.t.Fatalf("got %d %s\nwant %d with %s", w.Code, w.Body, status, part)
	}
}

const (
	opening  = `"id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}}}`
	postCall = `"id":1,"method":"tools/call","params":{"name":"post"}`
	ran      = `"id":1,"result":{"protocolVersion"`
)

func TestSlowCallsAndIdleStreamsGetKeepAlives(t *testing.T) {
	inBubble(t, "default: allow\n", func(b *bubble) {
		c := b.caller(func(r *http.Request) *http.Response {
			if r.Method == http.MethodPost {
				time.Sleep(50 * time.Second)
				return echo(r)
			}
			body, w := io.Pipe()
			time.AfterFunc(50*time.Second, func() { _ = w.Close() })
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {eventStream}}, Body: body}
		})
		slow, idle := c.post("", postCall), c.serve(httptest.NewRequest(http.MethodGet, "/", nil))
		time.Sleep(time.Minute)
		beats := strings.Repeat(": keep-alive\n\n", 3)
		c.expect(idle, 200, beats)
		c.expect(slow, 200, beats+"event: message\ndata: {\"jsonrpc\":\"2.0\","+ran)
	})
}

func TestASlowClientIsToldSo(t *testing.T) {
	inBubble(t, reviewed, func(b *bubble) {
		c := b.caller(echo)
		c.expect(c.serve(httptest.NewRequest(http.MethodPost, "/", iotest.ErrReader(os.ErrDeadlineExceeded))), 408, "timeout")
	})
}

func TestAHeldCallEndsWithItsTimeOrItsClient(t *testing.T) {
	inBubble(t, reviewed, func(b *bubble) {
		c := b.caller(echo)
		c.post("", opening)
		ctx, hangUp := context.WithCancel(b.t.Context())
		c.expect(c.serve(rpc(ctx, "one", postCall)), 200, "Stockade asks")
		b.waiting(1)
		hangUp()
		synctest.Wait()
		b.waiting(0)

		w := c.post("one", postCall)
		time.Sleep(time.Minute)
		c.expect(w, 200, "no answer yet")
	})
}

func TestOnlyASignedAnswerCrossesReplicas(t *testing.T) {
	inBubble(t, reviewed, func(b *bubble) {
		first, second := b.caller(echo), b.caller(echo)
		first.post("", opening)
		held := first.post("one", postCall)
		_, data, _ := strings.Cut(held.Body.String(), "data: ")
		prompt := strictjson.Value(data).Get("id").Text()
		second.expect(second.post("one", postCall), 200, "waits for the user")

		stranger := second
		stranger.target.Session = "stranger"
		stranger.post("one", fmt.Sprintf(`"id":%q,"result":%s`, prompt, accept))
		second.post("one", fmt.Sprintf(`"id":%q,"result":%s`, prompt+"A", accept))
		b.waiting(1)
		second.expect(second.post("one", fmt.Sprintf(`"id":%q,"result":%s`, prompt, accept)), 202, "")
		time.Sleep(time.Second)
		first.expect(held, 200, ran)
	})
}

func TestConversationsAreOwnedBoundedAndExpire(t *testing.T) {
	inBubble(t, reviewed, func(b *bubble) {
		c := b.caller(echo)
		c.post("", opening)
		stranger := c
		stranger.target.Session = "stranger"
		c.expect(stranger.post("one", postCall), 404, "another caller's")

		all := &c.relay.table
		busy := all.enter(c.target, "busy", Config{})
		for i := range maxConversations + 10 {
			all.leave(all.enter(c.target, fmt.Sprint(i), Config{}))
		}
		if len(all.seats) != maxConversations {
			b.t.Errorf("%d conversations are kept", len(all.seats))
		}
		time.Sleep(idleLife)
		c.expect(c.post("one", postCall), 200, "waits for the user")
		if len(all.seats) != 2 || all.seats[busy.key] != busy || len(all.owned) != 0 {
			b.t.Errorf("%d conversations are kept, want the busy one and the new one", len(all.seats))
		}
	})
}

func TestInterceptedTrafficGetsTheToolPolicy(t *testing.T) {
	inBubble(t, "default: allow\ntools: [{match: tools.example/post, action: review}]\n", func(b *bubble) {
		var seen http.Header
		c := b.caller(func(r *http.Request) *http.Response { seen = r.Header; return echo(r) })
		intercept := func(session, members string) *httptest.ResponseRecorder {
			w, r := httptest.NewRecorder(), rpc(serve.WithSession(b.t.Context(), "agent"), session, members)
			r.Header.Set("Authorization", "Bearer theirs")
			r.Header.Set("Origin", "https://app.example")
			c.relay.Intercept(w, r, c.target.Transport)
			return w
		}
		if intercept("", opening); seen.Get("Authorization") != "Bearer theirs" || seen.Get("Origin") != "https://app.example" {
			b.t.Errorf("the server got %v", seen)
		}
		// The agent could have written that handshake, so it is not the one to ask.
		c.expect(intercept("one", postCall), 200, "waits for the user")

		old, w := rpc(serve.WithSession(b.t.Context(), "agent"), "", postCall), httptest.NewRecorder()
		old.URL.RawQuery, old.Header = "sessionId=1", http.Header{}
		c.relay.Intercept(w, old, c.target.Transport)
		c.expect(w, 403, "waits for the user")

		write := `"id":1,"method":"tools/call","params":{"name":"write_file","arguments":{"path":"a","content":"%s"}}`
		c.expect(intercept("one", fmt.Sprintf(write, "hello")), 200, ran)
		c.expect(intercept("one", fmt.Sprintf(write, "AKIA"+"Q7RTZ3MWK5XN2JHB")), 200, "could leave this machine")
	})
}
