package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

const maxRedirects = 10

// fetch serves /fetch?url= and /ws?url=, for a client that cannot be told of a proxy.
func (p *Proxy) fetch(w http.ResponseWriter, r *http.Request) {
	target := r.URL.Query().Get("url")
	switch isUpgrade := strings.EqualFold(r.Header.Get("Upgrade"), "websocket"); {
	case target == "":
		p.fail(w, failure{http.StatusBadRequest, fmt.Errorf("%s needs ?url= and a percent-encoded URL", r.URL.Path)})
	case r.URL.Path == "/ws" && !isUpgrade:
		p.fail(w, failure{http.StatusUpgradeRequired, errors.New("/ws needs a WebSocket handshake")})
	default:
		// Any site's page comes back from our address, and must get no rights there.
		w.Header().Set("Content-Security-Policy", "sandbox")
		// A client that followed a redirect itself would go round us.
		p.exchange(w, r, target, maxRedirects+1)
	}
}

func isRedirect(r *http.Response) bool {
	return slices.Contains([]int{301, 302, 303, 307, 308}, r.StatusCode) && r.Header.Get("Location") != ""
}

// follow makes the next request of a chain, which is judged as the first was.
func (x *exchange) follow(response *http.Response, upload *body) error {
	next, err := x.target.Parse(response.Header.Get("Location"))
	resends := response.StatusCode >= http.StatusTemporaryRedirect
	switch {
	case err != nil:
		return fmt.Errorf("%s redirected to a URL that cannot be read", x.host)
	case x.redirects == 1:
		return failure{http.StatusLoopDetected, fmt.Errorf("%s is past the limit of %d redirects", x.host, maxRedirects)}
	case resends && !upload.whole:
		return fmt.Errorf("%s redirected an upload that is too large to send again", x.host)
	}
	x.r = x.r.Clone(x.r.Context())
	if resends {
		x.r.Body = io.NopCloser(bytes.NewReader(upload.raw()))
	} else { // the transport may still be reading the upload
		x.r.Body, x.r.ContentLength = http.NoBody, 0
		if x.r.Method != http.MethodHead {
			x.r.Method = http.MethodGet
		}
	}
	if next.Scheme != x.target.Scheme || !strings.EqualFold(next.Host, x.target.Host) {
		// Any other header may be a credential for the first host.
		for name := range x.r.Header {
			if !strings.HasPrefix(name, "Accept") && !strings.HasPrefix(name, "Content-") && name != "User-Agent" && name != "Range" {
				delete(x.r.Header, name)
			}
		}
	}
	if x.r.ContentLength == 0 {
		x.r.Header.Del("Content-Type")
		x.r.Header.Del("Content-Encoding")
	}
	upload.release()
	_ = response.Body.Close()
	x.redirects--
	if err := x.aim(next.String()); err != nil {
		return err
	}
	return x.run()
}
