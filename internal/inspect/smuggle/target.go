package smuggle

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// pathEvidence is the bits of evidence that make part of a URL text. It is more
// than a host needs, since a URL has many more places to try.
const pathEvidence = 34

// judgeTarget examines a path and query. A fragment is never sent.
func judgeTarget(target string) level {
	target, _, _ = strings.Cut(target, "#")
	path, query, _ := strings.Cut(target, "?")
	result := judgePath(unescape(path))
	for parameter := range strings.SplitSeq(query, "&") {
		if result == evident {
			break
		}
		name, value, _ := strings.Cut(parameter, "=")
		result = max(result, judgeParameter("", unescape(name)), judgeParameter(name, unescape(value)))
	}
	return result
}

func judgePath(path string) level {
	result := judgeText(path)
	if result != ordinary {
		return result
	}
	previous := ""
	for segment := range strings.SplitSeq(path, "/") {
		const maxID = 128
		if len(segment) >= 24 && (len(segment) > maxID || !namesCollection(previous)) && isLoneBlob(segment) {
			return suspect
		}
		previous = segment
	}
	return ordinary
}

// namesCollection reports whether an id is to be expected after a path segment,
// as in /files/ID, /d/ID and /playlist/ID.
func namesCollection(segment string) bool {
	switch segment {
	case "file", "folder", "document", "doc", "drive", "board", "design", "channel", "playlist", "track", "album",
		"user", "item", "image", "photo", "video", "share", "invite", "commit", "blob", "address", "tx", "static":
		return true
	}
	return len(segment) == 1 || strings.HasSuffix(segment, "s") || namesHandle(segment)
}

func judgeParameter(name, value string) level {
	if len(value) < 2*minPiece {
		return ordinary
	}
	// DNS over HTTPS hands a name to a resolver, in binary (RFC 8484) or as it is.
	if name == "dns" {
		if host, ok := queriedName(value); ok {
			return judgeHost(host)
		}
	}
	if name == "name" && !strings.ContainsAny(value, " /:") && judgeHost(value) == evident {
		return evident
	}
	if strings.HasPrefix(value, "data:image/") || isMedia(value) {
		return ordinary
	}
	result := judgeText(value)
	if result == ordinary && isLoneBlob(value) {
		result = suspect
	}
	if result != ordinary && len(value) < maxHandle && namesHandle(name) {
		// A cursor may quote the title that it stopped at, so this is never sure.
		result--
	}
	return result
}

// judgeText looks for encoded text. Sites put base64 of ids, links and JSON in
// their own URLs, but not of messages, and seldom use hex or base32 for text.
func judgeText(s string) level {
	result := ordinary
	for p := range passages(s) {
		switch {
		case p.evidence() < pathEvidence, isLink(p.text), isIdentifier(p.text):
		case isJSON(p.text):
			result = suspect
		case isMessage(p.text), p.encoding != base64Std && p.encoding != base64URL:
			return evident
		default:
			result = suspect
		}
	}
	return result
}

// isLoneBlob reports whether s is a blob, rather than a file name, a link or an
// encoded id or link.
func isLoneBlob(s string) bool {
	if strings.ContainsAny(s, ".: ") || !isBlob(s) {
		return false
	}
	for p := range passages(s) {
		if 2*len(p.source) > len(s) && (isLink(p.text) || isIdentifier(p.text)) {
			return false
		}
	}
	return true
}

// queriedName returns the name that a base64 DNS message asks about.
func queriedName(value string) (string, bool) {
	message, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(value, "="))
	if err != nil {
		return "", false
	}
	var parser dnsmessage.Parser
	if _, err := parser.Start(message); err != nil {
		return "", false
	}
	question, err := parser.Question()
	return question.Name.String(), err == nil
}

// unescape undoes percent-encoding. Unlike net/url it reads on past a bad
// escape, which would otherwise hide the rest.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) {
			if longer, err := hex.AppendDecode(out, []byte(s[i+1:i+3])); err == nil {
				out = longer
				i += 2
				continue
			}
		}
		out = append(out, s[i])
	}
	return string(out)
}
