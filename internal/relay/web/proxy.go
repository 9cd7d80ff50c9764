// Package web is a forward proxy for HTTP, HTTPS and WebSocket. It turns traffic
// into guard Events and carries out the Decisions. It holds no rules, and
// forwards the original bytes unless a Decision changes them.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/relay/web/ca"
	"stockade.example/stockade/internal/safetext"
)

// A Guard judges events. It must be safe for concurrent use.
type Guard interface {
	Decide(guard.Event) guard.Decision
	Policy() *policy.Policy
}

// A Resolver is the part of net.Resolver that the proxy uses.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Config describes a proxy. Guard, Authority and Diagnostics are required.
type Config struct {
	Guard     Guard
	Authority *ca.Authority
	// Diagnostics gets a line for each thing refused or failed.
	Diagnostics io.Writer

	Resolver Resolver
	// Dial is given only addresses that have been checked, and that of UpstreamProxy.
	Dial          func(ctx context.Context, network, address string) (net.Conn, error)
	UpstreamProxy *url.URL
	// Bypass, if it is set, picks the hosts that are dialled without UpstreamProxy.
	Bypass func(hostPort string) bool
	// Roots verify upstream certificates. With none, the system's do.
	Roots *x509.CertPool
	// Patience is how long a client may stall in the middle of a message.
	Patience time.Duration

	// IsMCP picks the requests that go to MCP, once their URL and headers have
	// passed. It is given as much of the body as is inspected, decompressed.
	IsMCP func(r *http.Request, body []byte) bool
	MCP   func(w http.ResponseWriter, r *http.Request, upstream http.RoundTripper) (handled bool)
	// WatchMCP follows the parts of an upload that is too long for IsMCP, and says whether that has proved to be MCP, or still could.
	WatchMCP func() func(part []byte) (found, possible bool)
}

const (
	defaultPatience = 30 * time.Second
	connectTimeout  = 30 * time.Second
	// A model can think for minutes before it says anything.
	answerTimeout = 10 * time.Minute
	idleTimeout   = 90 * time.Second
)

// A Proxy is the handler of one listener. A request's session is serve.Session of its context.
type Proxy struct {
	Config
	upstream *http.Transport
	// chained goes through UpstreamProxy.
	chained *http.Transport
	// inner serves the requests inside tunnels.
	inner   *http.Server
	tunnels *tunnelListener
	// Large bodies take turns, so that many at once cannot fill memory.
	uploads, downloads turns

	// hijacked counts the connections that no http.Server is watching. They end with ending.
	hijacked sync.WaitGroup
	ending   context.Context
	end      context.CancelFunc
}

// New returns a proxy, which must be shut down.
func New(c Config) *Proxy {
	if c.Resolver == nil {
		c.Resolver = net.DefaultResolver
	}
	if c.Dial == nil {
		c.Dial = new(net.Dialer).DialContext
	}
	c.Patience = cmp.Or(c.Patience, defaultPatience)
	p := &Proxy{Config: c, tunnels: newTunnelListener(), uploads: newTurns(), downloads: newTurns()}
	p.ending, p.end = context.WithCancel(context.Background())
	p.upstream = &http.Transport{
		DialContext: p.dialChecked, TLSClientConfig: &tls.Config{RootCAs: c.Roots}, ForceAttemptHTTP2: true, DisableCompression: true,
		TLSHandshakeTimeout: connectTimeout, ResponseHeaderTimeout: answerTimeout, IdleConnTimeout: idleTimeout,
		MaxIdleConns: 256, MaxIdleConnsPerHost: 64, MaxResponseHeaderBytes: 1 << 20,
	}
	p.chained = p.upstream.Clone()
	p.chained.Proxy, p.chained.DialContext = http.ProxyURL(c.UpstreamProxy), c.Dial
	p.inner = &http.Server{
		Handler: http.HandlerFunc(p.serveTunnelled), ConnContext: tunnelContext, ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: c.Patience, IdleTimeout: idleTimeout,
	}
	go p.inner.Serve(p.tunnels) //nolint:errcheck // it ends only with Shutdown
	return p
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		p.connect(w, r)
	case r.URL.IsAbs():
		p.exchange(w, r, keepEscapes(r.URL).String(), 0)
	case r.URL.Path == "/fetch" || r.URL.Path == "/ws":
		p.fetch(w, r)
	default:
		p.fail(w, failure{http.StatusNotFound, errors.New("this is a proxy; use it as one, or ask for /fetch?url=URL or /ws?url=URL")})
	}
}

// Shutdown lets what is in flight finish until ctx ends, and then cuts it.
func (p *Proxy) Shutdown(ctx context.Context) error {
	defer context.AfterFunc(ctx, p.end)()
	err := p.inner.Shutdown(ctx)
	if err != nil {
		_ = p.inner.Close()
	}
	_ = p.tunnels.Close()
	p.hijacked.Wait()
	p.end()
	p.CloseIdle()
	return err
}

// CloseIdle drops the connections to upstreams that are kept for reuse. Their addresses passed an earlier policy.
func (p *Proxy) CloseIdle() {
	p.upstream.CloseIdleConnections()
	p.chained.CloseIdleConnections()
}

func (p *Proxy) decide(e guard.Event) guard.Decision {
	d := p.Guard.Decide(e)
	if d.Verdict > guard.Warn && (!e.Preview || d.Verdict == guard.Deny) {
		p.report("%s", d.Summary())
	}
	return d
}

func (p *Proxy) report(format string, args ...any) {
	fmt.Fprintf(p.Diagnostics, "stockade: %s\n", safetext.Line(fmt.Sprintf(format, args...)))
}
