// Package address reads hosts in every spelling, and says which are internal.
package address

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// A Host is a name or an IP address in its one normal form, with a port.
// Whoever connects must use this form, so that what was checked is what is dialled.
type Host struct {
	Name string     // lower case, without brackets or a trailing dot
	IP   netip.Addr // valid if Name is an address
	Port uint16     // 0 if none was given
}

// ParseHost reads "host" or "host:port".
func ParseHost(s string) (Host, error) {
	var h Host
	name := s
	if n, port, err := net.SplitHostPort(s); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil && port != "" {
			return h, fmt.Errorf("%q is not a port", port)
		}
		name, h.Port = n, uint16(number)
	}
	h.Name = strings.ToLower(strings.TrimRight(strings.Trim(name, "[]"), "."))
	if ip, err := netip.ParseAddr(h.Name); err == nil {
		h.IP = ip.Unmap().WithZone("")
		h.Name = h.IP.String()
	} else if h.Name == "" || strings.ContainsAny(h.Name, "/:@ ") {
		return h, fmt.Errorf("%q is not a host", s)
	}
	return h, nil
}

// ParseURL returns the host of a URL, with the scheme's port if it has none.
func ParseURL(s string) (Host, error) {
	u, err := url.Parse(s)
	if err != nil {
		return Host{}, fmt.Errorf("%q is not a URL", s)
	}
	h, err := ParseHost(u.Host)
	if h.Port == 0 {
		h.Port = map[string]uint16{"http": 80, "ws": 80, "https": 443, "wss": 443}[u.Scheme]
	}
	return h, err
}

func (h Host) String() string {
	if h.Port == 0 {
		return h.Name
	}
	return net.JoinHostPort(h.Name, strconv.Itoa(int(h.Port)))
}

// Internal reports whether the host is this machine or on a private network.
func (h Host) Internal() bool {
	if h.IP.IsValid() {
		return !h.IP.IsGlobalUnicast() || h.IP.IsPrivate()
	}
	return h.Name == "localhost" || strings.HasSuffix(h.Name, ".localhost")
}
