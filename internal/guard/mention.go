package guard

import (
	"bytes"
	"cmp"
	"strings"

	"stockade.example/stockade/internal/inspect/address"
)

// maxMentions bounds the places that are taken from one message.
const maxMentions = 500

// mentions gathers the places that texts name.
type mentions struct {
	subjects []string
	seen     map[string]bool
	looks    int
}

func (m *mentions) add(prefix string, written []byte) {
	written = bytes.TrimRight(written, ".:-")
	if m.looks++; m.seen[string(written)] || len(m.subjects) >= maxMentions || len(written) == 0 {
		return
	}
	if m.seen == nil {
		m.seen = map[string]bool{}
	}
	m.seen[string(written)] = true
	if prefix == recipientPrefix {
		m.subjects = append(m.subjects, recipientSubject(string(written)))
		return
	}
	for _, h := range address.ParseTarget(string(written)).Hosts {
		m.subjects = append(m.subjects, prefix+h.Name)
		if domain, ok := strings.CutPrefix(h.Name, "www."); ok {
			m.subjects = append(m.subjects, prefix+domain)
		}
	}
}

// read takes the hosts of URLs, and mail addresses.
func (m *mentions) read(text []byte) {
	const longest, maxLooks = 300, 10 * maxMentions
	for rest := text; m.looks < maxLooks; {
		var found bool
		if _, rest, found = bytes.Cut(rest, []byte("://")); !found {
			break
		}
		authority := rest[:min(len(rest), longest)]
		m.add(hostPrefix, authority[:cmp.Or(bytes.IndexAny(authority, "/?#\\ \t\r\n\"'`<>(),;")+1, len(authority)+1)-1])
	}
	for at := 0; m.looks < maxLooks; at++ {
		n := bytes.IndexByte(text[at:], '@')
		if n < 0 {
			break
		}
		at += n
		start, end := at, at+1
		for start > max(at-64, 0) && inMailAddress(text[start-1]) {
			start--
		}
		for end < min(at+longest, len(text)) && inMailAddress(text[end]) {
			end++
		}
		if start < at && bytes.IndexByte(text[at:end], '.') > 0 {
			m.add(recipientPrefix, text[start:end])
		}
	}
}

func inMailAddress(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("._+-", c) >= 0 }

var (
	bareHost = lazyPattern(`(?:^|[^\w@.-])((?:[\w-]+\.)+[A-Za-z]{2,24}|\d+\.\d+\.\d+\.\d+)\b`)
	sshHost  = lazyPattern(`\w@([\w.-]+):[\w~/]`)
	handle   = lazyPattern(`(?:^|\s)([#@][\w.-]{2,64}|\+\d{7,15})`)
)

// readClosely also takes what has no scheme, which is too loose for all text and right for an attacker's.
func (m *mentions) readClosely(text []byte) {
	m.read(text)
	for _, match := range append(bareHost().FindAllSubmatch(text, maxMentions), sshHost().FindAllSubmatch(text, maxMentions)...) {
		m.add(hostPrefix, match[1])
	}
	for _, match := range handle().FindAllSubmatch(text, maxMentions) {
		m.add(recipientPrefix, match[1])
	}
}
