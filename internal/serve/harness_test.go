package serve

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// echo answers with the session, and with any credential that reached it.
var echo = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, Session(r.Context()), r.Header.Get("Proxy-Authorization"), r.Header.Get(tokenHeader), r.Header.Get("Authorization"))
})

type running struct {
	*Server
	t *testing.T
	// begin starts the drain, and stop also waits for it.
	begin func()
	stop  func() error
}

func start(t *testing.T, o Options, h http.Handler) running {
	s, err := Listen(o)
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- s.Serve(ctx, h) }()
	stop := sync.OnceValue(func() error { cancel(); return <-ended })
	t.Cleanup(func() { must(t, stop()) })
	return running{s, t, cancel, stop}
}

type client struct {
	net.Conn
	t  *testing.T
	in *bufio.Reader
}

func (s running) dial() client {
	c, err := net.Dial("tcp", s.Addr())
	must(s.t, err)
	s.t.Cleanup(func() { _ = c.Close() })
	must(s.t, c.SetDeadline(time.Now().Add(30*time.Second)))
	return client{c, s.t, bufio.NewReader(c)}
}

// send writes a request's head. The Host is localhost unless it is the first header.
func (c client) send(line string, headers ...string) client {
	if len(headers) == 0 || !strings.HasPrefix(headers[0], "Host:") {
		headers = append([]string{"Host: localhost"}, headers...)
	}
	fmt.Fprintf(c, "%s HTTP/1.1\r\n%s\r\n\r\n", line, strings.Join(headers, "\r\n"))
	return c
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (c client) reply() reply {
	c.t.Helper()
	r, err := http.ReadResponse(c.in, nil)
	must(c.t, err)
	body, err := io.ReadAll(r.Body)
	must(c.t, err)
	must(c.t, r.Body.Close())
	return reply{r.StatusCode, r.Header, string(body)}
}

func (s running) ask(line string, headers ...string) reply {
	s.t.Helper()
	c := s.dial()
	defer c.Close() //nolint:errcheck // the reply was read
	return c.send(line, headers...).reply()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(20 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("never saw that " + what)
		}
	}
}
