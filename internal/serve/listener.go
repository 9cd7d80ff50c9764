package serve

import (
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	mostTurnedAway = 256 // at once; any more are closed without a word
	turnAwayTime   = time.Second
)

// A listener knows its open connections, hijacked ones too, and holds them to a limit.
type listener struct {
	*net.TCPListener
	options Options
	turning chan struct{}

	mu   sync.Mutex
	open map[*conn]struct{}
}

func newListener(tcp *net.TCPListener, o Options) *listener {
	return &listener{TCPListener: tcp, options: o, turning: make(chan struct{}, mostTurnedAway), open: map[*conn]struct{}{}}
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		tcp, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		if c := (&conn{stream: tcp, owner: l}); l.add(c) {
			return c, nil
		}
		l.options.Metrics.refused[refusedLimit].Add(1)
		select {
		case l.turning <- struct{}{}:
			go l.turnAway(tcp)
		default:
			_ = tcp.Close()
		}
	}
}

// turnAway has nobody to tell of a failure.
func (l *listener) turnAway(c *net.TCPConn) {
	defer func() { _ = c.Close(); <-l.turning }()
	_ = c.SetDeadline(time.Now().Add(turnAwayTime))
	// Some clients discard a reply that comes before their request has gone.
	_, _ = c.Read(make([]byte, 1))
	_ = c.SetDeadline(time.Now().Add(turnAwayTime))
	why := fmt.Sprintf("stockade: the limit of %d connections is reached; retry, or raise --max-connections\n", l.options.Connections)
	fmt.Fprintf(c, "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nRetry-After: 1\r\n"+
		"Content-Type: text/plain; charset=utf-8\r\nContent-Length: %d\r\n\r\n%s", len(why), why)
	// To close with the request unread would reset the connection, and lose the reply.
	_ = c.CloseWrite()
	_, _ = io.Copy(io.Discard, c)
}

func (l *listener) add(c *conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= l.options.Connections {
		return false
	}
	l.open[c] = struct{}{}
	l.options.Metrics.open.Store(int64(len(l.open)))
	return true
}

func (l *listener) remove(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, c)
	l.options.Metrics.open.Store(int64(len(l.open)))
}

func (l *listener) connections() []*conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.open))
}

// busy counts the connections that are serving a request, or were hijacked.
func (l *listener) busy() int {
	return len(slices.DeleteFunc(l.connections(), func(c *conn) bool { return !c.busy.Load() }))
}

func (l *listener) closeAll() {
	for _, c := range l.connections() {
		_ = c.Close() // its user hears of it
	}
}
