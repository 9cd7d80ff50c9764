package address

import (
	"encoding/hex"
	"net/netip"
	"slices"
	"strings"
)

// Scope is where a host lies.
type Scope int

// The scopes.
const (
	Public   Scope = iota
	Internal       // this machine, or a private or reserved network
	Metadata       // a cloud's metadata service, which hands out credentials
)

var (
	metadataNames = []string{"metadata", "metadata.google.internal", "metadata.goog", "instance-data", "instance-data.ec2.internal", "metadata.tencentyun.com"}
	metadataIPs   = []string{"169.254.169.254", "169.254.170.2", "169.254.170.23", "100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254", "fd00:ec2::23"}

	// Special-purpose ranges that netip does not call private. Those for documentation count as public.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("fec0::/10"), netip.MustParsePrefix("64:ff9b:1::/48"),
	}
	internalDomains = []string{
		"localhost", "localdomain", "local", "internal", "lan", "home.arpa", "svc", "ip6-localhost", "ip6-loopback",
		"localtest.me", "lvh.me", "vcap.me", // public names for loopback
	}
	// These domains resolve to whatever address is spelled in the name.
	wildcardDomains = []string{"nip.io", "sslip.io", "xip.io", "traefik.me", "rbndr.us"}

	// IPv6 ranges that carry an IPv4 address, and the byte at which it starts.
	carriers = []struct {
		block netip.Prefix
		at    int
	}{
		{netip.MustParsePrefix("::/96"), 12}, {netip.MustParsePrefix("::ffff:0:0:0/96"), 12},
		{netip.MustParsePrefix("64:ff9b::/96"), 12}, {netip.MustParsePrefix("2002::/16"), 2},
	}
)

// Scope says where the host lies, from its spelling alone: nothing is resolved.
func (h Host) Scope() Scope {
	switch {
	case h.IP.IsValid():
		return ipScope(h.IP)
	case slices.Contains(metadataNames, h.Name):
		return Metadata
	case h.under(internalDomains):
		return Internal
	case h.under(wildcardDomains):
		return spelledScope(h.Name)
	}
	return Public
}

// IsLoopback reports whether the host is spelled as the machine itself.
func (h Host) IsLoopback() bool {
	return h.IP.Unmap().IsLoopback() || h.IP.IsUnspecified() || h.under([]string{"localhost", "localtest.me", "lvh.me", "vcap.me"})
}

func (h Host) under(domains []string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool {
		rest, ok := strings.CutSuffix(h.Name, domain)
		return ok && (rest == "" || strings.HasSuffix(rest, "."))
	})
}

func ipScope(ip netip.Addr) Scope {
	for _, c := range carriers {
		if c.block.Contains(ip) {
			return ipScope(netip.AddrFrom4([4]byte(ip.AsSlice()[c.at:])))
		}
	}
	switch {
	case slices.Contains(metadataIPs, ip.String()):
		return Metadata
	case !ip.IsGlobalUnicast(), ip.IsPrivate(), slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(ip) }):
		return Internal
	}
	return Public
}

// spelledScope is the least public of the addresses that a name spells out.
func spelledScope(name string) Scope {
	scope := Public
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' })
	for i, part := range parts {
		if b, err := hex.DecodeString(part); err == nil && len(b) == 4 {
			scope = max(scope, ipScope(netip.AddrFrom4([4]byte(b))))
		}
		if ip, err := netip.ParseAddr(strings.Join(parts[i:min(i+4, len(parts))], ".")); err == nil {
			scope = max(scope, ipScope(ip))
		}
	}
	for label := range strings.SplitSeq(name, ".") {
		if ip, err := netip.ParseAddr(strings.ReplaceAll(label, "-", ":")); err == nil {
			scope = max(scope, ipScope(ip.Unmap()))
		}
	}
	return scope
}
