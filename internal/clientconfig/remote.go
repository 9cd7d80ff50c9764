package clientconfig

import (
	"cmp"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
)

// originVariable marks a wrapped entry that was a URL. Its value is the key that held the URL, and then
// any type, as in "url http". So the entry can come back with no backup, and is not taken for one written by hand.
const originVariable = "STOCKADE_WRAPPED"

var (
	urlKeys   = []string{"url", "serverUrl", "httpUrl"}
	httpTypes = []string{"http", "streamable-http", "streamableHttp"}
	// These mean the same to a client whether it starts a server or dials it.
	neutralKeys = []string{"type", "description", "disabled", "enabled", "required", "trust", "alwaysAllow", "autoApprove",
		"tools", "includeTools", "excludeTools", "disabledTools", "enabled_tools", "disabled_tools",
		"timeout", "startup_timeout_sec", "startup_timeout_ms", "tool_timeout_sec"}
)

// remoteObstacle is the Obstacle of an entry with a URL. A file does not say whether a
// server will ask for a login, so only the plainest, on this machine, is taken to have none.
func (s Server) remoteObstacle() string {
	const byHand = "; if it has no login, wrap it by hand with 'stockade mcp --upstream URL'"
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return s.entry.get(key).exists() })
	}
	address, err := url.Parse(s.URL.Text)
	switch transport := s.entry.get("type"); {
	case has("oauth", "auth", "authProviderType", "oauth_resource", "scopes"):
		return "it is remote and has a login, which only its client can do; to guard it, start the client with 'stockade run'"
	case len(s.Headers) > 0 || has("bearer_token_env_var", "env_http_headers", "headersHelper"):
		return "it is remote, and its client fills in its headers" + byHand
	case err == nil && !slices.Contains([]string{"", "http", "https"}, address.Scheme):
		return "its URL is not http or https, which are all that the guard dials; if the server can run as a command, use that"
	case err != nil || address.Scheme != "http" || !isLoopback(address.Hostname()):
		return "it is remote, and may ask its client to log in" + byHand
	case mayHoldKey(address):
		return "its URL may hold a key or a variable, which a command line would show to other users" + byHand
	case transport.exists() && !slices.Contains(httpTypes, transport.text) || path.Base(address.Path) == "sse":
		return "its transport is not Streamable HTTP" + byHand
	case s.oddlySpelled || !s.hasOnlyNeutralKeys():
		return "it has settings beside its URL that a command could not keep" + byHand
	}
	return ""
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// mayHoldKey is false only for a URL whose path is a few short words.
func mayHoldKey(u *url.URL) bool {
	const longestWord = 15
	return u.User != nil || u.RawQuery != "" || u.Fragment != "" || strings.ContainsAny(u.EscapedPath(), "$%") ||
		slices.ContainsFunc(strings.Split(u.Path, "/"), func(word string) bool { return len(word) > longestWord })
}

func (s Server) hasOnlyNeutralKeys() bool {
	others := slices.DeleteFunc(slices.Clone(s.entry.items), func(n node) bool { return slices.Contains(neutralKeys, n.label) })
	return len(others) == 1 // the URL
}

// spellsOddly reports whether the URL's key or the type has escapes or quotes that unwrapping would not give back.
func (d *Document) spellsOddly(s Server) bool {
	transport := s.entry.get("type")
	return !strings.HasPrefix(d.text[s.entry.get(s.URL.Name).name:], d.key(s.URL.Name)) ||
		transport.exists() && d.raw(transport) != quote(transport.text)
}

// origin reads originVariable.
func (s Server) origin() (key, transport string, ok bool) {
	env := s.entry.get("env")
	key, transport, _ = strings.Cut(env.get(originVariable).text, " ")
	return key, transport, slices.Contains(urlKeys, key) && (transport == "" || slices.Contains(httpTypes, transport)) && !env.holdsTable()
}

// wrapRemote turns the URL's member into a command, with the arguments and the mark after it.
func (d *Document) wrapRemote(s Server, w Wrapper) (edits []edit) {
	address, origin := s.entry.get(s.URL.Name), s.URL.Name
	if transport := s.entry.get("type"); transport.exists() {
		edits, origin = append(edits, replace(transport, quote("stdio"))), origin+" "+transport.text
	}
	return append(edits,
		d.rename(address, "command", quote(w.Program)),
		d.addAfter(address, "args", "["+quoteAll(w.Args(s))+", "+d.raw(address)+"]"),
		d.addAfter(address, "env", "{"+d.pair(originVariable, quote(origin))+"}"))
}

// unwrapRemotes undoes wrapRemote. All of env goes, since only the guard read it, and Codex refuses a URL that has one.
func (d *Document) unwrapRemotes() (*Document, error) {
	restored := map[int]bool{}
	d, err := d.editEach(func(i int, s Server) []edit {
		parts, _ := s.wrapping()
		if _, wrapped := s.Wrapper(); !wrapped || parts.command > 0 {
			return nil
		}
		restored[i] = true
		return d.restoreURL(s, parts)
	})
	for _, name := range []string{"env", "args"} {
		if err != nil {
			return nil, err
		}
		d, err = d.editEach(func(i int, s Server) []edit {
			if !restored[i] {
				return nil
			}
			return d.removeWhole(s.entry, s.entry.get(name))
		})
	}
	return d, err
}

func (d *Document) restoreURL(s Server, parts wrapping) []edit {
	key, was, _ := s.origin()
	command, arg := s.entry.get("command"), s.entry.get("args").items[parts.flags[upstreamFlag]]
	address := d.raw(arg)
	if text, joined := strings.CutPrefix(arg.text, upstreamFlag+"="); joined {
		address = quote(text)
	}
	edits := []edit{d.rename(command, key, address)}
	switch transport := s.entry.get("type"); {
	case transport.written(): // a client may have added it
		edits = append(edits, replace(transport, quote(cmp.Or(was, "http"))))
	case was != "":
		edits = append(edits, d.addAfter(command, "type", quote(was)))
	}
	return edits
}
