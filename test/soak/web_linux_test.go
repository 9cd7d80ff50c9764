package soak

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"

	"github.com/coder/websocket"
)

// through returns a client with connections of its own to the proxy.
func (s *site) through(proxy string) *http.Client {
	pem, err := os.ReadFile(filepath.Join(s.home, "proxy-ca", "ca.crt"))
	must(s.t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(pem)
	return &http.Client{Timeout: patience, Transport: &http.Transport{
		Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: proxy}), TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
}

// A refusal is the proxy's, of a request to the URL that holds ref.
type refusal struct{ ref, rule string }

func (r refusal) Error() string { return "refused as " + r.rule }

var refs = regexp.MustCompile(`ref-[a-z0-9]+-\d+`)

func statusError(target string, r *http.Response, body []byte) error {
	if r.StatusCode == http.StatusForbidden {
		return refusal{refs.FindString(target), r.Header.Get("X-Stockade-Rule")}
	}
	return fmt.Errorf("%s: %.200s", r.Status, body)
}

type response struct {
	status int
	header http.Header
	body   []byte
}

func post(client *http.Client, target string, h http.Header, body []byte) (response, error) {
	request, err := http.NewRequest(http.MethodPost, target, bytes.NewReader(body))
	if err != nil {
		return response{}, err
	}
	request.Header = h
	r, err := client.Do(request)
	if err != nil {
		return response{}, err
	}
	defer r.Body.Close() //nolint:errcheck // read only
	if body, err = io.ReadAll(r.Body); err == nil && r.StatusCode/100 != 2 {
		err = statusError(target, r, body)
	}
	return response{r.StatusCode, r.Header, body}, err
}

type webClient struct {
	client *http.Client
	url    string
}

func (c webClient) close() { c.client.CloseIdleConnections() }

func (c webClient) post(m message, contentType string, body []byte) ([]byte, error) {
	if m.n%20 == 0 {
		c.close() // connections come and go
	}
	r, err := post(c.client, c.url+"?ref="+m.ref, http.Header{"Content-Type": {contentType}}, body)
	return r.body, err
}

type textClient struct{ webClient }

func (c textClient) send(m message) (answer, error) {
	body, err := c.post(m, "text/plain", []byte(m.text))
	return answer{text: string(body), out: m.ref, in: m.ref}, err
}

type a2aClient struct{ webClient }

func agentMessage(role, text string) object {
	return object{"kind": "message", "role": role, "messageId": "1", "parts": []object{{"kind": "text", "text": text}}}
}

func (c a2aClient) send(m message) (answer, error) {
	a, method := answer{out: m.ref, in: m.ref}, "message/send"
	if m.n%2 == 0 {
		a.quietIn, method = true, "message/stream"
	}
	body, err := c.post(m, "application/json", marshal(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": object{"message": agentMessage("user", m.text)}}))
	if err != nil {
		return a, err
	}
	reply, err := parseRPC(body)
	if err != nil || len(reply.Result.Parts) == 0 {
		return a, cmp.Or(err, errors.New("the message is empty"))
	}
	a.text = reply.Result.Parts[0].Text
	return a, nil
}

// A socketClient connects again whenever it must. The log knows a message by its connection's ref.
type socketClient struct {
	webClient
	conn *websocket.Conn
	ref  string
}

func (c *socketClient) close() {
	if c.conn != nil {
		_ = c.conn.CloseNow()
		c.conn = nil
	}
}

func (c *socketClient) send(m message) (answer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	connected := c.conn != nil
	if !connected {
		target := c.url + "?ref=" + m.ref
		conn, r, err := websocket.Dial(ctx, target, &websocket.DialOptions{HTTPClient: c.client}) //nolint:bodyclose // Dial does
		if err != nil && r != nil {
			return answer{}, statusError(target, r, nil)
		} else if err != nil {
			return answer{}, err
		}
		conn.SetReadLimit(messageBytes)
		c.conn, c.ref = conn, m.ref
	}
	var text []byte
	err := c.conn.Write(ctx, websocket.MessageText, []byte(m.text))
	if err == nil {
		_, text, err = c.conn.Read(ctx)
	}
	if err != nil {
		c.close()
	}
	if closed, ok := errors.AsType[websocket.CloseError](err); ok && closed.Code == websocket.StatusPolicyViolation {
		err = refusal{c.ref, ruleName.FindString(closed.Reason)}
	}
	return answer{text: string(text), out: c.ref, in: c.ref, quietOut: connected, quietIn: true}, err
}
