package serve

import (
	"fmt"
	"net/http"
)

// front answers what is the listener's own business, and hands the rest on with its session.
func (s *Server) front(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The server looks at the body that it made, so ours goes on a copy.
		r = r.WithContext(r.Context())
		defer pace(w, r, s.options.StallTime)()

		proxied := s.options.Proxy && (r.Method == http.MethodConnect || r.URL.IsAbs())
		path := ""
		if !proxied {
			path = r.URL.Path
			if why := s.door.foreign(r); why != "" {
				s.refuse(w, refusedOrigin, http.StatusForbidden, why)
				return
			}
		}
		if path == "/healthz" || path == "/health" {
			s.health(w)
			return
		}
		session, ok := s.door.admit(r.Header, !s.options.Proxy || path == "/metrics")
		switch {
		case !ok && proxied:
			w.Header().Set("Proxy-Authenticate", `Basic realm="stockade"`)
			s.refuse(w, refusedToken, http.StatusProxyAuthRequired, "this proxy needs a valid token, as the password in its URL")
		case !ok:
			w.Header().Set("WWW-Authenticate", `Bearer realm="stockade"`)
			s.refuse(w, refusedToken, http.StatusUnauthorized, "this listener needs a valid token, in the header "+tokenHeader)
		case path == "/metrics":
			w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
			s.options.Metrics.write(w)
		case s.draining.Load():
			w.Header().Set("Retry-After", "1")
			s.refuse(w, refusedDraining, http.StatusServiceUnavailable, "shutting down, and taking no new work")
		default:
			next.ServeHTTP(w, r.WithContext(WithSession(r.Context(), session)))
		}
	})
}

func (s *Server) health(w http.ResponseWriter) {
	if s.draining.Load() {
		http.Error(w, "draining", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *Server) refuse(w http.ResponseWriter, kind refusal, status int, why string) {
	s.options.Metrics.refused[kind].Add(1)
	http.Error(w, "stockade: "+why, status)
}
