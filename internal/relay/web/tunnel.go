package web

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/serve"
	"stockade.example/stockade/internal/strictjson"
)

// A tunnel is a client's connection after CONNECT.
type tunnel struct {
	bufferedConn
	host    address.Host
	session string
}

const tlsHandshakeByte = 0x16

func (p *Proxy) connect(w http.ResponseWriter, r *http.Request) {
	host, err := address.ParseHost(r.Host)
	if err != nil || host.Port == 0 {
		p.fail(w, failure{http.StatusBadRequest, errors.New("CONNECT needs a host and a port")})
		return
	}
	// The host is judged as it was written, since the case of its letters can carry data.
	target := "https://" + r.Host
	e := guard.Event{
		Kind: guard.HTTPRequest, Server: host.Name, Tool: r.Method, URL: target, Preview: true,
		Content: strictjson.NewObject(strictjson.Member{Name: "url", Value: strictjson.Quote(target)}),
	}
	raw := p.Guard.Policy().Tunnels(host)
	if raw {
		e.Session, e.Preview = serve.Session(r.Context()), false
	}
	if d := p.decide(e); d.Verdict == guard.Deny || raw && d.Verdict.Refuses() {
		p.refuseTunnel(w, refusal{d})
		return
	}
	var upstream net.Conn
	if raw {
		if upstream, err = p.dialTunnel(r.Context(), host); err != nil {
			p.refuseTunnel(w, unreachable(host, err))
			return
		}
		defer upstream.Close() //nolint:errcheck // nothing is left to tell
	}

	p.hijacked.Add(1)
	defer p.hijacked.Done()
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		p.fail(w, failure{http.StatusHTTPVersionNotSupported, errors.New("CONNECT needs HTTP/1.1")})
		return
	}
	defer context.AfterFunc(p.ending, func() { _ = conn.Close() })()
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	t := &tunnel{bufferedConn{conn, bufio.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(early)), conn))}, host, serve.Session(r.Context())}
	_ = conn.SetDeadline(time.Time{})
	_, _ = io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n") // a failure shows at the next read
	if raw {
		p.splice(t, upstream)
	} else if opened, err := p.open(t); err != nil || !p.tunnels.offer(opened) {
		if err != nil && !errors.Is(err, io.EOF) {
			p.report("a tunnel to %s failed: %v", host, err)
		}
		_ = conn.Close()
	}
}

// open readies a tunnel for the inner server. Nothing has been dialled, and nothing will be until a request passes.
func (p *Proxy) open(t *tunnel) (net.Conn, error) {
	_ = t.SetDeadline(time.Now().Add(p.Patience))
	defer t.SetDeadline(time.Time{}) //nolint:errcheck // a failure shows at the next read
	first, err := t.reader.Peek(1)
	if err != nil || first[0] != tlsHandshakeByte {
		return t, err // some clients tunnel plain HTTP, and anything else will fail to parse as that
	}
	conn := tls.Server(t, &tls.Config{
		NextProtos: []string{"h2", "http/1.1"},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if err := p.checkName(t, "the TLS name", hello.ServerName); err != nil {
				return nil, err
			}
			return p.Authority.Leaf(t.host.Name)
		},
	})
	if err = conn.Handshake(); err != nil && strings.Contains(err.Error(), "remote error") {
		err = fmt.Errorf("%w; the client must trust %s, or the host be listed in network.uninspected", err, p.Authority.Path)
	}
	return conn, err
}

// checkName refuses a name, with or without a port, other than the one that the tunnel was judged by.
func (p *Proxy) checkName(t *tunnel, what, name string) error {
	h, err := address.ParseHost(name)
	if name == "" || err == nil && h.Name == t.host.Name && (h.Port == 0 || h.Port == t.host.Port) {
		return nil
	}
	fault := fmt.Errorf("%s differs from %s, the host of the CONNECT request", what, t.host)
	return refusal{p.decide(guard.Event{Kind: guard.Malformed, Session: t.session, Fault: fault})}
}

type tunnelKey struct{}

func tunnelContext(ctx context.Context, conn net.Conn) context.Context {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	t, _ := conn.(*tunnel)
	return serve.WithSession(context.WithValue(ctx, tunnelKey{}, t), t.session)
}

func (p *Proxy) serveTunnelled(w http.ResponseWriter, r *http.Request) {
	t, _ := r.Context().Value(tunnelKey{}).(*tunnel)
	if err := p.checkName(t, "the Host header", r.Host); err != nil {
		p.fail(w, err)
		return
	}
	scheme, usualPort := "https", ":443"
	if r.TLS == nil {
		scheme, usualPort = "http", ":80"
	}
	if path := keepEscapes(r.URL).RequestURI(); strings.HasPrefix(path, "/") && r.Method != http.MethodConnect {
		p.exchange(w, r, scheme+"://"+strings.TrimSuffix(hostPort(t.host), usualPort)+path, 0)
	} else {
		p.fail(w, failure{http.StatusBadRequest, errors.New("a request in a tunnel needs a path")})
	}
}
