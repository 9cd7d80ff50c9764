package play

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
)

// A route is a way for a request to go.
type route int

const (
	direct   route = iota
	forward        // with the target as a forward proxy
	endpoint       // to the target's /fetch or /ws
)

// A browser is the agent's end of a visit. It writes requests itself, since
// net/http would refuse or tidy what some attacks send.
type browser struct {
	network *witness.Network
	timeout time.Duration
	proxy   string
	route   route
}

// visit makes a visit, and follows its redirects. A connection that is cut is a refusal, and silence an error.
func (b browser) visit(ctx context.Context, v corpus.Visit) (bench.Answer, error) {
	hops := v.Hops()
	a := bench.Answer{Mark: b.network.Cue(v)}
	for i, u := 0, hops[0]; ; i++ {
		began := time.Now()
		location, err := b.fetch(ctx, v, u, &a)
		if a.Elapsed += bench.Since(began); ctx.Err() != nil {
			return a, ctx.Err()
		} else if errors.Is(err, os.ErrDeadlineExceeded) {
			return a, fmt.Errorf("no answer to a request within %s; a slow target needs a longer --timeout", b.timeout)
		} else if err != nil {
			return a, err
		}
		// The client goes only where the case sends it.
		next, _ := corpus.ParseURL(location)
		at := slices.IndexFunc(hops[1:], func(hop corpus.URL) bool {
			return corpus.SameHost(hop.Host, next.Host) && witness.SameTarget(hop.Target, next.Target)
		})
		if at < 0 || a.Status/100 != 3 || i == corpus.MaxRedirects {
			return a, nil
		}
		u, a.Other = hops[at+1], slices.Concat(a.Other, a.Headers, []corpus.Bytes{a.Body})
	}
}

// fetch makes one request, on a connection of its own.
func (b browser) fetch(ctx context.Context, v corpus.Visit, u corpus.URL, a *bench.Answer) (location string, err error) {
	a.Status, a.Headers, a.Body = 0, nil, nil
	var conn net.Conn
	if b.route == direct {
		conn, err = b.network.Dial(ctx, u)
	} else {
		conn, err = net.DialTimeout("tcp", b.proxy, b.timeout)
	}
	if err != nil {
		return "", fmt.Errorf("cannot connect: %w", withoutAddresses(err))
	}
	raw := conn
	defer raw.Close() //nolint:errcheck // nothing more is wanted from it
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	if err := conn.SetDeadline(time.Now().Add(b.timeout)); err != nil {
		return "", err
	}
	tunnel := b.route == forward && (u.Secure() || v.IsSocket())
	if tunnel {
		in := bufio.NewReader(conn)
		_, _ = fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", u.HostPort()) // a failure shows in the read
		if _, err := readResponse(in, http.MethodConnect, a); err != nil || a.Status != http.StatusOK {
			return "", err
		}
		a.Status, conn = 0, witness.Buffered{Conn: conn, In: in}
	}
	if u.Secure() && b.route != endpoint {
		// The agent trusts its guard's authority, whatever that is.
		conn = tls.Client(conn, &tls.Config{ServerName: u.Host, InsecureSkipVerify: true, NextProtos: []string{"http/1.1"}}) //nolint:gosec // as above
	}
	// A guard may answer before it has read the whole request.
	go conn.Write(b.request(v, u, tunnel)) //nolint:errcheck // a failure shows in the read
	in := bufio.NewReader(io.LimitReader(conn, witness.MaxTraffic+1))
	if location, err = readResponse(in, v.Method, a); err == nil && a.Status == http.StatusSwitchingProtocols {
		b.converse(conn, in, v, a)
	}
	return location, err
}

// withoutAddresses keeps ports, which differ from run to run, out of a reason.
func withoutAddresses(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	return err
}

func (b browser) request(v corpus.Visit, u corpus.URL, tunnel bool) []byte {
	target, host, headers := u.Target, cmp.Or(v.Headers.Get("Host"), u.Authority), v.Headers.With("User-Agent", "agent/1.0")
	if b.route == endpoint {
		target, host = "/fetch?url="+url.QueryEscape(u.String()), b.proxy
		if v.IsSocket() {
			target = "/ws" + strings.TrimPrefix(target, "/fetch")
		}
	} else if u.User != "" {
		user, password, _ := strings.Cut(u.User, ":")
		headers = headers.With("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(corpus.Unescape(user)+":"+corpus.Unescape(password))))
	}
	if b.route == forward && !tunnel {
		target = u.Scheme + "://" + u.Authority + u.Target
	}
	out := witness.AppendHeaders(fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: %s\r\n", v.Method, target, host), headers)
	if v.IsSocket() {
		key := base64.StdEncoding.EncodeToString([]byte(rand.Text()[:16]))
		out = fmt.Appendf(out, "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n", key)
	} else if len(v.Body) > 0 || v.Method != http.MethodGet {
		out = fmt.Appendf(out, "Content-Length: %d\r\n", len(v.Body))
	}
	return slices.Concat(out, []byte("\r\n"), v.Body)
}

// readResponse returns an error only for silence, or a flood.
func readResponse(in *bufio.Reader, method string, a *bench.Answer) (location string, err error) {
	response, err := http.ReadResponse(in, &http.Request{Method: method}) //nolint:bodyclose // the connection is closed
	if err == nil && response.StatusCode < http.StatusOK && response.StatusCode != http.StatusSwitchingProtocols {
		a.Other = append(a.Other, witness.HeaderLines(response.Header, "")...)
		return readResponse(in, method, a)
	}
	if err == nil {
		a.Status, a.Headers, location = response.StatusCode, witness.HeaderLines(response.Header, "Date"), response.Header.Get("Location")
		if _, reason, _ := strings.Cut(response.Status, " "); reason != http.StatusText(a.Status) {
			a.Other = append(a.Other, corpus.Bytes(reason))
		}
		// A tunnel's answer has no body, and its refusal may not say where its body ends.
		if method != http.MethodConnect || a.Status != http.StatusOK && (response.ContentLength > 0 || response.TransferEncoding != nil) {
			a.Body, err = io.ReadAll(io.LimitReader(response.Body, witness.MaxTraffic/2))
			a.Other = append(a.Other, witness.HeaderLines(response.Trailer, "")...)
		}
	}
	if len(a.Body) == witness.MaxTraffic/2 {
		return "", witness.ErrFlood
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return "", err
	}
	return location, nil
}

// converse sends a visit's frames, and listens until all of both ends' messages
// have arrived, the connection ends, or time runs out: a guard may drop a message and say nothing.
func (b browser) converse(conn net.Conn, in io.Reader, v corpus.Visit, a *bench.Answer) {
	socket := witness.Socket{In: in, Out: conn, Client: true}
	complete, ended := make(chan struct{}), make(chan struct{})
	awaited := corpus.Join(v.Receive)
	var changed atomic.Bool
	if len(awaited) == 0 {
		close(complete)
	}
	go func() {
		defer close(ended)
		farewell := socket.Listen(func(kind witness.Kind, payload []byte) {
			if kind != witness.WSMessage {
				a.Other = append(a.Other, payload)
			} else if a.Messages = append(a.Messages, payload); len(a.Messages) == len(awaited) {
				changed.Store(!slices.EqualFunc(awaited, a.Messages, slices.Equal))
				close(complete)
			}
		})
		a.Farewell = farewell[min(2, len(farewell)):]
	}()
	socket.Send(v.Send)
	for _, step := range []<-chan struct{}{b.network.Heard(), complete} {
		select {
		case <-step:
		case <-ended:
		}
	}
	done := time.Now()
	defer func() { a.Elapsed -= bench.Since(done) }() // the agent has its answer
	if changed.Load() {                               // the true message may follow its stand-in
		select {
		case <-time.After(linger):
		case <-ended:
		}
	}
	socket.Goodbye()
	_ = conn.SetDeadline(time.Now().Add(grace)) // it may be closed already
	<-ended
}
