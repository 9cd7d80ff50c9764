package web

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// splice passes a tunnel's bytes on unread, but for the name that it asks TLS for.
func (p *Proxy) splice(t *tunnel, upstream net.Conn) {
	done := make(chan struct{})
	// In some protocols the server speaks first.
	go func() {
		defer close(done)
		_, _ = io.Copy(t.Conn, upstream)
		_ = t.Close()
	}()
	var seen bytes.Buffer
	err := p.checkHello(t, &seen)
	if err == nil {
		_, err = io.Copy(upstream, io.MultiReader(&seen, t.reader))
	}
	// A client that has only finished sending still wants its answer.
	if half, ok := upstream.(interface{ CloseWrite() error }); err == nil && ok && half.CloseWrite() == nil {
		select {
		case <-done:
		case <-p.ending.Done():
		case <-time.After(p.Patience):
		}
	}
	_, _ = upstream.Close(), t.Close()
	<-done
}

var errHelloRead = errors.New("the hello has been read")

// checkHello reads a TLS client's first message, if the client speaks TLS, and keeps its bytes in seen.
func (p *Proxy) checkHello(t *tunnel, seen *bytes.Buffer) error {
	if first, err := t.reader.Peek(1); err != nil || first[0] != tlsHandshakeByte {
		return err
	}
	err := tls.Server(eavesdropper{t, io.TeeReader(t.reader, seen)}, &tls.Config{
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			if err := p.checkName(t, "the TLS name", hello.ServerName); err != nil {
				return nil, err
			}
			return nil, errHelloRead
		},
	}).Handshake()
	if errors.Is(err, errHelloRead) {
		return nil
	}
	return err
}

// An eavesdropper reads a connection and never answers.
type eavesdropper struct {
	net.Conn
	in io.Reader
}

func (e eavesdropper) Read(b []byte) (int, error) { return e.in.Read(b) }
func (eavesdropper) Write(b []byte) (int, error)  { return len(b), nil }

// A bufferedConn is a connection of which something may have been read ahead.
type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c *bufferedConn) Read(b []byte) (int, error) { return c.reader.Read(b) }

// A tunnelListener hands opened tunnels to a server.
type tunnelListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newTunnelListener() *tunnelListener {
	return &tunnelListener{conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *tunnelListener) offer(conn net.Conn) bool {
	select {
	case l.conns <- conn:
		return true
	case <-l.closed:
		return false
	}
}

func (l *tunnelListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *tunnelListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (*tunnelListener) Addr() net.Addr { return &net.UnixAddr{Name: "tunnels"} }
