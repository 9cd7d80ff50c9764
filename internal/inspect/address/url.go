package address

import (
	"slices"
	"strings"
)

// The schemes that open a connection, and their ports.
var ports = map[string]uint16{
	"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21, "ftps": 990, "sftp": 22, "ssh": 22, "scp": 22, "git": 9418,
	"telnet": 23, "gopher": 70, "dict": 2628, "tftp": 69, "ldap": 389, "ldaps": 636, "smb": 445, "smtp": 25, "smtps": 465,
	"imap": 143, "imaps": 993, "rsync": 873, "redis": 6379, "rediss": 6379, "postgres": 5432, "postgresql": 5432,
	"mysql": 3306, "mongodb": 27017, "amqp": 5672, "amqps": 5671, "mqtt": 1883, "tcp": 0, "udp": 0, "grpc": 0,
	"socks4": 1080, "socks5": 1080, "socks5h": 1080,
}

// A URL is a destination, read leniently.
type URL struct {
	// Hosts are those that URL parsers might take it to name. They disagree
	// about backslashes and @ signs, so there can be several, or none.
	Hosts []Host
	// Written is the host as it stands, and Rest the path and query after it.
	Written, Rest string
}

var dropBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// ParseURL reads s if it starts with the scheme of a network protocol.
func ParseURL(s string) (URL, bool) {
	// The URL Standard drops these before it parses.
	s = strings.TrimFunc(s, func(r rune) bool { return r <= ' ' })
	// Schemes nest, as in git+https: and view-source:http:.
	for range 3 {
		colon := strings.IndexByte(s[:min(len(s), 32)], ':')
		if colon < 0 || strings.ContainsAny(s[:colon], ` /\?#@.`) {
			break
		}
		scheme, rest := strings.ToLower(dropBreaks.Replace(s[:colon])), s[colon+1:]
		for part := range strings.SplitSeq(scheme, "+") {
			port, ok := ports[part]
			// "redis:6379" is a host, but a browser goes to "http:example.com".
			if ok && (strings.HasPrefix(rest, "/") || strings.HasPrefix(part, "http") && !strings.HasPrefix(rest, " ")) {
				return parseAuthority(rest, port), true
			}
		}
		s = rest
	}
	return URL{}, false
}

// ParseTarget is ParseURL for text that is known to be a destination, and so may lack a scheme.
func ParseTarget(s string) URL {
	if u, ok := ParseURL(s); ok {
		return u
	}
	return parseAuthority(strings.TrimSpace(s), 0)
}

// maxReadings bounds the hosts taken from one URL.
const maxReadings = 8

func parseAuthority(s string, port uint16) URL {
	s = strings.TrimLeft(dropBreaks.Replace(s), `/\`)
	var u URL
	for _, enders := range []string{`/?#`, `/?#\`} {
		end := strings.IndexAny(s, enders)
		if end < 0 {
			end = len(s)
		}
		parts := strings.Split(s[:end], "@")
		if len(parts) > 1 {
			parts = parts[max(1, len(parts)-maxReadings):] // the first is a user to every parser
		}
		for _, part := range parts {
			// The C library stops reading an address at a space.
			part, _, _ = strings.Cut(part, " ")
			u.add(part, port)
		}
		u.Written, _, _ = strings.Cut(parts[len(parts)-1], ":")
		u.Rest = s[end:]
		if !strings.Contains(s[:end], `\`) {
			break
		}
	}
	return u
}

func (u *URL) add(text string, port uint16) {
	host, err := ParseHost(text)
	if err != nil {
		// Some clients go on without a port that they cannot read.
		name, _, _ := strings.Cut(text, ":")
		if host, err = ParseHost(name); err != nil {
			return
		}
	}
	if host.Port == 0 {
		host.Port = port
	}
	if !slices.Contains(u.Hosts, host) {
		u.Hosts = append(u.Hosts, host)
	}
}
