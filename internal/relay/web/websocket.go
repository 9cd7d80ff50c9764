package web

import (
	"bufio"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	keyHeader        = "Sec-Websocket-Key"
	acceptHeader     = "Sec-Websocket-Accept"
	extensionsHeader = "Sec-Websocket-Extensions"
)

// webSocket judges a handshake as any request, and then relays the connection until it ends.
func (x *exchange) webSocket() error {
	key := x.r.Header.Get(keyHeader)
	if x.r.Method != http.MethodGet || x.r.ContentLength != 0 || key == "" || x.r.ProtoMajor != 1 {
		return failure{http.StatusBadRequest, errors.New("a WebSocket handshake is an HTTP/1.1 GET with a Sec-WebSocket-Key and no body")}
	}
	dropHopHeaders(x.r.Header)
	// The key looks like a secret and could be one, so the upstream gets one of ours.
	x.r.Header.Del(keyHeader)
	if err := x.judge(nil, ""); err != nil {
		return err
	}
	out := x.handshake()
	response, err := x.RoundTrip(out)
	if err != nil {
		return unreachable(x.host, err)
	}
	defer response.Body.Close() //nolint:errcheck // nothing is left to tell
	switch {
	case x.redirects > 0 && isRedirect(response):
		// A client that followed it would go round us.
		return fmt.Errorf("%s redirected a WebSocket handshake; ask for the URL that it has moved to", x.host)
	case response.StatusCode != http.StatusSwitchingProtocols:
		return x.respond(response)
	}
	upstream, ok := response.Body.(io.ReadWriteCloser)
	if !ok || !strings.EqualFold(response.Header.Get("Upgrade"), "websocket") || response.Header.Get(acceptHeader) != acceptFor(out.Header.Get(keyHeader)) {
		return fmt.Errorf("%s answered with a handshake that is not WebSocket's", x.host)
	}
	agreed, others := deflateOnly(response.Header)
	if (others || len(agreed) > 0 && out.Header.Get(extensionsHeader) == "") && !x.decision.Verbatim {
		return fmt.Errorf("%s chose a WebSocket extension that it was not offered", x.host)
	}

	x.hijacked.Add(1)
	defer x.hijacked.Done()
	conn, buffered, err := x.client.Hijack()
	if err != nil {
		return fmt.Errorf("the connection cannot be upgraded: %w", err)
	}
	defer conn.Close() //nolint:errcheck // nothing is left to tell
	_ = conn.SetDeadline(time.Now().Add(x.Patience))
	accept(buffered.Writer, response.Header, key)
	_ = conn.SetDeadline(time.Time{})
	newSocket(x, conn, buffered.Reader, upstream, len(agreed) > 0).relay()
	return nil
}

// handshake returns the one that the upstream gets.
func (x *exchange) handshake() *http.Request {
	out := x.outgoing(&body{whole: true})
	var nonce [16]byte
	_, _ = rand.Read(nonce[:]) // it never fails
	out.Header.Set(keyHeader, base64.StdEncoding.EncodeToString(nonce[:]))
	setUpgrade(out.Header)
	// Any other extension could hide what a message says.
	if offers, others := deflateOnly(out.Header); others && !x.decision.Verbatim {
		out.Header[extensionsHeader] = offers
	}
	return out
}

// accept completes the client's handshake. A failure shows at the next read.
func accept(w *bufio.Writer, h http.Header, key string) {
	dropHopHeaders(h)
	setUpgrade(h)
	h.Set(acceptHeader, acceptFor(key))
	_, _ = w.WriteString("HTTP/1.1 101 Switching Protocols\r\n")
	_ = h.Write(w)
	_, _ = w.WriteString("\r\n")
	_ = w.Flush()
}

func setUpgrade(h http.Header) {
	h.Set("Connection", "Upgrade")
	h.Set("Upgrade", "websocket")
}

// acceptFor follows RFC 6455, 4.2.2.
func acceptFor(key string) string {
	sum := sha1.Sum([]byte(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// deflateOnly returns the extensions in a header that are permessage-deflate, and whether there are others.
func deflateOnly(h http.Header) (kept []string, others bool) {
	for _, list := range h[extensionsHeader] {
		for extension := range strings.SplitSeq(list, ",") {
			switch name, _, _ := strings.Cut(extension, ";"); strings.TrimSpace(name) {
			case "permessage-deflate":
				kept = append(kept, strings.TrimSpace(extension))
			case "":
			default:
				others = true
			}
		}
	}
	return kept, others
}
