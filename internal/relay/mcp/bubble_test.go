package mcp

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/strictjson"
)

// A bubble is the relay, a real guard and a store under a fake clock, with the test on both sides.
type bubble struct {
	t              *testing.T
	guard          *guard.Guard
	client, server *party
}

type party struct {
	t     *testing.T
	out   *io.PipeWriter
	mu    sync.Mutex
	inbox []strictjson.Value
}

const reviewed = "default: allow\ntools: [{match: post, action: review}]\n"

func inBubble(t *testing.T, rules string, test func(*bubble)) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "policy.yaml")
	if err := os.WriteFile(path, []byte("version: 1\n"+rules), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := policy.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		shared := store.Memory()
		defer shared.Close() //nolint:errcheck // in memory
		fromClient, clientOut := io.Pipe()
		fromServer, serverOut := io.Pipe()
		b := &bubble{t, guard.New(p, guard.Setup{Store: shared}), &party{t: t, out: clientOut}, &party{t: t, out: serverOut}}
		c := newConversation(Config{Guard: b.guard, Session: "one", Server: "s", MessageBytes: 1 << 20, Diagnostics: io.Discard})
		toClient, toServer := &stream{w: b.client}, &stream{w: b.server}
		c.pumpClient(fromClient, toServer, toClient)
		c.pumpServer(fromServer, toClient, toServer)
		defer func() { _, _ = clientOut.Close(), serverOut.Close() }()
		test(b)
		b.quiet()
	})
}

func (p *party) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	v, err := strictjson.Parse([]byte(strings.TrimSpace(string(line))))
	if err != nil {
		p.t.Errorf("%v: %s", err, line)
	}
	p.inbox = append(p.inbox, v)
	return len(line), nil
}

// says sends a message with these members.
func (p *party) says(format string, args ...any) {
	fmt.Fprintf(p.out, `{"jsonrpc":"2.0",`+format+"}\n", args...)
	synctest.Wait()
}

func (p *party) asks(id int, method, params string) {
	p.says(`"id":%d,"method":%q,"params":%s`, id, method, params)
}

func (p *party) answers(request strictjson.Value, result string) {
	p.says(`"id":%s,"result":%s`, request.Get("id"), result)
}

// gets takes the next message, which must hold every part.
func (p *party) gets(parts ...string) strictjson.Value {
	p.t.Helper()
	synctest.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.inbox) == 0 {
		p.t.Fatalf("nothing arrived; want %q", parts)
	}
	v := p.inbox[0]
	p.inbox = p.inbox[1:]
	for _, part := range parts {
		if !strings.Contains(string(v), part) {
			p.t.Fatalf("got %s\nwant %s", v, part)
		}
	}
	return v
}

// quiet checks that nothing else has reached either side.
func (b *bubble) quiet() {
	b.t.Helper()
	synctest.Wait()
	for _, p := range []*party{b.client, b.server} {
		p.mu.Lock()
		left := p.inbox
		p.mu.Unlock()
		if len(left) > 0 {
			b.t.Fatalf("unexpected: %s", left)
		}
	}
}

func (b *bubble) handshake(revision, capabilities string) {
	b.client.asks(0, methodInitialize, fmt.Sprintf(`{"protocolVersion":%q,"capabilities":%s}`, revision, capabilities))
	b.server.answers(b.server.gets(), fmt.Sprintf(`{"protocolVersion":%q}`, revision))
	b.client.gets()
}

func (b *bubble) waiting(want int) {
	b.t.Helper()
	if ids, err := b.guard.Waiting(); err != nil || len(ids) != want {
		b.t.Fatalf("waiting: %q, %v; want %d", ids, err, want)
	}
}

const (
	accept  = `{"action":"accept"}`
	widen   = `{"action":"accept","content":{"whole_tool":true}}`
	decline = `{"action":"decline"}`
	dismiss = `{"action":"cancel"}`
)
