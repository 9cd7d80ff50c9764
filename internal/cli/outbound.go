package cli

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/launch"
	"stockade.example/stockade/internal/relay/web"
)

// outboundOptions are the flags that say how a proxy reaches the network.
type outboundOptions struct {
	proxy, dns string
	roots      []string
}

func (o *outboundOptions) flags(cmd *cobra.Command, proxyDefault string) {
	f := cmd.Flags()
	f.StringVar(&o.proxy, "upstream-proxy", "", "the `URL` of another proxy to send everything through"+proxyDefault)
	f.StringVar(&o.dns, "dns", "", "the `ADDR` of a DNS server to ask, as IP or IP:PORT (default: the system's)")
	f.StringArrayVar(&o.roots, "upstream-ca", nil, "a PEM `FILE` of roots to trust upstream, beside the system's; may be repeated")
}

// config describes a proxy that trusts roots beside the system's. It adds the flags' roots to them.
func (o outboundOptions) config(roots *launch.Roots) (c web.Config, err error) {
	if o.proxy != "" {
		if c.UpstreamProxy, err = parseProxy("--upstream-proxy", o.proxy); err != nil {
			return c, err
		}
	}
	if o.dns != "" {
		if c.Resolver, err = resolverAt(o.dns); err != nil {
			return c, err
		}
	}
	for _, path := range o.roots {
		if err := roots.AddFile(path); err != nil {
			return c, fmt.Errorf("--upstream-ca: %w", err)
		}
	}
	if len(roots.PEM()) > 0 { // otherwise the system's are loaded when first needed
		if c.Roots, err = x509.SystemCertPool(); err != nil {
			c.Roots = x509.NewCertPool()
		}
		c.Roots.AppendCertsFromPEM(roots.PEM())
	}
	return c, nil
}

func parseProxy(source, text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		// It may hold a password, so it is not quoted.
		return nil, errors.New(source + " is not a proxy's URL; write it as in http://HOST:PORT, with http, https or socks5")
	}
	return u, nil
}

func resolverAt(text string) (*net.Resolver, error) {
	server, err := netip.ParseAddrPort(text)
	if ip, bare := netip.ParseAddr(text); bare == nil {
		server = netip.AddrPortFrom(ip, 53)
	} else if err != nil {
		return nil, fmt.Errorf("--dns %q is not an address; write it as in 192.0.2.53 or 127.0.0.1:5353", text)
	}
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.String())
	}}, nil
}
