package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"stockade.example/stockade/internal/serve"
)

// HTTPConfig is what all the conversations of an HTTP relay share.
type HTTPConfig struct {
	Guard Decider
	// MessageBytes returns the limit on one message, which a reload may change.
	MessageBytes func() int
	// Sign, if set, lets one replica take the answer to another's question.
	Sign        Signer
	Dirs        []string
	Diagnostics io.Writer
	RefusalCode int32 // as in Config
}

// A Target says where one request goes, and for whom.
type Target struct {
	URL                       *url.URL
	Session, Server, Identity string
	Transport                 http.RoundTripper
	// Proxied means that the request was only seen on its way: it bears its own credentials, and the agent may have written it.
	Proxied bool
}

// HTTP relays Streamable HTTP in every revision. It is safe for concurrent use.
type HTTP struct {
	config HTTPConfig
	table  table
	// Each direction has its own room, since a request keeps its place while its reply is read.
	requests, replies room
	draining          context.Context
	drain             context.CancelFunc
}

// NewHTTP returns a relay. It starts nothing that needs to be stopped.
func NewHTTP(config HTTPConfig) *HTTP {
	h := &HTTP{config: config}
	h.draining, h.drain = context.WithCancel(context.Background())
	return h
}

// Shutdown ends the streams that would never end by themselves. Calls in flight go on.
func (h *HTTP) Shutdown(context.Context) error {
	h.drain()
	return nil
}

// Intercept relays a forward proxy's request, whose URL is absolute and whose body is
// still to be read. The caller has found it to be MCP, so it is always handled.
func (h *HTTP) Intercept(w http.ResponseWriter, r *http.Request, upstream http.RoundTripper) (handled bool) {
	name, identity := Identify(r.URL)
	h.Serve(w, r, Target{URL: r.URL, Session: serve.Session(r.Context()), Server: name, Identity: identity, Transport: upstream, Proxied: true})
	return true
}

// Identify returns the name that rules know the server at a URL by, and the identity that its pins are kept under.
func Identify(u *url.URL) (name, identity string) {
	name = strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	// A path may hold a credential, so it is not shown.
	return name, name + "@" + digest(portOf(u), strings.TrimSuffix(u.Path, "/"))[:8]
}

func isLoopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || err == nil && address.IsLoopback()
}

// Serve relays one request to a target. Checking Host and Origin is the listener's job.
func (h *HTTP) Serve(w http.ResponseWriter, r *http.Request, t Target) {
	x := &exchange{relay: h, target: t, in: r, limit: h.config.MessageBytes(), wake: make(chan struct{}, 1)}
	x.out = &replier{w: w, streams: strings.Contains(strings.Join(r.Header.Values("Accept"), ","), eventStream)}
	defer x.finish()
	id := r.Header.Get(headerSession)
	switch {
	case r.Method != http.MethodPost && r.Method != http.MethodGet && r.Method != http.MethodDelete:
		w.Header().Set("Allow", "GET, POST, DELETE")
		x.out.refuse(http.StatusMethodNotAllowed, nil, codeInvalid, "Stockade: MCP uses only GET, POST and DELETE")
		return
	case len(r.Header.Values(headerSession)) > 1 || len(r.Header.Values(headerRevision)) > 1:
		x.out.refuse(http.StatusBadRequest, nil, codeMismatch, "Stockade: the header that names the session or the revision is repeated")
		return
	}
	if x.seat = h.table.enter(t, id, h.config.forTarget(t)); x.seat == nil {
		x.out.refuse(http.StatusNotFound, nil, codeInvalid, "Stockade: that session is another caller's")
		return
	}
	defer h.table.leave(x.seat)
	x.conversation = x.seat.conversation
	if id == "" {
		x.conversation = x.converse(x.Config)
	}
	x.assumeRevision(r.Header.Get(headerRevision))
	if r.Method == http.MethodPost {
		x.post()
	} else {
		x.forward(nil)
	}
}

func (c HTTPConfig) forTarget(t Target) Config {
	return Config{
		Guard: c.Guard, Dirs: c.Dirs, Diagnostics: c.Diagnostics, RefusalCode: c.RefusalCode, sign: c.Sign,
		Session: t.Session, Server: t.Server, Identity: t.Identity,
		remote: t.Proxied || !isLoopback(t.URL), unasked: t.Proxied, mirrored: true,
	}
}

// assumeRevision stands in for a handshake that was not seen. Only the revision with batches sends no header.
func (c *conversation) assumeRevision(header string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.revision = cmp.Or(c.revision, shortRevision(header), batchRevision)
}

// statusOf returns the status that refuses a body which could not be read.
func statusOf(err error) int {
	switch {
	case errors.As(err, new(tooLongError)):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, errCompressed):
		return http.StatusUnsupportedMediaType
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout
	}
	return http.StatusBadRequest
}

func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprint("HTTP ", status, " ", http.StatusText(status)))
}
