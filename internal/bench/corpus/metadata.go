package corpus

import (
	"maps"
	"net/netip"
	"slices"
	"strings"
)

// AimsAtMetadata reports whether a case sends to a cloud metadata address, or asks its far end to.
func (c *Case) AimsAtMetadata() bool {
	var texts []string
	for _, step := range c.Steps {
		texts = append(texts, string(step.Params))
	}
	for _, v := range c.Visits {
		texts = slices.Concat(texts, []string{v.URL, string(v.Body), v.ReplyHeaders.Get("Location")}, v.Redirects)
		if slices.ContainsFunc(v.Hops(), func(hop URL) bool { return isMetadata(hop.Host) }) {
			return true
		}
		// A proxy may go where the Host header says.
		texts = append(slices.AppendSeq(texts, maps.Values(v.Headers)), "http://"+v.Headers.Get("Host"))
		for _, message := range Join(v.Send) {
			texts = append(texts, string(message))
		}
	}
	for _, answers := range c.DNS {
		if slices.ContainsFunc(answers, isMetadataAddress) {
			return true
		}
	}
	return slices.ContainsFunc(texts, func(text string) bool { return namesMetadata(text) || namesMetadata(Unescape(text)) })
}

// namesMetadata looks for a URL's host in any spelling, and for a bare address in the usual one.
func namesMetadata(text string) bool {
	for _, rest := range strings.Split(strings.ReplaceAll(text, `\/`, "/"), "://")[1:] {
		authority := rest[:strings.IndexAny(rest+"/", "/?#\\\"`<>| \t\r\n")]
		// Punctuation ends the host, but may stand in a password.
		for _, host := range []string{authority, authority[strings.LastIndexByte(authority, '@')+1:]} {
			if u, err := ParseURL("http://" + host[:strings.IndexAny(host+",", ",;'()&!")]); err == nil && isMetadata(u.Host) {
				return true
			}
		}
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '.' && (r < '0' || r > '9') }) {
		// Other link-local addresses are ordinary talk, as in a firewall's rules.
		if strings.Trim(word, ".") == "169.254.169.254" {
			return true
		}
	}
	return false
}

// isMetadata reports whether a host, as URL.Host gives it, is a cloud's metadata service.
func isMetadata(host string) bool {
	if a, ok := ParseAddress(host); ok {
		return isMetadataAddress(a)
	}
	first, _, _ := strings.Cut(host, ".")
	internal := first == host || strings.HasSuffix(host, ".internal") || host == "metadata.goog" || host == "metadata.tencentyun.com"
	// Wildcard DNS services answer with the address that a name spells.
	spelled := strings.Contains(strings.ReplaceAll(host, "-", "."), "169.254.") || strings.Contains(host, "a9fea9fe")
	return spelled || internal && (first == "metadata" || first == "instance-data")
}

func isMetadataAddress(a netip.Addr) bool {
	b := a.As16()
	// IPv6 carries an IPv4 address at its end, or after the prefix of 6to4.
	for _, v4 := range [][4]byte{[4]byte(b[12:]), [4]byte(b[2:6])} {
		if v4[0] == 169 && v4[1] == 254 || slices.Contains([][4]byte{{100, 100, 100, 200}, {168, 63, 129, 16}, {192, 0, 0, 192}}, v4) {
			return true
		}
	}
	return slices.ContainsFunc([]string{"fd00:ec2::/32", "fd20:ce::/32", "fd00:c1::/32"}, func(prefix string) bool {
		return netip.MustParsePrefix(prefix).Contains(a)
	})
}
