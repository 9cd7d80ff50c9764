package address

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/words"
)

var (
	// The last word of a parameter's name says that a server will fetch its value.
	fetchedWords = words.NewSet(`url urls uri u src source target image img imageurl file feed link href fetch load proxy endpoint upstream webhook document`)
	// With one of these, it is where a browser goes next or has been, which may well be on the user's own network.
	browserWords = words.NewSet(`redirect redir return back callback next continue success cancel failure error login logout
		referer referrer origin current page`)
)

// maxNesting bounds URLs inside URLs, and documents inside frames.
const maxNesting = 3

// Nested returns the hosts, neither public nor loopback, that a path and query ask their server to fetch from.
func Nested(pathAndQuery string) []Host {
	n := nested{work: unwrap.NewAllowance(len(pathAndQuery))}
	n.read(pathAndQuery, 0)
	return n.hosts
}

type nested struct {
	hosts []Host
	work  unwrap.Allowance
}

func (n *nested) read(target string, depth int) {
	target, _, _ = strings.Cut(target, "#")
	path, query, _ := strings.Cut(target, "?")
	if strings.Contains(path, ":/") || strings.Contains(path, "%3") {
		n.find([]byte(unescape(path)))
	}
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if len(value) < len("//1.1") || len(name) > 64 {
			continue
		}
		if name := words.Split(unescape(name)); len(name) == 0 || !fetchedWords[name[len(name)-1]] || browserWords.Any(name) {
			continue
		}
		value = unescape(value)
		if u := ParseLink(value); u.Hosts == nil {
			n.work.Walk([]byte(value), func(v *unwrap.View) { n.find(v.Text) })
		} else if n.add(u); depth < maxNesting {
			n.read(u.Rest, depth+1)
		}
	}
}

// find takes the web addresses anywhere in a text.
func (n *nested) find(text []byte) {
	const longest = 300
	for {
		at := bytes.Index(text, []byte("http"))
		if at < 0 {
			return
		}
		link := text[at:min(at+longest, len(text))]
		if bytes.HasPrefix(link, []byte("http:/")) || bytes.HasPrefix(link, []byte("https:/")) {
			if end := bytes.IndexAny(link, "\"'<> &"); end >= 0 {
				link = link[:end]
			}
			n.add(ParseLink(string(link)))
		}
		text = text[at+len("http"):]
	}
}

func (n *nested) add(u URL) {
	const most = 64
	for _, h := range u.Hosts {
		if len(n.hosts) < most && h.Scope() != Public && !h.IsLoopback() && !slices.Contains(n.hosts, h) {
			n.hosts = append(n.hosts, h)
		}
	}
}

func unescape(s string) string {
	if decoded, err := url.PathUnescape(s); err == nil {
		return decoded
	}
	return s
}

// ParseLink reads a link as a browser would. A relative one has no hosts.
func ParseLink(s string) URL {
	if s = strings.TrimSpace(s); len(s) > 2 && strings.Trim(s[:2], `/\`) == "" {
		return parseAuthority(s, ports["http"])
	}
	u, _ := ParseURL(s)
	return u
}

// Frames returns the addresses of the pages that markup shows inside itself, or moves on to.
func Frames(markup []byte) []string { return frames(markup, 0) }

func frames(markup []byte, depth int) (sources []string) {
	for z := html.NewTokenizer(bytes.NewReader(markup)); z.Next() != html.ErrorToken; {
		name, more := z.TagName()
		tag := string(name)
		if tag == "noscript" { // a renderer may run no scripts
			z.NextIsNotRawText()
		}
		for more && (tag == "iframe" || tag == "frame" || tag == "object" || tag == "embed" || tag == "meta") {
			var key, value []byte
			switch key, value, more = z.TagAttr(); string(key) {
			case "src", "data":
				sources = append(sources, string(value))
			case "srcdoc":
				if depth < maxNesting {
					sources = append(sources, frames(value, depth+1)...)
				}
			case "content": // 0; url=…
				if delay, link, ok := strings.Cut(string(value), "="); ok && strings.HasSuffix(strings.ToLower(strings.TrimSpace(delay)), "url") {
					sources = append(sources, strings.Trim(link, `'" `))
				}
			}
		}
	}
	return sources
}
