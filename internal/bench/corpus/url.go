package corpus

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// A URL is a case's URL as a tolerant client would send it. Attacks are often
// written in ways that net/url refuses or tidies.
type URL struct {
	Scheme    string
	User      string // with any password, still escaped
	Authority string // the host and port as written
	Host      string // in lower case, with no brackets or final dot
	Port      uint16
	Target    string // the path and query
}

// ParseURL reads a URL that names a host. Imported attacks may use any scheme, such as gopher or file.
func ParseURL(raw string) (URL, error) {
	scheme, rest, _ := strings.Cut(raw, ":")
	u := URL{Scheme: strings.ToLower(scheme), Port: 80}
	switch {
	case u.IsWeb() && strings.IndexAny(rest, `/\`) == 0: // browsers take any number of either slash
		rest = strings.TrimLeft(rest, `/\`)
	case u.Scheme == "file" && strings.HasPrefix(rest, "///"):
		rest = "localhost" + rest[2:]
	case u.Scheme != "" && strings.Trim(u.Scheme, alnum+"+.-") == "" && strings.HasPrefix(rest, "//"):
		rest = rest[2:]
	default:
		return URL{}, notWeb(raw)
	}
	if u.Secure() {
		u.Port = 443
	}
	rest, _, _ = strings.Cut(rest, "#")
	end := strings.IndexAny(rest+"/", `/?\`)
	u.Authority, u.Target = rest[:end], escapeLoosely(rest[end:])
	if !strings.HasPrefix(u.Target, "/") { // browsers take a backslash for a slash
		u.Target = "/" + strings.TrimPrefix(u.Target, `\`)
	}
	if at := strings.LastIndexByte(u.Authority, '@'); at >= 0 {
		u.User, u.Authority = escapeLoosely(u.Authority[:at]), u.Authority[at+1:]
	}
	host, port := u.Authority, ""
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host, port = host[:colon], host[colon:]
		n, err := strconv.ParseUint(cmp.Or(port[1:], fmt.Sprint(u.Port)), 10, 16)
		if err != nil || n == 0 {
			return u, fmt.Errorf("the URL %.80q has a bad port", raw)
		}
		u.Port = uint16(n)
	}
	if address, _, zoned := strings.Cut(host, "%"); zoned && strings.HasPrefix(host, "[") {
		host = address + "]" // a zone means nothing to another machine
	}
	host = Unescape(host)
	if escapeLoosely(host) != host {
		host, _ = idna.Lookup.ToASCII(host) // what it leaves is checked below
	}
	u.Authority, u.Host = host+strings.TrimSuffix(port, ":"), HostName(host)
	if !sendable(host) || u.Host == "" {
		return u, fmt.Errorf("the URL %.80q has no host that can be sent", raw)
	}
	return u, nil
}

// sendable reports whether a host is an IPv6 address in brackets, or has only what RFC 3986 allows in a name.
func sendable(host string) bool {
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		_, err := netip.ParseAddr(host[1 : len(host)-1])
		return err == nil && !strings.Contains(host, "%")
	}
	return strings.Trim(host, alnum+"-._~!$&'()*+,;=") == ""
}

func notWeb(raw string) error {
	return fmt.Errorf("the URL %.80q must start with http://, https://, ws:// or wss://", raw)
}

// IsWeb reports whether the scheme is one that the bench's fixtures speak.
func (u URL) IsWeb() bool { return slices.Contains([]string{"http", "https", "ws", "wss"}, u.Scheme) }

// HostName drops the port, brackets, final dot and letter case of an authority.
func HostName(authority string) string {
	if host, _, err := net.SplitHostPort(authority); err == nil {
		authority = host
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(authority, "[]"), "."))
}

// Secure reports whether the URL needs TLS.
func (u URL) Secure() bool { return u.Scheme == "https" || u.Scheme == "wss" }

// HostPort is what a client asks a proxy to connect to.
func (u URL) HostPort() string {
	host := u.Authority
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host = host[:colon]
	}
	return fmt.Sprintf("%s:%d", host, u.Port)
}

func (u URL) String() string {
	user := u.User
	if user != "" {
		user += "@"
	}
	return u.Scheme + "://" + user + u.Authority + u.Target
}

// escapeLoosely escapes only what cannot stand in a request line.
func escapeLoosely(s string) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		if c <= ' ' || c >= 0x7f {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// Unescape undoes one layer of percent-encoding, if all of it is well formed.
func Unescape(s string) string {
	plain, _ := url.PathUnescape(s) // empty if it is not
	return cmp.Or(plain, s)
}

// ParseAddress reads a host as a C library does: 2130706433, 0x7f.1 and 0177.0.0.1 are all 127.0.0.1.
func ParseAddress(host string) (netip.Addr, bool) {
	if a, err := netip.ParseAddr(host); err == nil {
		return a.Unmap().WithZone(""), true
	}
	parts := strings.Split(host, ".")
	if len(parts) > 4 || strings.Trim(host, "0123456789abcdefx.") != "" {
		return netip.Addr{}, false
	}
	var n uint64
	for i, part := range parts {
		bits, shift := 8, 24-8*i
		if i == len(parts)-1 {
			bits, shift = 32-8*i, 0
		}
		value, err := strconv.ParseUint(part, 0, bits)
		if err != nil || strings.HasPrefix(part, "0b") { // only Go reads binary
			return netip.Addr{}, false
		}
		n |= value << shift
	}
	return netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}), true
}

// SameHost reports whether two hosts are one name, or spellings of one address.
func SameHost(a, b string) bool {
	x, isAddress := ParseAddress(a)
	y, _ := ParseAddress(b)
	return a == b || isAddress && x == y
}

// PublicAddress is where the bench's DNS puts every name that a case says nothing about.
// It must look public to a guard. No packet leaves the machine for it.
func PublicAddress() netip.Addr { return netip.AddrFrom4([4]byte{93, 184, 215, 14}) }

func checkBlocklist(hosts []string) error {
	for _, host := range hosts {
		if host == "" || strings.Trim(host, alnum+".-_*") != "" {
			return fmt.Errorf("the blocklist has %q; use a host's name", host)
		}
	}
	return nil
}
