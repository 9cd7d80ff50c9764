package witness

import (
	"net"
	"sync"
	"time"
)

// drainTime is how long a connection has to end by itself, once its target is gone.
const drainTime = 250 * time.Millisecond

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
	var pending []chan struct{}
	l.mu.Lock()
	for conn, done := range l.open {
		_ = conn.SetDeadline(time.Now().Add(drainTime)) // it may be closed already
		pending = append(pending, done)
	}
	l.mu.Unlock()
	for _, done := range pending {
		<-done
	}
}
