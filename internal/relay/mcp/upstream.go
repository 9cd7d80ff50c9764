package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	maxRedirects = 5
	// tellTime bounds a request that needs no answer.
	tellTime = 30 * time.Second
)

// What crosses between a client and a server that the client does not know it is calling, beside the protocol's own headers.
var (
	sharedRequest = []string{"Accept", "Accept-Encoding", "Content-Type", headerLastEvent, "User-Agent", "Traceparent"}
	sharedReply   = []string{"Allow", "Cache-Control", "Content-Encoding", "Content-Type", "Retry-After", "Www-Authenticate", headerSession, headerRevision}
)

// An upstream carries requests to one configured server, with our credentials and none of the client's.
type upstream struct {
	base        http.RoundTripper
	credentials http.Header
}

// Upstream returns the transport for a server that the user named. It adds the credentials,
// follows redirects within their origin, and falls back to the old SSE transport.
func Upstream(base http.RoundTripper, credentials http.Header, messageBytes func() int) http.RoundTripper {
	return &fallback{next: upstream{base, credentials}, limit: messageBytes}
}

func (u upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	maps.DeleteFunc(r.Header, func(name string, _ []string) bool {
		return !slices.Contains(sharedRequest, name) && !isMirror(name) && name != headerSession && name != headerRevision
	})
	maps.Copy(r.Header, u.credentials)
	for range maxRedirects + 1 {
		res, err := u.base.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		if res.StatusCode < http.StatusOK {
			_ = res.Body.Close() // after a switch of protocols, nothing else would end a read
			return nil, errors.New("it answered " + statusText(res.StatusCode))
		}
		if res.StatusCode/100 != 3 {
			maps.DeleteFunc(res.Header, func(name string, _ []string) bool { return !slices.Contains(sharedReply, name) })
			res.Request = r
			return res, nil
		}
		_ = res.Body.Close() // read only
		next, err := r.URL.Parse(res.Header.Get("Location"))
		switch {
		case err != nil || !sameOrigin(r.URL, next):
			return nil, errors.New("it redirects to another origin, which is not followed; if you trust that one, give it as --upstream")
		case r.Method != http.MethodGet && res.StatusCode != http.StatusTemporaryRedirect && res.StatusCode != http.StatusPermanentRedirect:
			return nil, fmt.Errorf("it redirects with %s, which would lose the message; correct --upstream", statusText(res.StatusCode))
		}
		r = r.Clone(r.Context())
		if r.URL = next; r.GetBody != nil {
			r.Body, _ = r.GetBody() // it is in memory
		}
	}
	return nil, fmt.Errorf("it redirects more than %d times", maxRedirects)
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b) && b.User == nil
}

func portOf(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}

func setPostHeaders(h http.Header) http.Header {
	h.Set("Content-Type", "application/json")
	h.Set("Accept", "application/json, "+eventStream)
	return h
}

// tell posts a notification or a response.
func tell(ctx context.Context, to Target, h http.Header, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, tellTime)
	defer cancel()
	res, err := to.Transport.RoundTrip(newRequest(ctx, http.MethodPost, to, setPostHeaders(h), message))
	if err != nil {
		return err
	}
	if discard(res); !succeeded(res) {
		return errors.New("it answered " + statusText(res.StatusCode))
	}
	return nil
}

// discard reads a short body, so that its connection can be used again.
func discard(res *http.Response) {
	if res.ContentLength > 0 {
		_, _ = io.CopyN(io.Discard, res.Body, 4<<10)
	}
	_ = res.Body.Close() // read only
}
