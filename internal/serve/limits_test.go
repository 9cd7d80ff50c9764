package serve

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

const stall = 300 * time.Millisecond

// tunnel takes the connection over, and echoes.
func tunnel(w http.ResponseWriter, _ *http.Request) {
	c, in, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(err)
	}
	fmt.Fprint(c, "HTTP/1.1 204 Open\r\n\r\n")
	go func() {
		_, _ = io.Copy(c, in.Reader)
		_ = c.Close()
	}()
}

func TestConnectionLimit(t *testing.T) {
	const limit = 1100
	s := start(t, Options{Connections: limit}, http.HandlerFunc(tunnel))
	s.ask("GET /healthz")
	open := func() int64 { return s.options.Metrics.open.Load() }
	eventually(t, "the probe has gone", func() bool { return open() == 0 })
	before := runtime.NumGoroutine()
	var clients []client
	for range limit {
		c := s.dial().send("GET /")
		if got := c.reply(); got.status != http.StatusNoContent {
			t.Fatalf("under the limit: %v", got)
		}
		clients = append(clients, c)
	}
	if got := s.ask("GET /"); got.status != http.StatusServiceUnavailable || !strings.Contains(got.body, "limit of 1100 connections") {
		t.Errorf("past the limit: %v", got)
	}
	for _, c := range clients {
		must(t, c.Close())
	}
	eventually(t, "nothing is left", func() bool { return open() == 0 && runtime.NumGoroutine() <= before })
	if got := s.ask("GET /metrics").body; !strings.Contains(got, `stockade_turned_away_total{reason="limit"} 1`) {
		t.Error(got)
	}
}

func TestSlowSenders(t *testing.T) {
	t.Parallel()
	s := start(t, Options{HeaderTime: stall, StallTime: stall}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/unread" {
			return
		}
		if _, err := io.ReadAll(r.Body); err != nil {
			http.Error(w, err.Error(), http.StatusRequestTimeout)
		}
	}))
	headers, silent, trickle, unread := s.dial(), s.dial(), s.dial(), s.dial()
	fmt.Fprint(headers, "GET / HTTP/1.1\r\nHost: loc")
	silent.send("POST /", "Content-Length: 10")
	unread.send("POST /unread", "Content-Length: 10")
	trickle.send("POST /", "Content-Length: 100000")
	go func() {
		for _, err := trickle.Write([]byte("x")); err == nil; _, err = trickle.Write([]byte("x")) {
			time.Sleep(stall / 3)
		}
	}()
	for _, c := range []client{silent, trickle} {
		if got := c.reply(); !strings.Contains(got.body, "too slowly") {
			t.Errorf("a slow body got %v", got)
		}
	}
	for _, c := range []client{headers, unread, silent} {
		if _, err := io.ReadAll(c.in); err != nil {
			t.Errorf("a slow client was not closed: %v", err)
		}
	}
	if got := s.ask("GET /"); got.status != http.StatusOK {
		t.Errorf("another client got %v", got)
	}
}

func TestReaderThatStops(t *testing.T) {
	t.Parallel()
	failed := make(chan error)
	s := start(t, Options{StallTime: stall}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for block := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(block)
		}
		failed <- err
	}))
	s.dial().send("GET /")
	if err := <-failed; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the write failed with %v", err)
	}
}

func TestQuietStreamsAreNotCut(t *testing.T) {
	t.Parallel()
	s := start(t, Options{HeaderTime: stall, StallTime: stall}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/tunnel" {
			tunnel(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		_, _ = r.Body.Read(make([]byte, 1))
		_ = http.NewResponseController(w).Flush()
		select {
		case <-time.After(3 * stall):
			_, _ = w.Write(body)
		case <-r.Context().Done():
		}
	}))
	idle := s.dial().send("GET /tunnel")
	idle.reply()
	stream := s.dial().send("POST /", "Content-Length: 4")
	fmt.Fprint(stream, "late")
	if got := stream.reply(); got.body != "late" {
		t.Errorf("the stream gave %v", got)
	}
	fmt.Fprintln(idle, "still here")
	if line, err := idle.in.ReadString('\n'); line != "still here\n" {
		t.Errorf("the tunnel gave %q, %v", line, err)
	}
}
