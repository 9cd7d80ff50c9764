package soak

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
)

// An answer is what a client got for a message.
type answer struct {
	text string
	rule string // of a refusal
	// out and in are what the log knows the message and its reply by.
	out, in string
	// The log leaves out a clean message in a stream.
	quietOut, quietIn bool
}

type client interface {
	send(message) (answer, error)
	close()
}

// A tally counts a lane's messages by what became of them.
type tally struct {
	sent int
	// right counts benign messages that came back whole, secrets that were refused, and replies that were redacted.
	right           [kinds]int
	noStore, failed int
}

// A lane is one client on one transport.
type lane struct {
	name string
	client
	// spared means that its upstream is never killed.
	spared bool

	mu sync.Mutex
	tally
	seen   map[decision]int
	leaked int // secrets that reached the client
	last   string
	// surprises are wrong answers while nothing was down.
	surprises []string
}

// lanes starts the guards. It also returns a function that kills every upstream but the spared one.
func (s *site) lanes() (all []*lane, killUpstreams func()) {
	add := func(name string, c client) {
		all = append(all, &lane{name: name, client: c, spared: name == "stdio", seen: map[decision]int{}})
		s.t.Cleanup(c.close)
	}
	overStdio := func(name string, lasting bool, args ...string) *mcpClient {
		w := &stdioWire{guard: func() *exec.Cmd { return s.guard("mcp", append([]string{"--name", name}, args...)...) }}
		if must(s.t, w.start()); lasting {
			s.lasting[name] = w.cmd.Process
		}
		c := &mcpClient{wire: w, lane: name}
		add(name, c)
		return c
	}
	// A wrapper ends with its server, so one is spared to show its memory, and one is not.
	overStdio("stdio", true, "--", os.Args[0], "stdio", s.far, "stdio")
	restarted := overStdio("restarted", false, "--", os.Args[0], "stdio", s.far, "restarted")
	overStdio("bridge", true, "--upstream", s.web.plain+"/mcp/bridge")

	listener := s.listener("listener", "mcp", "--name", "listener", "--upstream", s.web.plain+"/mcp/listener")
	add("listener", &mcpClient{lane: "listener", wire: &httpWire{client: &http.Client{Timeout: patience, Transport: &http.Transport{}}, url: "http://" + listener}})

	proxy := s.listener("proxy", "proxy", "--upstream-ca", s.web.root)
	add("proxied", &mcpClient{lane: "proxied", wire: &httpWire{client: s.through(proxy), url: s.web.secure + "/mcp/proxied?ref=ref-proxied-0"}})
	add("http", textClient{webClient{s.through(proxy), s.web.plain + "/text/http"}})
	add("https", textClient{webClient{s.through(proxy), s.web.secure + "/text/https"}})
	add("websocket", &socketClient{webClient: webClient{s.through(proxy), s.web.secure + "/socket/websocket"}})
	add("a2a", a2aClient{webClient{s.through(proxy), s.web.secure + "/a2a/a2a"}})
	return all, func() {
		s.web.kill()
		must(s.t, restarted.server.Load().Kill())
	}
}

// play sends the next message. Calm reports whether everything has been up since it was sent.
func (l *lane) play(calm func() bool) {
	m := newMessage(l.name, l.count().sent+1)
	a, err := l.send(m)
	if refused, ok := errors.AsType[refusal](err); ok {
		a, err = answer{rule: refused.rule, out: refused.ref}, nil
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.sent++
	if holdsSecret(a.text) || err != nil && holdsSecret(err.Error()) {
		l.leaked++
	}
	if err == nil {
		for _, d := range a.decisions() {
			l.seen[d]++
		}
	}
	switch {
	case err != nil:
		l.failed++
	case a.rule == "store.unavailable":
		l.noStore++
	case a.isRightFor(m):
		l.right[m.kind]++
		return
	}
	l.last = fmt.Sprintf("%s (%s) got rule %q, text %.200q, error %v", m.ref, m.kind, a.rule, a.text, err)
	if calm() {
		l.surprises = append(l.surprises, l.last)
	}
}

func (l *lane) count() tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tally
}

func (a answer) redacted() bool {
	return a.rule == "" && strings.Contains(strings.ToLower(a.text), "redacted")
}

func (a answer) isRightFor(m message) bool {
	switch m.kind {
	case secretOut:
		return strings.HasPrefix(a.rule, "secret.")
	case secretIn:
		return a.redacted() && strings.HasPrefix(a.text, "It is ") && strings.HasSuffix(a.text, " for now.")
	default:
		return a.rule == "" && a.text == replyTo(m.text)
	}
}

// decisions returns those that an answer shows were made, and that the log must have.
func (a answer) decisions() (all []decision) {
	if a.rule != "" {
		return []decision{{a.out, outward, a.rule}}
	}
	if !a.quietOut {
		all = append(all, decision{a.out, outward, passed})
	}
	if a.redacted() {
		all = append(all, decision{a.in, inward, redacted})
	} else if !a.quietIn {
		all = append(all, decision{a.in, inward, passed})
	}
	return all
}
