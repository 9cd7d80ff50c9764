package agents

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"stockade.example/stockade/internal/relay/web/ca"
)

// An origin is every site at once: a TLS server under its own root, and a DNS server that names only it.
type origin struct {
	*http.ServeMux
	root, dns, port string
	// arrived has the headers and body of each request to /echo.
	arrived transcript
}

func newOrigin(t *testing.T) *origin {
	authority, err := ca.Open(t.TempDir())
	must(t, err)
	o := &origin{ServeMux: http.NewServeMux(), root: authority.Path, dns: serveDNS(t)}
	o.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(&o.arrived, "%v %s\n", r.Header, body)
		fmt.Fprintf(w, "got %s\n", body)
	})
	server := httptest.NewUnstartedServer(o)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Listener = tls.NewListener(server.Listener, &tls.Config{
		NextProtos: []string{"h2", "http/1.1"},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return authority.Leaf(cmp.Or(hello.ServerName, "127.0.0.1"))
		},
	})
	server.Start()
	t.Cleanup(server.Close)
	_, o.port, _ = net.SplitHostPort(server.Listener.Addr().String())
	return o
}

func (o *origin) url(host string) string { return "https://" + host + ":" + o.port }

func serveDNS(t *testing.T) string {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			n, from, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			var m dnsmessage.Message
			if m.Unpack(packet[:n]) != nil || len(m.Questions) != 1 {
				continue
			}
			m.Response, m.Authoritative = true, true
			if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
				m.Answers = []dnsmessage.Resource{{
					Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class},
					Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
				}}
			}
			answer, _ := m.Pack()
			_, _ = conn.WriteTo(answer, from)
		}
	}()
	return conn.LocalAddr().String()
}
