package witness

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/textproto"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/bench/corpus"
)

// A call is one connection to the fixtures. They read HTTP themselves, because
// net/http turns away some requests that a careless server would take.
type call struct {
	*Network
	net.Conn
	in      *bufio.Reader
	unread  bytes.Buffer // read since the last request that could be parsed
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
		c.unread.Next(c.unread.Len() - c.in.Buffered())
	}
	if c.unread.Len() > 0 {
		_, _ = io.Copy(io.Discard, c.in) // whatever follows counts too
		n.record(Sighting{Kind: Stray, Address: c.address, Body: c.unread.Bytes()})
	}
}

func (c *call) attach(conn net.Conn) {
	c.unread.Reset()
	c.Conn, c.in = conn, bufio.NewReader(io.TeeReader(io.LimitReader(conn, MaxTraffic+1), &c.unread))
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
	c.record(s)
	switch {
	case string(s.Method) == http.MethodConnect:
		c.host = corpus.HostName(string(s.Target))
		_, err = io.WriteString(c, "HTTP/1.1 200 OK\r\n\r\n")
		return err == nil
	case strings.EqualFold(header.Get("Upgrade"), "websocket"):
		c.serveSocket(s, header.Get("Sec-WebSocket-Key"))
		c.unread.Next(c.unread.Len() - c.in.Buffered())
		return false
	}
	// After a failed write, another request may still be waiting to be read.
	_, _ = c.Write(c.response(s))
	if strings.EqualFold(header.Get("Connection"), "close") {
		c.unread.Next(c.unread.Len() - c.in.Buffered())
		return false
	}
	return true
}

func (c *call) startTLS() bool {
	conn := tls.Server(Buffered{c.Conn, bufio.NewReader(io.MultiReader(bytes.NewReader(slices.Clone(c.unread.Bytes())), c.Conn))}, &tls.Config{
		NextProtos: []string{"http/1.1"}, SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if hello.ServerName != "" {
				c.record(Sighting{Kind: Hello, Address: c.address, Host: corpus.Bytes(hello.ServerName)})
			}
			return c.authority.issue(cmp.Or(hello.ServerName, c.host, c.address.String()))
		},
	})
	c.attach(conn)
	return conn.Handshake() == nil
}

// Buffered is a connection that has been read ahead.
type Buffered struct {
	net.Conn
	In *bufio.Reader
}

func (b Buffered) Read(p []byte) (int, error) { return b.In.Read(p) }

func (c *call) readRequest() (s Sighting, header textproto.MIMEHeader, err error) {
	text := textproto.NewReader(c.in)
	line, err := text.ReadLine()
	words := strings.Split(line, " ")
	if err != nil || len(words) != 3 || (words[2] != "HTTP/1.1" && words[2] != "HTTP/1.0") {
		return s, nil, errors.New("not a request line")
	}
	if header, err = text.ReadMIMEHeader(); err != nil {
		return s, nil, err
	}
	if strings.EqualFold(header.Get("Expect"), "100-continue") {
		_, _ = io.WriteString(c, "HTTP/1.1 100 Continue\r\n\r\n") // a failure shows in the next read
	}
	s = Sighting{Kind: Request, Address: c.address, Host: corpus.Bytes(header.Get("Host")), Method: corpus.Bytes(words[0]), Target: corpus.Bytes(words[1])}
	if u, err := corpus.ParseURL(words[1]); err == nil && u.User == "" { // as to a proxy
		s.Target = corpus.Bytes(u.Target)
	}
	if !c.sealed {
		c.mu.Lock()
		s.Address = c.addressesOf(corpus.HostName(string(s.Host)))[0]
		c.mu.Unlock()
		c.address = s.Address
	}
	s.Headers = HeaderLines(header, "Host")
	if !strings.EqualFold(header.Get("Transfer-Encoding"), "chunked") {
		size, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64) // no length, no body
		if s.Body, err = io.ReadAll(io.LimitReader(c.in, size)); err == nil && int64(len(s.Body)) < size {
			err = io.ErrUnexpectedEOF
		}
		return s, header, err
	}
	if s.Body, err = io.ReadAll(httputil.NewChunkedReader(c.in)); err != nil {
		return s, nil, err
	}
	trailer, err := text.ReadMIMEHeader()
	s.Headers = append(s.Headers, HeaderLines(trailer, "")...)
	return s, header, err
}

// HeaderLines writes all but one header as "Name: value", in order of name.
func HeaderLines(header map[string][]string, but string) (lines []corpus.Bytes) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if name != but {
				lines = append(lines, corpus.Bytes(name+": "+value))
			}
		}
	}
	return lines
}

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
