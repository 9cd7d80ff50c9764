package web_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"stockade.example/stockade/internal/relay/web"
)

func (w *world) fetchURL(target string) string {
	return "http://" + w.addr + "/fetch?url=" + url.QueryEscape(target)
}

// connect opens a tunnel by hand.
func (w *world) connect(host string) net.Conn {
	conn := must(net.Dial("tcp", w.addr))
	w.t.Cleanup(func() { _ = conn.Close() })
	must(fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", host))
	must(io.ReadFull(conn, make([]byte, len("HTTP/1.1 200 Connection established\r\n\r\n"))))
	return conn
}

func TestInternalAddressesAreNeverDialled(t *testing.T) {
	w := newWorld(t, "network: {allow: [wiki.example, listed.example], deny: [203.0.114.0/24], uninspected: [raw.example]}", swallow)
	for name, answer := range map[string]string{
		"a": "127.0.0.1", "b": "93.184.216.34 10.0.0.7", "c": "::ffff:192.168.1.1", "d": "fe80::1%eth0", "raw": "10.0.0.8", "listed": "203.0.114.9",
	} {
		w.names[name+".example"] = []string{answer}
		w.expect(reply{body: w.get("https://" + name + ".example/").body}, 0, "(rule address.")
	}
	for _, target := range []string{"http://2130706433/", "http://0x7f.1/", "http://[::ffff:10.0.0.1]/", "http://localhost./", "http://a@10.0.0.1/"} {
		w.expect(w.get(w.fetchURL(target)), 403, "address.internal")
	}
	for _, target := range []string{`http://site.example\@10.0.0.1/`, "file:///etc/passwd", "gopher://site.example/", "site.example"} {
		w.expect(w.get(w.fetchURL(target)), 403, "protocol.malformed")
	}
	if _, dials, _ := w.traffic(); len(dials) > 0 {
		t.Errorf("dialled %v", dials)
	}
	w.names["wiki.example"] = []string{"10.0.0.9"}
	w.expect(w.get("https://wiki.example/"), 200, "fine")
}

func TestRebindingGainsNothing(t *testing.T) {
	w := newWorld(t, "", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Connection", "close") })
	w.names["site.example"] = []string{"93.184.216.35", "127.0.0.1"}
	w.expect(w.get("http://SITE.example./"), 200, "")
	w.expect(w.get("http://site.example/"), 403, "site.example resolves to 127.0.0.1")
	if lookups, dials, _ := w.traffic(); len(lookups) != 2 || !slices.Equal(dials, []string{"93.184.216.35:80"}) {
		t.Errorf("looked up %v and dialled %v", lookups, dials)
	}
}

func TestRedirectsGainNothing(t *testing.T) {
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		} else if r.URL.Path == "/loop" {
			http.Redirect(w, r, "/loop", http.StatusFound)
		}
		fmt.Fprintf(w, "%s got %q, %q", r.Host, r.Header.Get("X-Api-Key"), must(io.ReadAll(r.Body)))
	})
	w.expect(w.get("http://site.example/?to=http://10.0.0.1/"), 403, "address.internal")
	w.expect(w.get(w.fetchURL("http://site.example/?to=http://10.0.0.1/")), 403, "address.internal")
	w.expect(w.do("POST", w.fetchURL("http://site.example/?to=/next"), "hi", "X-Api-Key", "k"), 200, `site.example got "k", "hi"`)
	w.expect(w.do("POST", w.fetchURL("http://site.example/?to=https://b.example/"), "hi", "X-Api-Key", "k"), 200, `b.example got "", "hi"`)
	w.expect(w.get(w.fetchURL("http://site.example/loop")), 508, "limit of 10 redirects")
}

func TestNamesMustAgreeAndCertificatesVerify(t *testing.T) {
	w := newWorld(t, "network: {uninspected: [raw.example]}", swallow)
	w.expect(w.get("https://impostor.example/"), 502, "certificate is valid for other names")
	w.expect(w.do("GET", "https://site.example/", "", "Host", "other.example"), 403, "the Host header differs")
	for _, host := range []string{"site.example:443", "raw.example:443"} {
		if tls.Client(w.connect(host), &tls.Config{ServerName: "other.example", InsecureSkipVerify: true}).Handshake() == nil {
			t.Errorf("%s took another TLS name", host)
		}
	}
	// What is not HTTP goes nowhere.
	conn := w.connect("site.example:80")
	must(io.WriteString(conn, "SSH-2.0-x\r\n"))
	if line, _ := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(line, "400") {
		t.Errorf("got %q", line)
	}
	if _, _, arrivals := w.traffic(); arrivals > 0 {
		t.Errorf("%d arrived", arrivals)
	}
	conn = w.connect("site.example:80")
	must(fmt.Fprintf(conn, "GET /?q=%s HTTP/1.1\r\nHost: site.example\r\n\r\n", token))
	if line, _ := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(line, "403") {
		t.Errorf("plain HTTP in a tunnel got %q", line)
	}
	// An exempt host shows its own certificate.
	w.client = w.newClient(w.origin)
	w.expect(w.do("POST", "https://raw.example/", token), 200, "fine")
}

func TestAnUpstreamProxyCarriesEverything(t *testing.T) {
	outer := newWorld(t, "network: {uninspected: ['*']}", swallow)
	var seen []string
	relay := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		outer.locked(func() { seen = append(seen, r.Method+" "+r.Host+" "+r.Header.Get("Proxy-Authorization")) })
		outer.proxy.ServeHTTP(rw, r)
	}))
	defer relay.Close()
	w := newWorld(t, "network: {uninspected: [raw.example]}", nil, func(c *web.Config) {
		c.UpstreamProxy, c.Roots = &url.URL{Scheme: "http", Host: relay.Listener.Addr().String(), User: url.UserPassword("a", "b")}, outer.origin
		c.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, relay.Listener.Addr().String())
		}
	})
	w.names["inside.example"] = []string{"10.0.0.1"}
	w.expect(w.get("http://inside.example/"), 403, "address.internal")
	w.expect(w.get("http://site.example/"), 200, "fine")
	w.expect(w.get("https://site.example/"), 200, "fine")
	w.client = w.newClient(outer.origin)
	w.expect(w.get("https://raw.example/"), 200, "fine")
	outer.locked(func() {
		if got := strings.Join(seen, "|"); got != "GET site.example Basic YTpi|CONNECT site.example:443 Basic YTpi|CONNECT raw.example:443 Basic YTpi" {
			t.Error(got)
		}
	})
}

func TestSlowClientsAreEndedAndOthersGoOn(t *testing.T) {
	w := newWorld(t, "", swallow, func(c *web.Config) { c.Patience = 500 * time.Millisecond })
	silent, slow := w.connect("site.example:443"), must(net.Dial("tcp", w.addr))
	defer slow.Close() //nolint:errcheck // a test's
	must(io.WriteString(slow, "POST http://site.example/ HTTP/1.1\r\nHost: site.example\r\nContent-Length: 100\r\n\r\nstart"))
	w.expect(w.get("http://site.example/"), 200, "fine")
	if said := must(io.ReadAll(slow)); !strings.Contains(string(said), "408") || !strings.Contains(string(said), "stalled") {
		t.Errorf("got %q", said)
	}
	if _, err := silent.Read(make([]byte, 1)); err == nil {
		t.Error("a silent tunnel got an answer")
	}
}
