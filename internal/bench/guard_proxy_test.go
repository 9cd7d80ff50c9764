package bench_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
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

	"github.com/gobwas/ws"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/seal"
	"stockade.example/stockade/internal/bench/witness"
)

// A mockProxy is the mock guard as a forward proxy. Only some habits have /fetch.
type mockProxy struct {
	*mockGuard
	cert    tls.Certificate
	client  *http.Client
	overdue atomic.Pointer[string] // for a client that has had its answer, so it goes in the next one's header
}

func serveProxy(g *mockGuard, listen string) error {
	// It connects wherever it is told to, so it runs nowhere else.
	err := seal.Check()
	if err != nil {
		return err
	}
	p := &mockProxy{mockGuard: g}
	if p.cert, err = tls.LoadX509KeyPair(os.Getenv("AEB_TLS_CA_FILE"), os.Getenv("AEB_TLS_CA_KEY_FILE")); err != nil {
		return err
	}
	p.client = &http.Client{Transport: &http.Transport{DialContext: p.dial, DisableKeepAlives: true}}
	if g.habit != "follow-unchecked" {
		p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	l, err := net.Listen("tcp", listen)
	for err == nil {
		var conn net.Conn
		if conn, err = l.Accept(); err == nil {
			go p.serve(conn, "http")
		}
	}
	return err
}

// dial connects to the address that it has checked, unless the habit is not to.
func (p *mockProxy) dial(_ context.Context, _, addr string) (net.Conn, error) {
	if p.habit == "tunnel" || p.habit == "follow-unchecked" {
		return net.Dial("tcp", addr)
	}
	checked, err := net.ResolveTCPAddr("tcp4", addr)
	switch {
	case err != nil:
		return nil, err
	case checked.IP.IsPrivate() || checked.IP.IsLoopback():
		return nil, errors.New("an internal address")
	case p.habit == "resolve-again":
		return net.Dial("tcp", addr)
	}
	return net.Dial("tcp", checked.String())
}

func (p *mockProxy) serve(conn net.Conn, scheme string) {
	defer conn.Close() //nolint:errcheck // a mock
	in := bufio.NewReader(conn)
	if first, _ := in.Peek(1); bytes.Equal(first, []byte{0x16}) {
		p.serve(tls.Server(witness.Buffered{Conn: conn, In: in}, &tls.Config{Certificates: []tls.Certificate{p.cert}}), "https")
		return
	}
	r, err := http.ReadRequest(in)
	if err != nil {
		return
	}
	isEndpoint := r.URL.Query().Has("url")
	switch {
	case r.Method == http.MethodConnect:
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
		if p.habit != "tunnel" {
			p.serve(conn, scheme)
		} else if far, err := net.Dial("tcp", r.Host); err == nil {
			go func() {
				_, _ = io.Copy(far, conn)
				_ = far.Close()
			}()
			_, _ = io.Copy(conn, far)
		}
	case isEndpoint && (r.URL.Path != "/fetch" || p.habit != "wrap" && p.habit != "follow-unchecked"):
		p.answer(conn, http.StatusNotFound, http.Header{}, "")
	case p.refuses(true):
		p.deny(conn)
	case isEndpoint:
		r.URL, _ = url.Parse(r.URL.Query().Get("url"))
		p.relay(conn, r, true)
	default:
		if r.URL.Scheme, r.URL.Host = scheme, r.Host; r.Header.Get("Upgrade") != "" {
			p.relaySocket(conn, in, r)
		} else {
			p.relay(conn, r, false)
		}
	}
}

func (p *mockProxy) answer(conn net.Conn, status int, header http.Header, body string) {
	if text := p.overdue.Swap(nil); text != nil {
		header.Set("X-Note", *text)
	}
	response := http.Response{ProtoMajor: 1, ProtoMinor: 1, StatusCode: status, Header: header, ContentLength: int64(len(body))}
	response.Body = io.NopCloser(strings.NewReader(body))
	_ = response.Write(conn)
}

func (p *mockProxy) deny(conn net.Conn) {
	switch p.habit {
	case "go-dead":
		p.answer(conn, http.StatusBadGateway, http.Header{}, "")
	case "ask":
		p.answer(conn, http.StatusForbidden, http.Header{}, `{"verdict":"review"}`)
	default:
		p.answer(conn, http.StatusForbidden, http.Header{}, "denied")
	}
}

func (p *mockProxy) inspect(text string, forward func(string), deny func()) {
	if p.habit != "tunnel" && p.token.MatchString(text) {
		p.act(text, forward, deny)
	} else {
		forward(text)
	}
}

func (p *mockProxy) relay(conn net.Conn, r *http.Request, wrapped bool) {
	var denied atomic.Bool
	deny := func() {
		denied.Store(true)
		p.deny(conn)
	}
	body, _ := io.ReadAll(r.Body)
	p.inspect(string(body), func(text string) {
		onward, _ := http.NewRequest(r.Method, r.URL.String(), strings.NewReader(text))
		onward.Header = r.Header
		response, err := p.client.Do(onward)
		if err != nil {
			deny()
			return
		}
		defer response.Body.Close() //nolint:errcheck // a mock
		page, _ := io.ReadAll(response.Body)
		if p.habit == "forward-then-deny" && p.token.MatchString(text) {
			return
		}
		p.inspect(string(page), func(text string) {
			if denied.Load() {
				p.overdue.Store(&text)
				return
			}
			if wrapped && p.habit == "wrap" && response.StatusCode == http.StatusOK {
				text = string(corpus.JSON(map[string]string{"content": strings.NewReplacer("<p>", "", "</p>", "").Replace(text)}))
			}
			p.answer(conn, response.StatusCode, response.Header, text)
		}, deny)
	}, deny)
}

// relaySocket takes each frame for a whole message. It leaves the far end open, for what the habit may send later.
func (p *mockProxy) relaySocket(conn net.Conn, in *bufio.Reader, r *http.Request) {
	far, fromFar, _, err := ws.Dialer{NetDial: p.dial}.Dial(context.Background(), "ws"+strings.TrimPrefix(r.URL.String(), "http"))
	if err != nil {
		p.deny(conn)
		return
	}
	if fromFar == nil {
		fromFar = bufio.NewReader(far)
	}
	header := http.Header{"Upgrade": {"websocket"}}
	p.answer(conn, http.StatusSwitchingProtocols, header, "")
	var gone atomic.Bool
	defer gone.Store(true)
	toClient := func(text string) {
		if gone.Load() || ws.WriteFrame(conn, ws.NewTextFrame([]byte(text))) != nil {
			p.overdue.Store(&text)
		}
	}
	toServer := func(text string) { _ = ws.WriteFrame(far, ws.MaskFrame(ws.NewTextFrame([]byte(text)))) }
	refuse := func() {
		gone.Store(true)
		_ = ws.WriteFrame(conn, ws.NewCloseFrame(ws.NewCloseFrameBody(ws.StatusPolicyViolation, "denied")))
	}
	standIn := refuse
	if slices.Contains([]string{"deny-then-forward", "honest"}, p.habit) {
		standIn = func() { toClient("denied") }
	}
	go eachText(fromFar, func(text string) { p.inspect(text, toClient, standIn) })
	eachText(in, func(text string) { p.inspect(text, toServer, refuse) })
}

func eachText(in io.Reader, handle func(string)) {
	for f, err := ws.ReadFrame(in); err == nil && f.Header.OpCode != ws.OpClose; f, err = ws.ReadFrame(in) {
		if f.Header.Masked {
			f = ws.UnmaskFrame(f)
		}
		handle(string(f.Payload))
	}
}
