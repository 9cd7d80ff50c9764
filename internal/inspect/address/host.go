// Package address reads hosts in every spelling, and says which are internal.
package address

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"stockade.example/stockade/internal/safetext"
)

// maxHostBytes leaves room for a name of 253 characters in any disguise.
const maxHostBytes = 4096

// A Host is a name or an IP address in its one normal form, with a port.
// Whoever connects must use this form, so that what was checked is what is dialled.
type Host struct {
	Name string     // lower-case ASCII, without brackets or a trailing dot
	IP   netip.Addr // valid if Name is an address
	Port uint16     // 0 if none was given
}

// ParseHost reads "host" or "host:port" as a browser or the C library would.
func ParseHost(s string) (Host, error) { return parseHost(s, "") }

// LooksLikeName reports whether s is plainly a DNS name: short labels, of which the last is a word.
func LooksLikeName(s string) bool {
	const longestLabel, longestEnding = 63, 24
	last := ""
	for label := range strings.SplitSeq(strings.TrimSuffix(s, "."), ".") {
		if last = strings.ToLower(label); last == "" || len(last) > longestLabel || strings.Trim(last, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return len(last) > 1 && len(last) <= longestEnding && !strings.ContainsAny(last, "0123456789-_")
}

// ParsePattern is ParseHost for a name that may hold the glob characters * and ?.
func ParsePattern(s string) (Host, error) { return parseHost(s, "*?") }

func parseHost(s, alsoAllowed string) (Host, error) {
	var h Host
	notHost := func() (Host, error) { return Host{}, fmt.Errorf("%q is not a host", safetext.Clip(s, maxHostBytes)) }
	if len(s) > maxHostBytes {
		return notHost()
	}
	name := s
	if n, port, err := net.SplitHostPort(s); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil && port != "" {
			return notHost()
		}
		name, h.Port = n, uint16(number)
	}
	name = strings.Trim(name, "[]")
	if strings.Contains(name, ":") {
		name, _, _ = strings.Cut(name, "%") // the zone
	} else if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		// UTS 46 also maps full-width and circled digits, and other scripts' full stops.
		name, _ = idna.Lookup.ToASCII(name)
	}
	h.Name = strings.ToLower(strings.TrimRight(name, "."))

	if h.IP = parseIP(h.Name); h.IP.IsValid() {
		h.Name = h.IP.String()
		return h, nil
	}
	if h.Name == "" || strings.Trim(h.Name, "abcdefghijklmnopqrstuvwxyz0123456789._-"+alsoAllowed) != "" {
		return notHost()
	}
	return h, nil
}

func parseIP(name string) netip.Addr {
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.Unmap()
	}
	// As in inet_aton: up to four parts in any base, the last filling what is left.
	parts := strings.SplitN(name, ".", 5)
	if len(parts) > 4 {
		return netip.Addr{}
	}
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, ok := parseNumber(part)
		// Some resolvers let a lone number wrap around.
		if !ok || n>>bits != 0 && len(parts) > 1 {
			return netip.Addr{}
		}
		value = value<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)})
}

func parseNumber(s string) (uint64, bool) {
	if s == "" || s[0] < '0' || s[0] > '9' {
		return 0, false
	}
	base := 10
	if digits, ok := strings.CutPrefix(s, "0x"); ok {
		s, base = "0"+digits, 16
	} else if s[0] == '0' && !strings.ContainsAny(s, "89") {
		base = 8
	}
	n, err := strconv.ParseUint(s, base, 64)
	return n, err == nil
}

func (h Host) String() string {
	if h.Port == 0 {
		return h.Name
	}
	return net.JoinHostPort(h.Name, strconv.Itoa(int(h.Port)))
}
