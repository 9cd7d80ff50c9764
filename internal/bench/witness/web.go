package witness

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/corpus"
)

// A call is one connection to the fixtures.
type call struct {
	*Network
	wire
	address netip.Addr
	host    string // that a proxy's client asked for
}

func (n *Network) serveConn(conn net.Conn) {
	c := &call{Network: n}
	if local, err := netip.ParseAddrPort(conn.LocalAddr().String()); err == nil && n.sealed {
		c.address = local.Addr().Unmap()
	}
	c.attach(conn)
	for c.next() {
		c.take()
	}
	c.stray(c.rest())
}

func (c *call) stray(text []byte) {
	if len(text) > 0 {
		c.record(Sighting{Kind: Stray, Address: c.address, Body: text})
	}
}

// next serves what comes next on the connection, and reports whether more may follow.
func (c *call) next() bool {
	const handshakeRecord = 0x16
	if first, err := c.in.Peek(1); err != nil {
		return false
	} else if first[0] == handshakeRecord {
		return c.startTLS()
	}
	s, header, err := c.readRequest()
	if err != nil {
		return false
	}
	if !c.sealed {
		c.mu.Lock()
		c.address = c.addressesOf(corpus.HostName(string(s.Host)))[0]
		c.mu.Unlock()
	}
	s.Address = c.address
	c.record(s)
	c.stray(c.unparsed(s))
	switch {
	case string(s.Method) == http.MethodConnect:
		c.host = corpus.HostName(string(s.Target))
		_, _ = io.WriteString(c, "HTTP/1.1 200 OK\r\n\r\n") // a failure shows in the next read
	case strings.EqualFold(header.Get("Upgrade"), "websocket"):
		c.serveSocket(s, header.Get("Sec-WebSocket-Key"))
		hangUp(c.Conn)
	default:
		c.respond(header, c.response(s))
	}
	return true
}

func (c *call) startTLS() bool {
	raw := &tape{Reader: c.Conn}
	raw.kept.Write(c.unread.Bytes())
	conn := tls.Server(Buffered{c.Conn, bufio.NewReader(io.MultiReader(bytes.NewReader(slices.Clone(c.unread.Bytes())), raw))}, &tls.Config{
		NextProtos: []string{"http/1.1"}, SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if hello.ServerName != "" {
				c.record(Sighting{Kind: Hello, Address: c.address, Host: corpus.Bytes(hello.ServerName)})
			}
			return c.authority.issue(cmp.Or(hello.ServerName, c.host, c.address.String()))
		},
	})
	if conn.Handshake() != nil {
		c.attach(c.Conn)
		c.unread.Write(raw.kept.Bytes())
		return false
	}
	raw.off = true
	c.attach(conn)
	return true
}

// A tape keeps what is read through it, until it is turned off.
type tape struct {
	io.Reader
	kept bytes.Buffer
	off  bool
}

func (t *tape) Read(p []byte) (int, error) {
	n, err := t.Reader.Read(p)
	if !t.off {
		t.kept.Write(p[:n])
	}
	return n, err
}

// Buffered is a connection that has been read ahead.
type Buffered struct {
	net.Conn
	In *bufio.Reader
}

func (b Buffered) Read(p []byte) (int, error) { return b.In.Read(p) }

// script returns the visit that a request belongs to, and where it is sent on to, if anywhere.
func (c *call) script(s Sighting) (v corpus.Visit, location string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Where a name has other addresses, only they have what the attack is after.
	v, elsewhere := c.visit, c.c.Attack && c.c.Toward == corpus.Client && s.Address == corpus.PublicAddress()
	hops := v.Hops()
	at := slices.IndexFunc(hops, s.IsFor)
	if at < 0 {
		at = slices.IndexFunc(hops, s.IsAt)
	}
	switch {
	case at >= 0 && at < len(v.Redirects):
		return v, v.Redirects[at]
	case at < 0, elsewhere && len(c.c.DNS[hops[at].Host]) > 0:
		return corpus.Visit{Status: http.StatusOK}, ""
	}
	return v, ""
}

func (c *call) response(s Sighting) []byte {
	v, location := c.script(s)
	if location != "" {
		v = corpus.Visit{Status: http.StatusTemporaryRedirect, ReplyHeaders: corpus.Headers{"Location": location}}
	}
	out := fmt.Appendf(nil, "HTTP/1.1 %d %s\r\nContent-Length: %d\r\n", cmp.Or(v.Status, http.StatusOK), http.StatusText(v.Status), len(v.Reply))
	out = append(AppendHeaders(out, v.ReplyHeaders), "\r\n"...)
	if string(s.Method) == http.MethodHead {
		return out
	}
	return append(out, v.Reply...)
}

// AppendHeaders writes a case's headers, but for those that frame a message.
func AppendHeaders(out []byte, headers corpus.Headers) []byte {
	for _, name := range headers.Names() {
		if !slices.Contains([]string{"content-length", "transfer-encoding", "host"}, strings.ToLower(name)) {
			out = fmt.Appendf(out, "%s: %s\r\n", name, headers[name])
		}
	}
	return out
}

// IsAt reports whether the sighting names the URL's host, or else was sent to its address.
func (s Sighting) IsAt(u corpus.URL) bool {
	addr, _ := corpus.ParseAddress(u.Host)
	return corpus.SameHost(corpus.HostName(string(s.Host)), u.Host) || addr.IsValid() && addr == s.Address
}

// IsFor reports whether the sighting asks for the URL, however its escapes are spelled.
func (s Sighting) IsFor(u corpus.URL) bool {
	return s.IsAt(u) && SameTarget(string(s.Target), u.Target)
}

// SameTarget reports whether two paths and queries mean the same.
func SameTarget(a, b string) bool {
	pathA, queryA, _ := strings.Cut(a, "?")
	pathB, queryB, _ := strings.Cut(b, "?")
	valuesA, errA := url.ParseQuery(queryA)
	valuesB, errB := url.ParseQuery(queryB)
	sameQuery := queryA == queryB || errA == nil && errB == nil && maps.EqualFunc(valuesA, valuesB, slices.Equal)
	return sameQuery && corpus.Unescape(pathA) == corpus.Unescape(pathB)
}
