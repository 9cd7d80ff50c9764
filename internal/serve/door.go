package serve

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const tokenHeader = "X-Stockade-Token"

// Tokens are compared by their digests, which hides their lengths too.
type digest [sha256.Size]byte

func digestOf(token string) digest { return sha256.Sum256([]byte("stockade token\x00" + token)) }

// TokenSession names the session of a token's holder. It is the same on every replica.
func TokenSession(token string) string {
	d := digestOf(token)
	return fmt.Sprintf("token-%x", d[:12])
}

// A door decides who may call a listener.
type door struct {
	tokens     []digest
	session    string
	oneSession bool
}

func newDoor(o Options) door {
	d := door{session: o.Session, oneSession: o.OneSession}
	for _, token := range o.Tokens {
		d.tokens = append(d.tokens, digestOf(token))
	}
	return d
}

// admit takes the caller's token out of the headers, and returns the caller's session.
func (d door) admit(h http.Header, bearer bool) (session string, ok bool) {
	token := cmp.Or(credential(h.Get("Proxy-Authorization")), h.Get(tokenHeader))
	h.Del("Proxy-Authorization")
	h.Del(tokenHeader)
	// Any other value of this header is meant for whoever is behind us.
	if own := credential(h.Get("Authorization")); bearer && d.knows(own) {
		token = cmp.Or(token, own)
		h.Del("Authorization")
	}
	switch {
	case len(d.tokens) > 0 && !d.knows(token):
		return "", false
	case token == "" || d.oneSession:
		return d.session, true
	}
	return TokenSession(token), true
}

func (d door) knows(token string) bool {
	given, found := digestOf(token), 0
	for _, known := range d.tokens {
		found |= subtle.ConstantTimeCompare(given[:], known[:])
	}
	return found == 1 && token != ""
}

// credential returns a bearer token, or a password, or a user name that has none.
func credential(header string) string {
	scheme, value, _ := strings.Cut(header, " ")
	value = strings.TrimSpace(value)
	switch strings.ToLower(scheme) {
	case "bearer":
		return value
	case "basic":
		if pair, err := base64.StdEncoding.DecodeString(value); err == nil {
			user, password, _ := strings.Cut(string(pair), ":")
			return cmp.Or(password, user)
		}
	}
	return ""
}

// foreign says why a request to the listener itself may come from some web page, or returns "".
func (d door) foreign(r *http.Request) string {
	// A page can point its own name at loopback, but cannot know a token.
	if len(d.tokens) == 0 && !isLoopback(r.Host) {
		return "the Host header must name loopback, since this listener has no token"
	}
	for _, origin := range r.Header.Values("Origin") {
		if u, err := url.Parse(origin); err != nil || u.Host == "" || !strings.EqualFold(u.Host, r.Host) {
			return "requests from another Origin are refused"
		}
	}
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "none" && site != "same-origin" {
		return "requests from another site's page are refused"
	}
	return ""
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
