package console

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"

	"stockade.example/stockade/internal/guard"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// A door decides who may use the console.
type door struct {
	// code is in the link. It stays in a terminal and in a browser's history, where an agent could read it, so it works once.
	code  string
	spent atomic.Bool
	token string
}

// screen refuses what did not come from the console's own page or from the address bar.
func screen(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		switch why := foreign(r); {
		case why != "":
			http.Error(w, why, http.StatusForbidden)
		// A guard knows the console by its path, so no other spelling may work, and nothing redirects to it.
		case !strings.HasPrefix(r.RequestURI, guard.ConsolePath):
			http.Error(w, "open the link that 'stockade console' printed", http.StatusNotFound)
		case r.ContentLength != 0:
			h.Set("Connection", "close")
			http.Error(w, "the console takes no request body", http.StatusRequestEntityTooLarge)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func foreign(r *http.Request) string {
	// The port may be another, at the near end of a forwarded one.
	if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return "the Host header must name loopback; open the link that 'stockade console' printed"
	}
	if origin := r.Header.Get("Origin"); origin != "http://"+r.Host && (origin != "" || r.Method != http.MethodGet) {
		return "requests from another Origin are refused"
	}
	// Another port on loopback is the same site, but not the same origin.
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "none" && site != "same-origin" {
		// In the tab that was refused, the link would only move to its fragment.
		return "requests from another page are refused; paste the console's link into the address bar of a new tab"
	}
	return ""
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func bears(r *http.Request, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+secret)) == 1
}

// enter gives the token for the link's code.
func (d *door) enter(w http.ResponseWriter, r *http.Request) {
	switch {
	case !bears(r, d.code):
		http.Error(w, "This link is not from the console that is running now.", http.StatusUnauthorized)
	case d.spent.Swap(true):
		http.Error(w, "This link has been used, and works only once. If that was not you, stop the console now.", http.StatusUnauthorized)
	default:
		reply(w, d.token)
	}
}

func (d *door) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !bears(r, d.token) {
			http.Error(w, "This browser has not been let in to the console that is running now.", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
