package witness

import (
	"io"
	"maps"
	"net"
	"sync"
	"time"
)

const (
	// drainTime is how long a connection has to end by itself, once its target is gone.
	drainTime = 250 * time.Millisecond
	// patience bounds waits that only a stalled machine or a stray process can stretch.
	patience = 10 * time.Second
)

// A listener knows the connections that it is serving.
type listener struct {
	net.Listener

	mu   sync.Mutex
	open map[net.Conn]chan struct{} // closed when the connection is done with
}

func listen(addr string) (*listener, error) {
	l, err := net.Listen("tcp", addr)
	return &listener{Listener: l, open: map[net.Conn]chan struct{}{}}, err
}

func (l *listener) serve(handle func(net.Conn)) {
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		done := make(chan struct{})
		l.mu.Lock()
		l.open[conn] = done
		l.mu.Unlock()
		go func() {
			handle(conn)
			_ = conn.Close() // nothing depends on what was written
			close(done)
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.open, conn)
		}()
	}
}

// drain returns once every connection so far has been read to its end, or cut off.
func (l *listener) drain() {
	l.catchUp()
	l.mu.Lock()
	open := maps.Clone(l.open)
	l.mu.Unlock()
	// Unlike a deadline, this lets a reader that is behind have what has arrived.
	defer time.AfterFunc(drainTime, func() {
		for conn := range open {
			_ = conn.SetDeadline(time.Now().Add(patience)) // it may be closed already
			if tcp, ok := conn.(*net.TCPConn); ok {
				_ = tcp.CloseRead()
			}
		}
	}).Stop()
	for _, done := range open {
		<-done
	}
}

// catchUp returns once no earlier connection waits to be accepted, by joining the queue with an empty one.
func (l *listener) catchUp() {
	conn, err := net.DialTimeout("tcp", onLoopback(l.Addr()), patience)
	if err != nil {
		return // it is closed
	}
	defer conn.Close() //nolint:errcheck // nothing was written
	_ = conn.SetDeadline(time.Now().Add(patience))
	hangUp(conn)
	_, _ = io.Copy(io.Discard, conn)
}

// hangUp ends what is sent on a connection, which can still be read.
func hangUp(conn net.Conn) {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite() // the other end may be gone
	}
}
