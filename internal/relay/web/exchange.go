package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/serve"
	"stockade.example/stockade/internal/strictjson"
)

// An exchange is one request and its reply.
type exchange struct {
	*Proxy
	w      http.ResponseWriter
	client *http.ResponseController
	r      *http.Request

	written string // the URL as the client wrote it
	target  *url.URL
	host    address.Host
	limit   int // of a body, for inspection
	// decision is the one that let the request go.
	decision guard.Decision
	// redirects is how many we are to follow ourselves.
	redirects int
	answered  bool
}

func (p *Proxy) exchange(w http.ResponseWriter, r *http.Request, target string, redirects int) {
	x := &exchange{Proxy: p, w: w, client: http.NewResponseController(w), r: r, limit: p.Guard.Policy().BodyBytes, redirects: redirects}
	err := x.aim(target)
	if err == nil {
		err = x.run()
	}
	switch {
	case err == nil:
	case !x.answered:
		p.fail(w, err)
	default:
		if r.Context().Err() == nil && !errors.As(err, new(refusal)) {
			p.report("a reply from %s was cut short: %s", x.host, safetext.OwnWords(err))
		}
		// To end it properly would tell the client that it had the whole.
		panic(http.ErrAbortHandler)
	}
}

var webSchemes = map[string]string{"http": "http", "https": "https", "ws": "http", "wss": "https"}

// aim reads the URL. Only one that we and the guard read alike is taken.
func (x *exchange) aim(target string) error {
	u, err := url.Parse(target)
	hosts := address.ParseTarget(target).Hosts
	if err != nil || webSchemes[u.Scheme] == "" || len(hosts) != 1 || u.Host == "" {
		return x.refuseMalformed("the request needs a full http, https, ws or wss URL with one clear host")
	}
	x.written, x.target, x.host = target, keepEscapes(u), hosts[0]
	u.Scheme, u.Fragment = webSchemes[u.Scheme], ""
	u.Host = strings.TrimSuffix(hostPort(x.host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return nil
}

var unfitForPath = regexp.MustCompile(`[^\w%/!$&'()*+,;=:@\[\].~-]`)

// keepEscapes escapes what must be. Given a path with a | in it, net/url would also turn its %2F into slashes.
func keepEscapes(u *url.URL) *url.URL {
	u.RawPath = unfitForPath.ReplaceAllStringFunc(u.RawPath, url.PathEscape)
	return u
}

func (x *exchange) event(kind guard.Kind, content strictjson.Value) guard.Event {
	e := guard.Event{Kind: kind, Session: serve.Session(x.r.Context()), Server: x.host.Name, Tool: x.r.Method, URL: x.written, Content: content}
	if kind == guard.HTTPResponse {
		e.Root, e.Cause = "body", x.decision.Cause
	}
	return e
}

// judge puts the request to the guard, with as much of its body as is given.
func (x *exchange) judge(body strictjson.Value, unread string) error {
	e := x.event(guard.HTTPRequest, strictjson.NewObject(
		strictjson.Member{Name: "url", Value: strictjson.Quote(x.written)},
		strictjson.Member{Name: "method", Value: unusualMethod(x.r.Method)},
		strictjson.Member{Name: "headers", Value: headerContent(x.r.Header)},
		strictjson.Member{Name: "body", Value: body}))
	e.Unread = unread
	if x.decision = x.decide(e); x.decision.Verdict.Refuses() {
		return refusal{x.decision}
	}
	return nil
}

func unusualMethod(method string) strictjson.Value {
	if len(method) <= len(http.MethodOptions) {
		return nil
	}
	return strictjson.Quote(method)
}

func (x *exchange) run() error {
	if strings.EqualFold(x.r.Header.Get("Upgrade"), "websocket") {
		return x.webSocket()
	}
	dropHopHeaders(x.r.Header)
	incoming := &patientReader{body: x.r.Body, client: x.client, patience: x.Patience}
	defer incoming.detach()
	upload := newBody(incoming, x.r.Header, x.r.ContentLength, x.limit, x.uploads)
	defer upload.release()
	switch {
	case x.r.ContentLength == 0:
		upload.whole = true
	case streamsGRPC(x.r):
		// A call that streams both ways would wait for ever to be read to its end.
		upload.decoded = &grpcReader{x: x, in: x.r.Body}
	default:
		if err := upload.fill(x.r.Context(), nil); err != nil {
			return uploadError(err, x.Patience)
		}
	}
	if x.MCP != nil && x.IsMCP(x.r, upload.plain) {
		return x.mcp(upload)
	}
	if err := x.judge(uploadContent(upload, x.r.Header)); err != nil {
		return err
	}
	if err := x.watchRest(upload); err != nil {
		return err
	}
	response, err := x.send(upload)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // read only
	if x.redirects > 0 && isRedirect(response) {
		return x.follow(response, upload)
	}
	if upload.whole {
		upload.release()
	}
	return x.respond(response)
}

func uploadError(err error, patience time.Duration) error {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return failure{http.StatusRequestTimeout, fmt.Errorf("the request's body stalled for %s", patience)}
	case errors.Is(err, errBomb):
		return failure{http.StatusRequestEntityTooLarge, fmt.Errorf("the request's body %w", err)}
	}
	return failure{http.StatusBadRequest, fmt.Errorf("the request's body cannot be read: %w", err)}
}

// outgoing returns the request as the upstream should get it.
func (x *exchange) outgoing(upload *body) *http.Request {
	out := (&http.Request{Method: x.r.Method, URL: x.target, Host: x.target.Host, Header: x.r.Header.Clone(), Body: http.NoBody}).WithContext(x.r.Context())
	switch raw := upload.raw(); {
	case !upload.whole:
		out.Body, out.ContentLength = streamedUpload{upload.stream(), x.r}, x.r.ContentLength
		_ = x.client.EnableFullDuplex() // HTTP/2 has it already
	case len(raw) > 0:
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(raw)), nil }
		out.Body, _ = out.GetBody()
		out.ContentLength = int64(len(raw))
	}
	if _, ok := out.Header["User-Agent"]; !ok {
		out.Header["User-Agent"] = nil // or Go would add its own
	}
	if password, _ := x.target.User.Password(); x.target.User != nil && out.Header.Get("Authorization") == "" {
		out.SetBasicAuth(x.target.User.Username(), password)
	}
	out.Header.Del("Expect")
	keepReadableEncodings(out.Header)
	return out
}

func (x *exchange) send(upload *body) (*http.Response, error) {
	response, err := x.RoundTrip(x.outgoing(upload))
	if err != nil {
		return nil, unreachable(x.host, err)
	}
	return response, nil
}

// mcp hands the body to the MCP relay, which holds it to the rules for tools.
func (x *exchange) mcp(upload *body) error {
	if err := x.judge(nil, ""); err != nil {
		return err
	}
	out := x.outgoing(upload)
	if upload.whole && upload.encoded() {
		out.Header.Del("Content-Encoding")
		out.Body, out.GetBody, out.ContentLength = io.NopCloser(bytes.NewReader(upload.plain)), nil, int64(len(upload.plain))
	}
	if upload.release(); !x.MCP(x.w, out, x.Proxy) {
		return failure{http.StatusBadRequest, errors.New("the request looks like MCP, and cannot be relayed as that")}
	}
	return nil
}

var hopHeaders = []string{
	"Connection", "Proxy-Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Trailer", "Transfer-Encoding", "Upgrade", "Http2-Settings",
}

// dropHopHeaders removes those that are about one connection (RFC 9110, 7.6.1).
func dropHopHeaders(h http.Header) {
	for _, list := range h["Connection"] {
		for name := range strings.SplitSeq(list, ",") {
			// A client that names these would have us read the body one way and its receiver another.
			if name = http.CanonicalHeaderKey(strings.TrimSpace(name)); !strings.HasPrefix(name, "Content-") {
				delete(h, name)
			}
		}
	}
	for _, name := range hopHeaders {
		delete(h, name)
	}
	if !slices.Equal(h["Te"], []string{"trailers"}) {
		delete(h, "Te")
	}
}
