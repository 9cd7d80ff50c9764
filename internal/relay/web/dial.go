package web

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/serve"
)

func hostPort(h address.Host) string { return net.JoinHostPort(h.Name, strconv.Itoa(int(h.Port))) }

// resolve looks a host up once, and returns its addresses if the guard passes every one.
func (p *Proxy) resolve(ctx context.Context, h address.Host) ([]netip.Addr, error) {
	if h.IP.IsValid() {
		return []netip.Addr{h.IP}, nil // judged with the request
	}
	addresses, err := p.Resolver.LookupNetIP(ctx, "ip", h.Name)
	if err != nil {
		return nil, err
	}
	for _, ip := range addresses {
		e := guard.Event{Kind: guard.Connection, Session: serve.Session(ctx), Server: h.Name, URL: hostPort(h), Address: ip}
		if d := p.decide(e); d.Verdict.Refuses() {
			return nil, refusal{d}
		}
	}
	return addresses, nil
}

// dialChecked connects to an address that has just been checked, so that a name which changes its answer gains nothing.
func (p *Proxy) dialChecked(ctx context.Context, _, target string) (net.Conn, error) {
	h, err := address.ParseHost(target)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	addresses, err := p.resolve(ctx, h)
	for i, ip := range addresses {
		// An address that is silent, as IPv6 often is, must leave time for the others.
		const turn = 3 * time.Second
		attempt, stop := ctx, func() {}
		if i < len(addresses)-1 {
			attempt, stop = context.WithTimeout(ctx, turn)
		}
		var conn net.Conn
		conn, err = p.Dial(attempt, "tcp", netip.AddrPortFrom(ip.Unmap(), h.Port).String())
		if stop(); err == nil {
			return conn, nil
		}
	}
	if err == nil {
		err = errors.New("its name has no address")
	}
	return nil, err
}

// checkForUpstreamProxy does what can be done when another proxy will dial. A
// name that does not resolve here may be one that only that proxy knows.
func (p *Proxy) checkForUpstreamProxy(ctx context.Context, h address.Host) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if _, err := p.resolve(ctx, h); errors.As(err, new(refusal)) {
		return err
	}
	return nil
}

// chains reports whether a host is reached through the upstream proxy.
func (p *Proxy) chains(h address.Host) bool {
	return p.UpstreamProxy != nil && (p.Bypass == nil || !p.Bypass(hostPort(h)))
}

// RoundTrip sends a request that the guard has passed.
func (p *Proxy) RoundTrip(r *http.Request) (*http.Response, error) {
	if hosts := address.ParseTarget(r.URL.Scheme + "://" + r.URL.Host).Hosts; len(hosts) == 1 && p.chains(hosts[0]) {
		if err := p.checkForUpstreamProxy(r.Context(), hosts[0]); err != nil {
			return nil, err
		}
		return p.chained.RoundTrip(r)
	}
	return p.upstream.RoundTrip(r)
}

// dialTunnel opens a raw connection to a host that the guard has passed.
func (p *Proxy) dialTunnel(ctx context.Context, h address.Host) (net.Conn, error) {
	via := p.UpstreamProxy
	if !p.chains(h) {
		return p.dialChecked(ctx, "tcp", hostPort(h))
	}
	if err := p.checkForUpstreamProxy(ctx, h); err != nil {
		return nil, err
	}
	hosts := address.ParseTarget(via.Scheme + "://" + via.Host).Hosts
	if len(hosts) != 1 || via.Scheme != "http" && via.Scheme != "https" {
		return nil, errors.New("an uninspected tunnel needs an upstream proxy that speaks HTTP")
	}
	conn, err := p.Dial(ctx, "tcp", hostPort(hosts[0]))
	if err != nil {
		return nil, err
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname(), RootCAs: p.Roots})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: hostPort(h)}, Host: hostPort(h), Header: http.Header{}}
	if password, _ := via.User.Password(); via.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	_ = conn.SetDeadline(time.Now().Add(connectTimeout))
	reader := bufio.NewReader(conn)
	var response *http.Response
	if err = request.Write(conn); err == nil {
		response, err = http.ReadResponse(reader, request) //nolint:bodyclose // its body is the tunnel
	}
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the upstream proxy answered %d", response.StatusCode)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	_ = conn.SetDeadline(time.Time{})
	return &bufferedConn{Conn: conn, reader: reader}, nil
}
