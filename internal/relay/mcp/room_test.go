package mcp

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type endless struct{}

func (endless) Read(b []byte) (int, error) { return len(b), nil }

func TestMessagesThatOutgrowTheRoomAllFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const messages, size = 10, roomBytes / 2
		var r room
		read := make(chan *claim, messages)
		for range messages {
			go func() {
				c := r.claim(t.Context(), io.NopCloser(endless{}))
				for range size / smallMessage {
					if _, err := io.CopyN(io.Discard, c, smallMessage); err != nil {
						t.Error(err)
					}
					time.Sleep(time.Microsecond) // so that all grow together
				}
				read <- c
			}()
		}
		for range messages {
			time.Sleep(time.Second)
			if n := len(read); n == 0 || n*size > roomBytes+size {
				t.Fatalf("%d messages are in memory", n)
			}
			(<-read).release()
		}
		if r.used != 0 || r.over != nil {
			t.Errorf("%d bytes are still claimed, and %v is over", r.used, r.over)
		}
	})
}

// A small message may find the room full, and then outlast the crowd by hours.
func TestALongCallDoesNotStayOverAnEmptyRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r room
		grow := func(c *claim, n int64) *claim {
			if _, err := io.CopyN(io.Discard, c, n); err != nil {
				t.Fatal(err)
			}
			return c
		}
		begin := func(n int64) *claim { return grow(r.claim(t.Context(), io.NopCloser(endless{})), n) }
		crowd := begin(roomBytes)
		long := begin(4 * smallMessage)
		crowd.release()
		a, b := begin(roomBytes/3), begin(roomBytes/3)
		grow(a, roomBytes/2).release()
		grow(b, roomBytes/2).release()
		if long.release(); r.used != 0 || r.over != nil {
			t.Errorf("%d bytes are still claimed, and %v is over", r.used, r.over)
		}
	})
}

// fill takes all of a room, and returns what gives it back.
func (r *room) fill(t *testing.T) (release func()) {
	c := r.claim(t.Context(), io.NopCloser(endless{}))
	if _, err := io.CopyN(io.Discard, c, roomBytes+2*smallMessage); err != nil {
		t.Fatal(err)
	}
	return c.release
}

func TestOnlyLargeMessagesWaitForRoom(t *testing.T) {
	large := strings.Repeat("word ", smallMessage/2)
	largeCall := `"id":1,"method":"tools/call","params":{"name":"post","arguments":{"text":"` + large + `"}}`
	inBubble(t, "default: allow\n", func(b *bubble) {
		c := b.caller(echo)
		release := c.relay.requests.fill(t)
		c.expect(c.post("", postCall), 200, ran)
		late := c.post("", largeCall)
		time.Sleep(roomPatience)
		c.expect(late, 503, `"id":1,"error":{"code":-32603,"message":"Stockade: too many large messages`)
		waiting := c.post("", largeCall)
		release()
		c.expect(waiting, 200, ran)

		result := `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"` + large + `"}]}}`
		for kind, body := range map[string]string{"application/json": result, eventStream: "data: " + result + "\n\n"} {
			c.target.Transport = fakeServer(func(*http.Request) *http.Response {
				return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {kind}}, Body: io.NopCloser(strings.NewReader(body))}
			})
			release = c.relay.replies.fill(t)
			late = c.post("", postCall)
			time.Sleep(roomPatience + time.Second)
			c.expect(late, 200, "its reply was dropped")
			waiting = c.post("", postCall)
			release()
			c.expect(waiting, 200, result)
		}
		if used := c.relay.requests.used + c.relay.replies.used; used != 0 {
			t.Errorf("%d bytes are still claimed", used)
		}
	})
}

func TestAStreamHoldsRoomOnlyForItsCurrentEvent(t *testing.T) {
	inBubble(t, "default: allow\n", func(b *bubble) {
		body, server := io.Pipe()
		c := b.caller(func(*http.Request) *http.Response {
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {eventStream}}, Body: body}
		})
		w := c.post("", postCall)
		_, _ = io.WriteString(server, `data: {"jsonrpc":"2.0","method":"notifications/message","params":{"data":"`+strings.Repeat("word ", smallMessage)+`end"}}`+"\n\n")
		if c.expect(w, 200, "word end"); c.relay.replies.used != 0 {
			t.Errorf("%d bytes are claimed between events", c.relay.replies.used)
		}
		server.CloseWithError(errors.New("gone"))
	})
}
